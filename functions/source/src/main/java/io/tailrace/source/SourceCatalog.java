package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TypeNames;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The tables, columns and primary keys of a MySQL, MariaDB or PostgreSQL source. */
public final class SourceCatalog {
  /** A table. The key of its schema is empty when it has no primary key. */
  public record Table(SourceTable name, Schema schema) {}

  // Both queries take a table name twice, or '' for all, and give the schema, table, column, type
  // and the column's place in the key.
  private static final String MYSQL =
      """
      SELECT c.table_schema, c.table_name, c.column_name,
        CASE
          WHEN c.data_type = 'timestamp' THEN CONCAT('timestamptz(', c.datetime_precision, ')')
          WHEN c.data_type IN ('datetime', 'time')
            THEN CONCAT(c.data_type, '(', c.datetime_precision, ')')
          WHEN c.data_type REGEXP 'point|linestring|polygon|geom' THEN 'geometry'
          WHEN c.data_type IN ('enum', 'set') THEN 'text'
          ELSE c.column_type
        END,
        k.seq_in_index
      FROM information_schema.columns c
      JOIN information_schema.tables t
        ON t.table_schema = c.table_schema AND t.table_name = c.table_name
      LEFT JOIN information_schema.statistics k
        ON k.table_schema = c.table_schema AND k.table_name = c.table_name
        AND k.column_name = c.column_name AND k.index_name = 'PRIMARY'
      WHERE t.table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
        AND c.table_schema NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')
        AND (c.table_name = ? OR (? = '' AND c.table_schema = COALESCE(DATABASE(), c.table_schema)))
      ORDER BY c.table_schema, c.table_name, c.ordinal_position
      """;
  private static final String POSTGRESQL =
      """
      SELECT n.nspname, c.relname, a.attname,
        CASE
          WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod)
          ELSE format_type(a.atttypid, a.atttypmod)
        END,
        array_position(k.conkey, a.attnum)
      FROM pg_class c
      JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      JOIN pg_type t ON t.oid = a.atttypid
      LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
      WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)'
        AND (c.relname = ? OR ? = '')
      ORDER BY n.nspname, c.relname, a.attnum
      """;

  private SourceCatalog() {}

  /** All user tables, by name. On MySQL, a URL that names a database limits them to it. */
  public static List<Table> read(Connection source) throws SQLException {
    return tablesNamed(source, "");
  }

  public static Optional<Table> read(Connection source, SourceTable table) throws SQLException {
    return tablesNamed(source, table.name()).stream()
        .filter(found -> found.name().mayBe(table))
        .findFirst();
  }

  private static List<Table> tablesNamed(Connection source, String name) throws SQLException {
    boolean postgres = source.getMetaData().getDatabaseProductName().equals("PostgreSQL");
    Map<SourceTable, List<Column>> columns = new LinkedHashMap<>();
    Map<SourceTable, SortedMap<Integer, String>> keys = new LinkedHashMap<>();
    try (PreparedStatement query = source.prepareStatement(postgres ? POSTGRESQL : MYSQL)) {
      query.setString(1, name);
      query.setString(2, name);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          SourceTable table = SourceTable.of(rows.getString(1), rows.getString(2));
          Column column = new Column(rows.getString(3), TypeNames.parseOrText(rows.getString(4)));
          columns.computeIfAbsent(table, unused -> new ArrayList<>()).add(column);
          if (rows.getInt(5) > 0) {
            keys.computeIfAbsent(table, unused -> new TreeMap<>())
                .put(rows.getInt(5), column.name());
          }
        }
      }
    }
    List<Table> tables = new ArrayList<>();
    columns.forEach(
        (table, list) -> {
          List<String> key = List.copyOf(keys.getOrDefault(table, new TreeMap<>()).values());
          tables.add(new Table(table, new Schema(list, key)));
        });
    return tables;
  }
}
