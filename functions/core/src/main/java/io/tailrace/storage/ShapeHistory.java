package io.tailrace.storage;

import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Schema;
import io.tailrace.model.TableChange;
import io.tailrace.rules.DeclaredType;
import io.tailrace.rules.Routed;
import io.tailrace.schema.ColumnMoves;
import io.tailrace.schema.Edit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shapes that each source's rows have had in a table. A change of shape shows a migration but
 * not what it did to the old rows, so it marks the table until the source's DDL explains it.
 */
public final class ShapeHistory {
  private static final int MOST_SHAPES = 8;

  private static final class OfSource {
    private @Nullable Position earliest;
    private final List<RowShape> shapes = new ArrayList<>();
  }

  private final Map<Integer, OfSource> sources = new TreeMap<>();
  private boolean started;

  /** Whether it has rows whose positions were not noted, as from format 1 or a repair. */
  private boolean unknownPast;

  /** The gap that a statement leaves in the rows from before it. */
  public static Gap gapOf(TableChange step) {
    return new Gap(
        Gap.Kind.SCHEMA_CHANGE,
        "ddl " + step.id(),
        step.kind() == TableChange.Kind.RENAMED_FROM
            ? "The source renamed %s to this table, and the rows that it had then are not all here."
                .formatted(step.otherName())
            : step.doubt());
  }

  /** Must come before anything else is asked, and before the watermark moves. */
  void start(HighWatermark watermark) {
    unknownPast |= !started && !watermark.isEmpty();
    started = true;
  }

  public void loadedBesideLog() {
    started = true;
    unknownPast = true;
  }

  public boolean hasRows() {
    return unknownPast || !sources.isEmpty();
  }

  public boolean hasRowsBefore(int source, TableChange step) {
    OfSource of = sources.get(source);
    return unknownPast || (of != null && of.earliest != null && step.follows(of.earliest));
  }

  /** Whether rows at some of these positions have had the column. */
  public boolean isSent(int source, String column, Predicate<Position> when) {
    return sources.containsKey(source)
        && of(source).shapes.stream()
            .anyMatch(shape -> when.test(shape.position()) && shape.names().contains(column));
  }

  /** Whether the source may have rows here with no shape to hold a new one against. */
  public boolean lacksShape(int source) {
    return unknownPast && (!sources.containsKey(source) || of(source).shapes.isEmpty());
  }

  /** Takes the table's own columns for the shape of the rows that it has. */
  public void assume(int source, Schema columns) {
    of(source).shapes.add(0, RowShape.named(Position.NONE, columns.names().stream()));
  }

  /** A repair brings the rows up to these columns, so no earlier shape leaves them in doubt. */
  public void repaired(int source, Schema columns, boolean retyped) {
    loadedBesideLog();
    List<RowShape> shapes = of(source).shapes;
    RowShape named = RowShape.named(Position.NONE, columns.names().stream());
    RowShape last = shapes.isEmpty() ? named : shapes.get(shapes.size() - 1);
    shapes.clear();
    shapes.add(!retyped && last.names().equals(named.names()) ? last : named);
  }

  public void observe(List<Edit> edits, Health health) {
    Schema last = null;
    boolean lastWasRead = false;
    OfSource of = null;
    int source = -1;
    for (Edit edit : edits) {
      if (edit.after() == null || !(edit.routed().change() instanceof Change.Upsert upsert)) {
        continue;
      }
      if (of == null || edit.source() != source) {
        source = edit.source();
        of = of(source);
        last = null;
      }
      Position position = edit.position();
      Routed.Translation translation = edit.routed().translation();
      if (translation != null) {
        translation.crossed().forEach(step -> crossed(step, edit.source(), health));
      } else if (!upsert.row().schema().equals(last) || position.isRead() != lastWasRead) {
        last = upsert.row().schema();
        lastWasRead = position.isRead();
        observeShape(of.shapes, edit, upsert, health);
      }
      if (of.earliest == null || isEarlier(position, of.earliest)) {
        of.earliest = position;
      }
    }
  }

  private static boolean isEarlier(Position one, Position other) {
    boolean logged = one.log() != null && other.log() != null;
    return (logged
            ? Precedence.compareLogs(one.log(), other.log())
            : Long.compare(one.time(), other.time()))
        < 0;
  }

  /** The first row from before a statement brings its doubt, or the rows that a rename lacked. */
  private void crossed(TableChange step, int source, Health health) {
    if (step.kind() == TableChange.Kind.RENAMED_FROM) {
      health.close(gapOf(step));
    } else if (!step.doubt().isEmpty() && !hasRowsBefore(source, step)) {
      health.open(gapOf(step));
    }
  }

