package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.Report;
import io.tailrace.engine.TableEdit;
import io.tailrace.model.Position;
import io.tailrace.model.ValueParser;
import io.tailrace.schema.Cells;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.storage.RowVersion;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes rows that wait for each other. No other transaction sees the steps in between. */
record CycleWriter(RowLinks links, RowCycles cycles, WrittenTables tables) {
  /** Writes a group whole or not at all, and says which. */
  boolean write(List<TableEdit> group, Report report) {
    TableSql any = links.sql(group.get(0).table());
    Runnable undo = tables.undoPoint();
    Report counts = new Report();
    any.execute("SAVEPOINT cycle_of_rows");
    try {
      group.forEach(edit -> cycles.contested(edit).forEach(index -> vacate(edit, index)));
      insertNewRows(group, any);
      tables.write(group, counts);
      any.execute("RELEASE SAVEPOINT cycle_of_rows");
      report.add(counts);
      return true;
    } catch (DestinationException e) {
      if (!e.fault().isRefusal()) {
        throw e;
      }
      any.session().statements().clear();
      any.execute("ROLLBACK TO SAVEPOINT cycle_of_rows");
      undo.run();
      return false;
    }
  }

  /** They go in with no position, so that their edits then apply as to any older row. */
  private void insertNewRows(List<TableEdit> group, TableSql any) {
    List<TableEdit> fresh =
        group.stream()
            .filter(edit -> !cycles.isStored(edit) && !links.provides(edit).isEmpty())
            .toList();
    if (fresh.isEmpty()) {
      return;
    }
    List<String> inserts = fresh.stream().map(this::insert).toList();
    any.run(() -> any.rowSql().insertTogether(inserts));
    if (!links.notStored(fresh).isEmpty()) {
      throw new DestinationException(Fault.CONSTRAINT, "a parent row is missing");
    }
  }

  private String insert(TableEdit edit) {
    TableSql sql = links.sql(edit.table());
    @Nullable Object[] cells = Objects.requireNonNull(edit.edit().after()).clone();
    cells[sql.layout().position()] = new RowVersion(edit.edit().source(), Position.NONE).encode();
    List<Integer> places =
        IntStream.range(0, cells.length)
            .filter(place -> Cells.isValue(cells[place]))
            .boxed()
            .toList();
    return sql.rowSql()
        .insert(
            sql.table(),
            Sql.list(places, sql::column),
            Sql.list(places, place -> sql.literal(place, cells[place])));
  }

  /** Frees a unique value, by changing a column that the row's edit is about to overwrite. */
  private void vacate(TableEdit edit, int[] index) {
    TableSql sql = links.sql(edit.table());
    @Nullable Object[] after = Objects.requireNonNull(edit.edit().after());
    for (int place : index) {
      boolean free =
          Cells.isValue(after[place])
              && !links.isReferredTo(edit.table(), place)
              && (edit.table().table().columns().get(place).acceptsNull()
                  || !links.refersToOthers(edit.table(), place))
              && IntStream.of(sql.layout().key()).noneMatch(key -> key == place);
      String spare = free ? spareValue(sql, place) : null;
      if (spare != null) {
        sql.execute(
            "UPDATE %s SET %s = %s WHERE %s"
                .formatted(
                    sql.table(),
                    sql.column(place),
                    spare,
                    sql.matches(sql.layout().key(), edit.edit().rowKey())));
        return;
      }
    }
  }

  /**
   * The SQL of a value that no other row has in a column, or null if its type has none to offer.
   */
  private static @Nullable String spareValue(TableSql sql, int place) {
    TableColumn column = sql.layout().table().columns().get(place);
    if (column.acceptsNull()) {
      return "NULL";
    }
    String highest =
        "(SELECT v FROM (SELECT max(%s) AS v FROM %s) highest)"
            .formatted(sql.column(place), sql.table());
    String random = UUID.randomUUID().toString();
    int length = column.type().precision();
    return switch (column.type().kind()) {
      case INT16, INT32, INT64, DECIMAL, FLOAT32, FLOAT64 -> highest + " + 1";
      case DATE, DATETIME, INSTANT -> highest + " + INTERVAL '1' DAY";
      case TEXT ->
          sql.literal(
              place, length > 0 && length < random.length() ? random.substring(0, length) : random);
      case UUID -> sql.literal(place, ValueParser.parse(random, column.type()));
      default -> null;
    };
  }
}
