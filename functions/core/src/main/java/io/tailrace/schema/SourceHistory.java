package io.tailrace.schema;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ShadowTables;
import io.tailrace.model.SourceType;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** The DDL that has been seen for one source table's name, oldest first. */
public record SourceHistory(List<TableChange> steps) {
  public static final SourceHistory EMPTY = new SourceHistory(List.of());

  /** Past this many, steps are forgotten once no change can come from before them. */
  private static final int MANY_STEPS = 200;

  public boolean has(long id) {
    return steps.stream().anyMatch(step -> step.id() == id);
  }

  /** Adds a statement, judged by what came before it. */
  public SourceHistory with(TableChange change) {
    int place = steps.size();
    while (place > 0 && steps.get(place - 1).follows(change.position())) {
      place--;
    }
    SourceHistory before = new SourceHistory(steps.subList(0, place));
    TableChange judged = before.judged(change);
    if (judged.kind() == Kind.ALTERED
        && steps.subList(place, steps.size()).stream().anyMatch(later -> overlap(change, later))) {
      judged = judged.with(List.of()).doubted("The source's DDL for the table came out of order.");
    }
    List<TableChange> all = new ArrayList<>(steps);
    all.add(place, judged);
    return new SourceHistory(all);
  }

  /** Leaves out the old steps of a long history. */
  public SourceHistory pruned(Duration retention) {
    if (steps.size() <= MANY_STEPS) {
      return this;
    }
    long oldest =
        steps.get(steps.size() - 1).position().time() - TimeUnit.MICROSECONDS.convert(retention);
    return new SourceHistory(
        steps.stream().filter(step -> step.position().time() >= oldest).toList());
  }

  private static boolean overlap(TableChange earlier, TableChange later) {
    return later.kind() == Kind.ALTERED
        ? !Collections.disjoint(names(earlier), names(later))
        : later.kind() == Kind.RENAMED_TO;
  }

  private static Set<String> names(TableChange change) {
    Set<String> names = new HashSet<>(change.renames().keySet());
    change.columns().forEach(column -> names.add(column.name()));
    return names;
  }

  private TableChange judged(TableChange change) {
    if (change.kind() == Kind.CREATED_IF_ABSENT) {
      return isGone()
          ? change.as(Kind.CREATED)
          : steps.isEmpty() ? change.as(Kind.DESCRIBED) : change.as(Kind.ALTERED).with(List.of());
    } else if (change.kind() != Kind.ALTERED) {
      return change;
    }
    NavigableMap<String, SourceType> types = types();
    // A shadow table's ALTER is judged when it is swapped in, by the types of the original.
    boolean isShadow = ShadowTables.original(change.table()).isPresent();
    boolean isCopy = isShadow && types.isEmpty();
    TableChange judged = change;
    List<ColumnChange> columns = new ArrayList<>();
    for (ColumnChange column : change.columns()) {
      if (column instanceof ColumnChange.Altered altered) {
        SourceType old = types.get(altered.former());
        if (altered.type() != null
            && !isCopy
            && (old == null
                || !altered.type().keepsValuesOf(old)
                // An online schema change's INSERT IGNORE turns a negative number into 0.
                || (isShadow && altered.type().isUnsigned() && !old.isUnsigned()))) {
          judged =
              judged.doubted(
                  "The source gave the column %s a type that may have changed its values."
                      .formatted(altered.name()));
        } else if (altered.type() != null
            && old != null
            && !altered.type().readsLike(old)
            && types.values().stream().anyMatch(type -> type.reads(altered.former()))) {
          judged =
              judged.doubted(
                  "The source widened the column %s, which may have changed a generated one."
                      .formatted(altered.name()));
        }
        columns.add(
            new ColumnChange.Altered(
                spelling(types, altered.former()), altered.name(), altered.type()));
      } else {
        columns.add(
            column instanceof ColumnChange.Dropped
                ? new ColumnChange.Dropped(spelling(types, column.name()))
                : column);
      }
    }
    return judged.with(columns);
  }

  private static String spelling(NavigableMap<String, SourceType> types, String name) {
    return types.containsKey(name) ? types.floorKey(name) : name;
  }

  /** Whether the source has no table of this name now. */
  public boolean isGone() {
    return !steps.isEmpty()
        && Set.of(Kind.DROPPED, Kind.DISCARDED, Kind.RENAMED_TO)
            .contains(steps.get(steps.size() - 1).kind());
  }

  /**
   * Whether the table is known to exist, and all that is known of it is from before a statement.
   */
  public boolean standsUntil(TableChange statement) {
    return !steps.isEmpty()
        && !isGone()
        && statement.follows(steps.get(steps.size() - 1).position());
  }

  /** The columns that the table is known to have, as they would be declared. */
  public List<ColumnChange> columns() {
    List<ColumnChange> columns = new ArrayList<>();
    types()
        .forEach(
            (name, type) ->
                columns.add(new ColumnChange.Added(new Column(name, ColumnType.UNKNOWN), type)));
    return columns;
  }

  private NavigableMap<String, SourceType> types() {
    NavigableMap<String, SourceType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (TableChange step : steps) {
      Map<String, SourceType> given = new HashMap<>();
      if (step.kind() != Kind.ALTERED) {
        types.clear();
      }
      for (ColumnChange column : step.columns()) {
        if (column instanceof ColumnChange.Added added) {
          given.put(added.name(), added.type());
        } else if (column instanceof ColumnChange.Altered altered) {
          Optional<SourceType> old = Optional.ofNullable(types.remove(altered.former()));
          Optional.ofNullable(altered.type())
              .or(() -> old)
              .ifPresent(type -> given.put(altered.name(), type));
        } else {
          types.remove(column.name());
        }
      }
      types.putAll(given);
      Map<String, String> renames = step.renames();
      if (!renames.isEmpty()) {
        types.replaceAll((name, type) -> type.after(renames));
      }
    }
    return types;
  }

  /** The ALTERs since the table was last created. */
  public List<TableChange> latestAlters() {
    int start = steps.size();
    while (start > 0 && steps.get(start - 1).kind() == Kind.ALTERED) {
      start--;
    }
    return steps.subList(start, steps.size());
  }

  /** The steps before this one. */
  public List<TableChange> before(TableChange step) {
    return steps.stream().takeWhile(each -> each.id() != step.id()).toList();
  }
}