  private static void observeShape(
      List<RowShape> shapes, Edit edit, Change.Upsert upsert, Health health) {
    if (!(edit.routed().original() instanceof Change.Upsert original)
        || !DeclaredType.hasAllColumns(original.position(), original.row().schema())) {
      return;
    }
    RowShape shape =
        new RowShape(
            edit.position(),
            edit.position().isRead(),
            DeclaredType.statesTypes(original.row().schema()),
            RowShape.precise(upsert.row().schema(), original.row().schema()));
    int place = shapes.size();
    while (place > 0
        && Precedence.compare(shape.position(), shapes.get(place - 1).position()) < 0) {
      place--;
    }
    if ((place > 0 && shapes.get(place - 1).covers(shape))
        || (place < shapes.size() && shape.covers(shapes.get(place)))) {
      return;
    }
    Set<String> unstreamed = unstreamed(shapes);
    shapes.add(place, shape);
    openGaps(shapes.subList(Math.max(0, place - 1), Math.min(shapes.size(), place + 2)), health);
    for (String column : unstreamed(shapes)) {
      if (!unstreamed.remove(column)) {
        health.open(unstreamedGap(column));
      }
    }
    unstreamed.forEach(column -> health.close(unstreamedGap(column)));
    if (shapes.size() > MOST_SHAPES) {
      shapes.remove(0);
    }
  }

  private static void openGaps(List<RowShape> run, Health health) {
    for (int i = 1; i < run.size(); i++) {
      run.get(i - 1).gapsBefore(run.get(i)).forEach(health::open);
    }
  }

  /** Closes the gaps of these columns, and that of the columns' order. */
  private static void closeGaps(Collection<String> columns, Health health) {
    for (String column : columns) {
      health.close(RowShape.gap(column, ""));
      health.close(unstreamedGap(column));
    }
    health.close(RowShape.gap(RowShape.ORDER, ""));
  }

  /** PostgreSQL's log leaves generated columns out, so they would keep their snapshot's values. */
  private static Set<String> unstreamed(List<RowShape> shapes) {
    Set<String> names = new HashSet<>();
    if (!shapes.stream().allMatch(RowShape::snapshot)) {
      shapes.stream().filter(RowShape::snapshot).forEach(shape -> names.addAll(shape.names()));
      shapes.stream()
          .filter(shape -> !shape.snapshot())
          .forEach(shape -> shape.names().forEach(names::remove));
    }
    return names;
  }

  private static Gap unstreamedGap(String column) {
    return new Gap(
        Gap.Kind.SCHEMA_CHANGE,
        "unstreamed " + column,
        "The snapshot has the column %s and no streamed change does, as with a generated column."
            .formatted(column));
  }

  /** The stored rows have followed an ALTER, which explains what it did to their shape. */
  public void explained(int source, TableChange step, ColumnMoves moves, Health health) {
    List<RowShape> shapes = sources.containsKey(source) ? of(source).shapes : new ArrayList<>();
    List<RowShape> earlier =
        shapes.stream().filter(shape -> step.follows(shape.position())).toList();
    closeGaps(moves.names(), health);
    if (!earlier.isEmpty()) {
      shapes.removeAll(earlier);
      Stream<String> kept =
          earlier.get(earlier.size() - 1).names().stream()
              .filter(name -> !moves.dropped().contains(name))
              .map(moves::after);
      shapes.add(
          0,
          RowShape.named(
              step.position(), Stream.concat(kept, moves.added().stream().map(Column::name))));
    }
    // A later statement, which has yet to come, may have to do with the same columns.
    List<String> subjects =
        moves.names().stream().map(name -> RowShape.gap(name, "").subject()).toList();
    for (int i = 1; i < shapes.size(); i++) {
      shapes.get(i - 1).gapsBefore(shapes.get(i)).stream()
          .filter(gap -> subjects.contains(gap.subject()))
          .forEach(health::open);
    }
  }

  /** The rows from before a statement have left the table, and with them what they lacked. */
  public void emptied(int source, TableChange step, Health health) {
    OfSource of = of(source);
    closeGaps(of.shapes.stream().flatMap(shape -> shape.names().stream()).toList(), health);
    of.shapes.removeIf(shape -> step.follows(shape.position()));
    openGaps(of.shapes, health);
    of.earliest = step.position();
    unknownPast &= sources.size() > 1;
  }

  /** Rows from before everything that was noted have been moved in. */
  public void movedIn(int source) {
    of(source).earliest = Position.NONE;
  }

  private OfSource of(int source) {
    return sources.computeIfAbsent(source, first -> new OfSource());
  }

  ShapeHistory copy() {
    ShapeHistory copy = new ShapeHistory();
    copy.started = started;
    copy.unknownPast = unknownPast;
    sources.forEach(
        (source, of) -> {
          copy.of(source).earliest = of.earliest;
          copy.of(source).shapes.addAll(of.shapes);
        });
    return copy;
  }

  void write(BinaryCodec.Out out) {
    out.flag(started).flag(unknownPast);
    out.list(
        sources.entrySet(),
        entry -> {
          OfSource of = entry.getValue();
          out.number(entry.getKey()).list(Stream.ofNullable(of.earliest).toList(), out::position);
          out.list(of.shapes, shape -> shape.write(out));
        });
  }

  static ShapeHistory read(BinaryCodec.In in) {
    ShapeHistory history = new ShapeHistory();
    history.started = in.flag();
    history.unknownPast = in.flag();
    for (int left = in.count(); left > 0; left--) {
      OfSource of = history.of(in.count());
      in.list(in::position).forEach(position -> of.earliest = position);
      of.shapes.addAll(in.list(() -> RowShape.read(in)));
    }
    return history;
  }
}
