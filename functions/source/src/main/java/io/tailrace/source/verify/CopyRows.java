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
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a destination table that stand for what some sources hold now. */
final class CopyRows {
  private final Database database;
  private final Table table;
  private final Selection selection;
  private final Filter current;

  /** The places of the sources being compared, or null if no other writes to the table. */
  private final @Nullable Set<Integer> sources;

  CopyRows(Database database, Table table, List<Feed> feeds, List<ComparedColumn> columns) {
    this.database = database;
    this.table = table;
    Set<Integer> ours = new HashSet<>();
    feeds.forEach(feed -> ours.add(table.indexOf(feed.selection().table())));
    boolean shared = IntStream.range(0, table.sources().size()).anyMatch(i -> !ours.contains(i));
    sources = shared ? ours : null;

    List<Selection.Item> items = new ArrayList<>();
    for (ComparedColumn column : columns) {
      if (column.stored() != null) {
        items.add(item(column.name(), column.stored()));
      }
    }
    for (OwnColumn own :
        shared ? List.of(OwnColumn.ROW, OwnColumn.POSITION) : List.of(OwnColumn.ROW)) {
      if (table.indexOf(own) >= 0) {
        items.add(item(own.columnName(), table.columns().get(table.indexOf(own))));
      }
    }
    selection = Selection.of(SourceTable.of(database.currentSchema(), table.name()), items, null);
    current = currentRows(feeds);
  }

  private Selection.Item item(String name, TableColumn column) {
    Flavor flavor = database.flavor();
    ColumnType type = column.type().kind() == Kind.UNKNOWN ? ColumnType.TEXT : column.type();
    return new Selection.Item(
        new Column(name, type), flavor.expression(flavor.quote(column.name()), type));
  }

  private Filter currentRows(List<Feed> feeds) {
    Filter filter = Filter.ALL;
    if (table.indexOf(OwnColumn.DELETED) >= 0) {
      filter = filter.and(Filter.of(OwnColumn.DELETED.columnName() + " IS NOT TRUE"));
    }
    if (table.indexOf(OwnColumn.VALID_TO) >= 0) {
      filter = filter.and(Filter.of(OwnColumn.VALID_TO.columnName() + " IS NULL"));
    }
    List<List<Object>> origins =
        feeds.stream().map(Feed::origin).filter(Objects::nonNull).map(List::<Object>of).toList();
    if (table.indexOf(OwnColumn.ORIGIN) >= 0 && !origins.isEmpty()) {
      filter = filter.and(Filter.in(List.of(OwnColumn.ORIGIN.columnName()), origins));
    }
    return filter;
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
        current.and(filter),
        row -> {
          if (sources == null
              || sources.contains(
                  RowVersion.decode(row.value(OwnColumn.POSITION.columnName())).source())) {
            each.accept(row);
          }
        });
  }
}
