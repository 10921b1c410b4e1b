package io.tailrace.rules;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.Row;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.TableRule.Mode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Applies one rule to the changes of one source table. */
final class TableRouter {
  private static final int NO_ROUTE = -1;
  private static final int UNKNOWN_ROUTE = -2;

  private final TableRule rule;
  private final MaskGuard guard;
  private final Reshaper typing;
  private final Reshaper shaping;
  private final List<Target> targets;
  private final @Nullable Target logTarget;
  private final ChangeLogRows changeLog = new ChangeLogRows();
  private final List<String> tested;

  /** The tables that a source writes to: one for each route, and a change log if it has one. */
  record Targets(List<Target> routes, @Nullable Target log) {
    static Targets of(SourceTable source, TableRule rule, byte @Nullable [] hashKey) {
      Map<String, Fallback> fallbacks = new HashMap<>();
      rule.columnRules()
          .unstorable()
          .forEach(
              (column, fallback) -> {
                String name = rule.columnRules().renamed(column);
                for (String prefix : List.of("", ChangeLogRows.BEFORE, ChangeLogRows.AFTER)) {
                  fallbacks.put(prefix + name, fallback);
                }
              });
      BiFunction<@Nullable String, Mode, Target> target =
          (destination, mode) ->
              new Target(
                  source,
                  destination,
                  mode,
                  fallbacks,
                  !rule.testedColumns().isEmpty(),
                  column -> Reshapes.published(column, rule, source, hashKey));
      return new Targets(
          rule.routes().stream()
              .map(route -> target.apply(route.destination(), rule.mode()))
              .toList(),
          rule.changeLog() == null ? null : target.apply(rule.changeLog(), Mode.CHANGE_LOG));
    }
  }

  TableRouter(
      SourceTable source, TableRule rule, MaskGuard guard, Targets all, byte @Nullable [] hashKey) {
    this.rule = rule;
    this.guard = guard;
    typing = new Reshaper(schema -> Reshapes.typed(schema, rule));
    shaping = new Reshaper(schema -> Reshapes.published(schema, rule, source, hashKey));
    tested = rule.testedColumns();
    targets = all.routes();
    logTarget = all.log();
  }

  void checkMasks(Change change, SourceSchemas earlier) {
    if (!rule.excluded()) {
      guard.check(change, earlier);
    }
  }

  void route(Change original, List<Routed> routed) {
    if (rule.excluded()) {
      return;
    }
    Change typed = typing.apply(original);
    // The routes of the row as it is now, and as it was.
    int to = UNKNOWN_ROUTE;
    int from = UNKNOWN_ROUTE;
    if (typed instanceof Change.Upsert upsert) {
      if (isIgnored(upsert)) {
        return;
      }
      to = routeOf(upsert.row());
      // A new snapshot may find that a row has left, but an insert follows a delete.
      from = upsert.operation() == Operation.INSERT ? NO_ROUTE : formerRoute(upsert.before());
    } else if (typed instanceof Change.Delete delete) {
      from = formerRoute(delete.before());
    }
    Change change = shaping.apply(typed);
    for (int route = 0; route < targets.size(); route++) {
      Target target = targets.get(route);
      boolean wasHere = from == route || from == UNKNOWN_ROUTE;
      if (target.mode() == Mode.CHANGE_LOG) {
        if (to == route || from == route || (wasHere && to == UNKNOWN_ROUTE)) {
          log(target, change, original, routed);
        }
      } else if (change instanceof Change.Upsert upsert) {
        if (to == route) {
          routed.add(new Routed(target, wasHere ? upsert : asNewcomer(upsert), original));
        } else if (wasHere && !sharesTable(route, to) && canLeave(upsert)) {
          routed.add(new Routed(target, asLeaver(upsert), original));
        }
      } else if (wasHere) {
        routed.add(new Routed(target, change, original));
      }
    }
    if (logTarget != null && (to >= 0 || from >= 0 || (to == UNKNOWN_ROUTE && from != NO_ROUTE))) {
      log(logTarget, change, original, routed);
    }
  }

  private void log(Target target, Change change, Change original, List<Routed> routed) {
    if (!(change instanceof Change.Definition)) {
      routed.add(new Routed(target, changeLog.entry(change), original));
    }
  }

  private boolean sharesTable(int route, int other) {
    return other >= 0
        && Objects.equals(targets.get(route).destination(), targets.get(other).destination());
  }

  private int routeOf(Row row) {
    for (int route = 0; route < targets.size(); route++) {
      if (rule.routes().get(route).where().holdsFor(row)) {
        return route;
      }
    }
    return NO_ROUTE;
  }

  private int formerRoute(@Nullable Row before) {
    if (tested.isEmpty()) {
      return 0;
    }
    return before != null && tested.stream().allMatch(column -> Row.isSent(before.value(column)))
        ? routeOf(before)
        : UNKNOWN_ROUTE;
  }

  /** The update of a row that this table did not have, whose old image would find nothing. */
  private static Change asNewcomer(Change.Upsert upsert) {
    return upsert.operation() != Operation.UPDATE
        ? upsert
        : new Change.Upsert(
            upsert.origin(),
            upsert.table(),
            upsert.position(),
            Operation.INSERT,
            upsert.row(),
            null);
  }

  /** Without a key, a snapshot's row would take away an equal row and not its own. */
  private static boolean canLeave(Change.Upsert upsert) {
    List<String> key = upsert.row().schema().key();
    return upsert.operation() == Operation.UPDATE || (key != null && !key.isEmpty());
  }

  /** The delete that takes a row out of a table that it no longer belongs in. */
  private static Change asLeaver(Change.Upsert upsert) {
    Row row = upsert.row();
    Row before = upsert.before();
    List<Column> columns = row.schema().columns();
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Object old = before == null ? Row.UNSENT : before.value(columns.get(i).name());
      values[i] = Row.isSent(old) ? old : row.value(i);
    }
    return new Change.Delete(
        upsert.origin(), upsert.table(), upsert.position(), new Row(row.schema(), values), null);
  }

  /** A keyless row is found by all its values, so none of its updates can be skipped. */
  private boolean isIgnored(Change.Upsert upsert) {
    Row before = upsert.before();
    List<String> key = upsert.row().schema().key();
    if (rule.ignoredUpdates().isEmpty()
        || upsert.operation() != Operation.UPDATE
        || before == null) {
      return false;
    }
    List<String> changed = ChangeLogRows.changedColumns(before, upsert.row());
    return changed != null
        && rule.ignoredUpdates().containsAll(changed)
        && (rule.mode() == Mode.CHANGE_LOG || (key != null && !key.isEmpty()))
        && formerRoute(before) == routeOf(upsert.row());
  }
}
