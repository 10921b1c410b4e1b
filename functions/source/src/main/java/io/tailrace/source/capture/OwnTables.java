package io.tailrace.source.capture;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tables that trigger capture keeps in the source. */
final class OwnTables {
  private static final int MOST_IDS = 5000;

  private final Database database;
  private final String server;
  private final Selection changes;
  private final Selection captured;

  OwnTables(Database database, String server) {
    this.database = database;
    this.server = server;
    Column schema = new Column("table_schema", ColumnType.TEXT);
    Column name = new Column("table_name", ColumnType.TEXT);
    changes =
        select(
            CaptureDialect.CHANGES,
            schema,
            name,
            new Column("changed_at", ColumnType.INSTANT),
            new Column("id", ColumnType.INT64),
            new Column("operation", ColumnType.TEXT),
            new Column("old_row", ColumnType.TEXT),
            new Column("new_row", ColumnType.TEXT));
    captured =
        select(
            CaptureDialect.CAPTURED,
            schema,
            name,
            new Column("installed_at", ColumnType.INSTANT),
            new Column("layout", ColumnType.TEXT));
  }

  private Selection select(String table, Column... columns) {
    return Selection.of(
        SourceTable.of(database.currentSchema(), table),
        Stream.of(columns).map(column -> database.flavor().item(column, "")).toList(),
        null);
  }

  List<Captured> captured() {
    List<Captured> tables = new ArrayList<>();
    if (database.describe(captured.table()).isPresent()) {
      database.read(
          captured,
          Filter.ALL,
          row ->
              tables.add(
                  new Captured(tableOf(row), (Instant) value(row, 2), (String) value(row, 3))));
    }
    return tables;
  }

  /** The changes of these tables, of which there is at least one. */
  static Filter changesOf(Collection<SourceTable> tables) {
    return Filter.in(
        List.of("table_schema", "table_name"),
        tables.stream().map(table -> List.<Object>of(table.schema(), table.name())).toList());
  }

  /** The highest id committed so far, or 0. */
  long lastId() {
    String query = "SELECT max(id) FROM " + database.flavor().quote(changes.table());
    return database.queryOne(query, row -> row.getLong(1));
  }

  boolean hasChanges(Filter filter) {
    return !read(filter, 1, change -> {}).isEmpty();
  }

  /** Hands over the first matching changes, and returns their ids. */
  private List<Long> read(Filter filter, int limit, Consumer<RecordedChange> each) {
    List<Long> ids = new ArrayList<>();
    database.readPage(
        changes,
        filter,
        List.of("id"),
        limit,
        row -> {
          RecordedChange change = changeOf(row);
          ids.add(change.id());
          each.accept(change);
        });
    return ids;
  }

  /** Hands over all matching changes a page at a time, for as long as the pages are taken. */
  boolean readPages(Filter filter, Consumer<RecordedChange> each, Predicate<List<Long>> pageDone) {
    for (long after = 0; ; ) {
      List<Long> ids = read(filter.and(Filter.of("id > ?", after)), MOST_IDS, each);
      boolean goOn = ids.isEmpty() || pageDone.test(ids);
      if (ids.size() < MOST_IDS || !goOn) {
        return ids.size() < MOST_IDS;
      }
      after = ids.get(ids.size() - 1);
    }
  }

  /** By id and never by range: a change with a lower id may commit at any time. */
  void prune(List<Long> ids) {
    database.deleteByIds(changes.table(), ids);
  }

  private RecordedChange changeOf(Row row) {
    return new RecordedChange(
        (Long) value(row, 3),
        (Instant) value(row, 2),
        tableOf(row),
        (String) value(row, 4),
        (String) row.value(5),
        (String) row.value(6));
  }

  private SourceTable tableOf(Row row) {
    return database.table(server, (String) value(row, 0), (String) value(row, 1));
  }

  private static Object value(Row row, int index) {
    return Objects.requireNonNull(row.value(index));
  }
}
