package io.tailrace.system;

import static java.util.stream.Collectors.joining;

import io.tailrace.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One session on a database, in UTC. It shares no code with the product, so it can judge it. */
public final class SqlClient implements AutoCloseable {
  /** A column as the database's catalog shows it. */
  public record CatalogColumn(String name, String type, boolean generated) {
    public TypeFamily family() {
      return TypeFamily.of(type);
    }
  }

  private final Connection connection;
  private final boolean postgres;

  public SqlClient(PrivateServer server, String database) throws SQLException {
    connection = server.connect(database);
    postgres = server.kind == Server.POSTGRES;
    execute(postgres ? "SET TIME ZONE 'UTC'" : "SET time_zone = '+00:00'");
  }

  public boolean isPostgres() {
    return postgres;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  public List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  public String quote(String name) {
    String mark = postgres ? "\"" : "`";
    return mark + name.replace(mark, mark + mark) + mark;
  }

  /** Empty when there is no such table. */
  public List<CatalogColumn> columns(String table) throws SQLException {
    return query(
            """
            SELECT column_name, lower(%s), coalesce(generation_expression, '')
            FROM information_schema.columns WHERE %s ORDER BY ordinal_position"""
                .formatted(postgres ? "data_type" : "column_type", isTable(table)))
        .stream()
        .map(row -> new CatalogColumn(row.get(0), row.get(1), !row.get(2).isEmpty()))
        .toList();
  }

  /** The primary key's columns, sorted by name. */
  public List<String> key(String table) throws SQLException {
    return query(
            """
            SELECT column_name FROM information_schema.table_constraints
            JOIN information_schema.key_column_usage USING (table_schema, table_name, constraint_name)
            WHERE constraint_type = 'PRIMARY KEY' AND %s"""
                .formatted(isTable(table)))
        .stream()
        .map(row -> row.get(0))
        .sorted()
        .toList();
  }

  /** The server writes the values as text, so that no driver or time zone comes into it. */
  List<List<String>> rows(String table, List<CatalogColumn> columns) throws SQLException {
    String texts = columns.stream().map(this::asText).collect(joining(", "));
    return query("SELECT " + texts + " FROM " + quote(table));
  }

  private String asText(CatalogColumn column) {
    String form =
        switch (column.family()) {
          case BINARY -> postgres ? "encode(%s, 'hex')" : "lower(hex(%s))";
          case BOOLEAN -> postgres ? "%s::int" : "%s + 0";
          case JSON -> postgres ? "to_json(%s)" : "%s";
          default -> postgres ? "%s::text" : "CAST(%s AS char)";
        };
    return form.formatted(quote(column.name()));
  }

  private String isTable(String table) {
    return "table_schema = %s AND table_name = '%s'"
        .formatted(postgres ? "current_schema()" : "database()", table.replace("'", "''"));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
