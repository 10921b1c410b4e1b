package io.tailrace.source.verify;

import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule;
import io.tailrace.rules.Target;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One source table's way into one destination table.
 *
 * @param definitions the table's columns as each route to the destination leaves them
 */
record Feed(Selection selection, TableRule rule, List<Routed> definitions) {
  /** A repair sets nothing aside, since the source still has the row. */
  static final Origin ORIGIN = new KeptOrigin("a row", new RawRecord("", new byte[0]));

  Target target() {
    return definitions.get(0).target();
  }

  Schema published() {
    return ((Change.Definition) definitions.get(0).change()).schema();
  }

  @Nullable String origin() {
    return rule.origin() == null ? null : TableRule.expand(rule.origin(), selection.table());
  }

  /** Reads the whole source table, at the run's pace. */
  void scan(Sides sides, BiConsumer<Row, Row> each) {
    sides.source().read(selection, Filter.ALL, paced(sides, each));
  }

  /** Reads as much of the table as the run can spare, and says whether that was all of it. */
  boolean sample(Sides sides, BiConsumer<Row, Row> each) {
    long limit = sides.pace().rowsInSample();
    return sides.source().readSome(selection, limit, paced(sides, each)) < limit;
  }

  private Consumer<Row> paced(Sides sides, BiConsumer<Row, Row> each) {
    return routing(sides, each).andThen(row -> sides.pace().await());
  }

  /** Hands over each row that the rules send this way: as they leave it, and as it was read. */
  Consumer<Row> routing(Sides sides, BiConsumer<Row, Row> each) {
    List<Routed> routed = new ArrayList<>();
    List<Target> targets = definitions.stream().map(Routed::target).toList();
    Router router = sides.router();
    return row -> {
      sides.pace().countRow();
      routed.clear();
      router.route(
          new Change.Upsert(ORIGIN, selection.table(), Position.NONE, Operation.INSERT, row, null),
          routed);
      for (Routed form : routed) {
        if (targets.contains(form.target()) && form.change() instanceof Change.Upsert upsert) {
          each.accept(upsert.row(), row);
        }
      }
    };
  }

  /** The source's name for a column of the copy, or null if it has none. */
  @Nullable String sourceName(String published) {
    return selection.schema().columns().stream()
        .map(Column::name)
        .filter(name -> rule.columnRules().renames().getOrDefault(name, name).equals(published))
        .findFirst()
        .orElse(null);
  }

  /** Whether the rules give a source column other values, which then cannot find its rows. */
  boolean alters(String column) {
    ColumnType type = selection.typeOf(column);
    return rule.columnRules().maskOf(column) != null
        || rule.columns().getOrDefault(column, type).kind() != type.kind();
  }
}
