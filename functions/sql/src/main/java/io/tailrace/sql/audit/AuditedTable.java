package io.tailrace.sql.audit;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source's table in its database's own terms.
 *
 * @param root the partitioned table at the top, if this is a partition
 */
public record AuditedTable(
    SourceTable name, @Nullable SourceTable root, boolean readable, List<Column> columns) {
  /**
   * One column.
   *
   * @param type as the database spells it, with a domain's base type in place of the domain
   * @param exotic whether Debezium has no converter for the type, as for a composite one
   */
  public record Column(
      String name,
      String type,
      boolean nullable,
      boolean hasDefault,
      boolean generated,
      boolean exotic) {}

  /** Runs a query whose rows hold a schema, a table, and then a column's components. */
  public static Map<SourceTable, List<Column>> readColumns(Sql sql, String query)
      throws SQLException {
    Map<SourceTable, List<Column>> columns = new LinkedHashMap<>();
    sql.query(
        query,
        row ->
            columns
                .computeIfAbsent(nameIn(row), table -> new ArrayList<>())
                .add(
                    new Column(
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7),
                        row.getBoolean(8))));
    return columns;
  }

  /** The table that a row names by its first two values. */
  public static SourceTable nameIn(ResultSet row) throws SQLException {
    return SourceTable.of(row.getString(1), row.getString(2));
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
