package io.tailrace.sql;

import io.tailrace.merge.KeyColumns;
import io.tailrace.merge.RowSearch;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Key;
import io.tailrace.storage.RowVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds rows by their values. */
record JdbcRowSearch(TableSql sql) implements RowSearch {
  private static final int MOST_VERSIONS = 1000;

  @Override
  public boolean hasMoreThan(int rows) {
    return sql.count("SELECT 1 AS one FROM " + sql.table() + " LIMIT " + (rows + 1)) > rows;
  }

  @Override
  public long count(List<KeyColumns.Match> matches) {
    String any =
        matches.stream()
            .map(match -> " OR " + sql.matches(match.places(), match.key()))
            .collect(Collectors.joining());
    return sql.count("SELECT 1 AS one FROM " + sql.table() + " WHERE FALSE" + any);
  }

  @Override
  public List<RowVersion> latest(int[] places, Key values) {
    List<String> order =
        Stream.of(OwnColumn.VALID_FROM, OwnColumn.TIME, OwnColumn.CHANGE)
            .filter(own -> sql.layout().place(own) >= 0)
            .map(own -> sql.column(own) + " DESC")
            .toList();
    return sql.query(
        "SELECT %s FROM %s WHERE %s%s LIMIT %d"
            .formatted(
                sql.column(OwnColumn.POSITION),
                sql.table(),
                sql.matches(places, values),
                order.isEmpty() ? "" : " ORDER BY " + String.join(", ", order),
                MOST_VERSIONS),
        row -> StoredVersions.decode(row.getBytes(1)));
  }

  @Override
  public void delete(int[] places, Key values) {
    List<@Nullable Object[]> chosen = new ArrayList<>();
    chosen.add(values.values());
    new TableRelations(sql).checkDelete(alias -> sql.isIn(alias, places, chosen));
    sql.execute("DELETE FROM " + sql.table() + " WHERE " + sql.matches(places, values));
  }
}
