package io.tailrace.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A database of one test's own. Its own session is in UTC and commits each statement. */
public final class TestDatabase implements AutoCloseable {
  private static final Set<Integer> BINARY_TYPES =
      Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

  private final Server server;
  private final String name = "test_" + UUID.randomUUID().toString().substring(24);
  private final Connection connection;

  TestDatabase(Server server) {
    this.server = server;
    try {
      connection = DriverManager.getConnection(server.url());
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot reach the " + server + " test server", e);
    }
    if (server == Server.POSTGRES) {
      execute("CREATE SCHEMA " + name, "SET search_path = " + name, "SET TIME ZONE 'UTC'");
    } else {
      execute("CREATE DATABASE " + name, "USE " + name, "SET time_zone = '+00:00'");
    }
  }

  public Server server() {
    return server;
  }

  /** The database's name; on PostgreSQL, the schema's. */
  public String name() {
    return name;
  }

  /** A JDBC URL that carries the login and already has a query part. */
  public String url() {
    return server == Server.POSTGRES ? server.url() + "&currentSchema=" + name : server.url(name);
  }

  /** Another connection, which the caller closes. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  public void execute(String... statements) {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw new IllegalStateException(sql, e);
      }
    }
  }

  /** The result as text. SQL NULL is null, and binary values are lower-case hex. */
  public List<List<String>> rows(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(text(result, i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  /** The first column of the result. */
  public List<String> values(String sql) {
    return rows(sql).stream().map(row -> row.get(0)).toList();
  }

  public String quote(String identifier) {
    String mark = server == Server.POSTGRES ? "\"" : "`";
    return mark + identifier.replace(mark, mark + mark) + mark;
  }

  /** The tables, sorted, without Tailrace's own. */
  public List<String> tables() {
    return values(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = '%s'"
                .formatted(name))
        .stream()
        .filter(table -> !table.startsWith("tailrace_"))
        .sorted()
        .toList();
  }

  /** A table's columns, in order, without Tailrace's own. */
  public List<String> columns(String table) {
    return rows(
            """
            SELECT table_name, column_name FROM information_schema.columns
            WHERE table_schema = '%s' ORDER BY ordinal_position"""
                .formatted(name))
        .stream()
        .filter(row -> row.get(0).equals(table) && !row.get(1).startsWith("_tailrace_"))
        .map(row -> row.get(1))
        .toList();
  }

  @Override
  public void close() {
    try (connection) {
      // A test that left a transaction open fails here, where it would otherwise hang.
      if (server == Server.POSTGRES) {
        execute("SET lock_timeout = '30s'", "DROP SCHEMA " + name + " CASCADE");
      } else {
        execute("SET lock_wait_timeout = 30", "DROP DATABASE " + name);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static @Nullable String text(ResultSet result, int column) throws SQLException {
    if (!BINARY_TYPES.contains(result.getMetaData().getColumnType(column))) {
      return result.getString(column);
    }
    byte[] bytes = result.getBytes(column);
    return bytes == null ? null : HexFormat.of().formatHex(bytes);
  }
}
