package io.tailrace.source.verify;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.source.Database;
import io.tailrace.source.Filter;
import io.tailrace.source.Flavor;
import io.tailrace.source.Selection;
import io.tailrace.storage.RowVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The rows of a destination table that stand for what some sources hold now. */
final class CopyRows {
  private final Database database;
  private final Table table;
  private final Selection selection;
  private final Filter current;
  private final Filter compared;

  /** The places of the sources that write to the table and are not being compared. */
  private final Set<Integer> others;

  private final Set<String> origins;

  CopyRows(
      Database database,
      Table table,
      List<Feed> feeds,
      List<ComparedColumn> columns,
      Set<Integer> others) {
    this.database = database;
    this.table = table;
    this.others = others;
    origins =
        table.indexOf(OwnColumn.ORIGIN) < 0
            ? Set.of()
            : feeds.stream().map(Feed::origin).filter(Objects::nonNull).collect(Collectors.toSet());
    boolean shared = !others.isEmpty();

    List<Selection.Item> items = new ArrayList<>();
    for (ComparedColumn column : columns) {
      if (column.stored() != null) {
        ColumnType type = column.isArrayInJson() ? ColumnType.JSON : column.stored().type();
        items.add(item(column.name(), column.stored(), type));
      }
    }
    for (OwnColumn own :
        shared ? List.of(OwnColumn.ROW, OwnColumn.POSITION) : List.of(OwnColumn.ROW)) {
      if (table.indexOf(own) >= 0) {
        items.add(item(own.columnName(), table.columns().get(table.indexOf(own))));
      }
    }
    selection = Selection.of(SourceTable.of(database.currentSchema(), table.name()), items, null);
    current = currentRows();
    compared = current.and(fromOurOrigins());
  }

  private Selection.Item item(String name, TableColumn column) {
    return item(name, column, column.type());
  }

  private Selection.Item item(String name, TableColumn column, ColumnType held) {
    Flavor flavor = database.flavor();
    ColumnType type = held.kind() == Kind.UNKNOWN ? ColumnType.TEXT : held;
    return new Selection.Item(
        new Column(name, type), flavor.expression(flavor.quote(column.name()), type));
  }

  private Filter currentRows() {
    Filter filter = Filter.ALL;
    if (table.indexOf(OwnColumn.DELETED) >= 0) {
      filter = filter.and(Filter.of(OwnColumn.DELETED.columnName() + " IS NOT TRUE"));
    }
    if (table.indexOf(OwnColumn.VALID_TO) >= 0) {
      filter = filter.and(Filter.of(OwnColumn.VALID_TO.columnName() + " IS NULL"));
    }
    return filter;
  }

  private Filter fromOurOrigins() {
    return origins.isEmpty()
        ? Filter.ALL
        : Filter.in(
            List.of(OwnColumn.ORIGIN.columnName()),
            origins.stream().map(List::<Object>of).toList());
  }

  /** An origin says whose a row is. Without one, a shared table goes by who wrote the row last. */
  boolean isOurs(Row row) {
    if (others.isEmpty() || !origins.isEmpty()) {
      return true;
    }
    int writer = writerOf(row);
    return writer >= 0 && !others.contains(writer);
  }

  private static int writerOf(Row row) {
    return RowVersion.decode(row.value(OwnColumn.POSITION.columnName())).source();
  }

  /**
   * The current rows that are not ours, by the place of their writer, which is -1 for a stranger.
   */
  Map<Integer, Long> countOthers() {
    Map<Integer, Long> counts = new TreeMap<>();
    if (!others.isEmpty() && table.isReady()) {
      TableColumn position = table.columns().get(table.indexOf(OwnColumn.POSITION));
      Filter ours = fromOurOrigins();
      database.read(
          Selection.of(selection.table(), List.of(item(position.name(), position)), null),
          origins.isEmpty()
              ? current
              : current.and(new Filter("NOT (" + ours.sql() + ")", ours.values())),
          row -> {
            if (!origins.isEmpty() || !isOurs(row)) {
              counts.merge(writerOf(row), 1L, Long::sum);
            }
          });
    }
    return counts;
  }

  boolean hasRows() {
    return table.exists() && database.hasRows(selection.table(), compared);
  }

  /** Whether a current row lacks a value in one of the columns with these source names. */
  boolean hasNullIn(List<String> columns) {
    return columns.stream()
        .map(name -> flavor().quote(table.column(name).name()))
        .anyMatch(
            name -> database.hasRows(selection.table(), current.and(Filter.of(name + " IS NULL"))));
  }

  /** Reads rows in the order of some quoted columns, also those that are not {@link #isOurs}. */
  long readPage(Filter filter, List<String> order, int limit, Consumer<Row> each) {
    return selection.expressions().isEmpty()
        ? 0
        : database.readPage(selection, compared.and(filter), order, limit, each);
  }

  Flavor flavor() {
    return database.flavor();
  }

  void read(Filter filter, Consumer<Row> each) {
    if (selection.expressions().isEmpty()) {
      return;
    }
    database.read(
        selection,
        compared.and(filter),
        row -> {
          if (isOurs(row)) {
            each.accept(row);
          }
        });
  }
}
