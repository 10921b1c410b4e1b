package io.tailrace.sql.mysql;

import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Sender;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.sql.dialect.UpdateCounts;
import io.tailrace.storage.Locking;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.commons.codec.binary.StringUtils;
import org.jspecify.annotations.Nullable;

/** Writes many rows in one statement, and sends many statements in one packet. */
final class MySqlStatements implements Statements {
  /** The server's code for a row that is too large. */
  private static final int TOO_LARGE = 1118;

  /** A longer list exhausts the range optimiser's memory, and the server then scans the table. */
  private static final int MOST_KEYS = 2000;

  /** From about here on, LOAD DATA saves more than it costs to start. */
  private static final int FEWEST_ROWS_TO_LOAD = 500;

  private static final int MOST_BYTES_PER_CHARACTER = 3;

  private final Sql sql;
  private final MySqlServer server;
  private final int fullScript;
  private final StringBuilder script = new StringBuilder();
  private UpdateCounts counts = new UpdateCounts();
  private boolean loads;

  /** The load that was sent last, while nothing has followed it. */
  private @Nullable MySqlLoad lastLoad;

  MySqlStatements(Sql sql, MySqlServer server) {
    this.sql = sql;
    this.server = server;
    fullScript = (int) Math.min(1 << 20, server.packetBytes() / MOST_BYTES_PER_CHARACTER / 2);
  }

  @Override
  public String quote(String name) {
    return MySqlServer.quote(name);
  }

  @Override
  public void insert(Relation table, List<Field> fields, List<@Nullable Object[]> rows)
      throws SQLException {
    Optional<MySqlLoad> load =
        loads && rows.size() >= FEWEST_ROWS_TO_LOAD
            ? MySqlLoad.of(table, fields, rows, fullScript)
            : Optional.empty();
    if (load.isPresent()) {
      sendAhead();
      if (lastLoad == null || !lastLoad.absorb(load.get())) {
        lastLoad = load.get();
        sql.sendAhead(() -> load.get().send(sql));
      }
    } else {
      queueRows(insertSql(table, fields), fields, rows, "");
    }
  }

  @Override
  public void upsert(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException {
    upsertCounting(table, fields, rows, keptIfNull);
  }

  @Override
  public IntSupplier upsertCounting(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException {
    return upsertWith(
        table,
        fields,
        rows,
        field ->
            keptIfNull.contains(field)
                ? "COALESCE(" + arriving(field) + ", " + stored(table, field) + ")"
                : arriving(field));
  }

  @Override
  public void append(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, Field appended)
      throws SQLException {
    upsertWith(
        table,
        fields,
        rows,
        field ->
            field.equals(appended)
                ? "CONCAT(" + stored(table, field) + ", " + arriving(field) + ")"
                : arriving(field));
  }

  private IntSupplier upsertWith(
      Relation table,
      List<Field> fields,
      List<@Nullable Object[]> rows,
      Function<Field, String> updated)
      throws SQLException {
    StringJoiner sameKey = new StringJoiner(" AND ");
    table.key().forEach(field -> sameKey.add(stored(table, field) + " = " + arriving(field)));
    // Any unique index can trigger the update. If it was not the key's, the row is someone else's,
    // and a subquery of two rows is the plainest way to make the statement fail. It costs time,
    // and our own tables have no other unique index.
    StringJoiner updates = new StringJoiner(", ");
    for (Field field : fields) {
      if (!table.key().contains(field)) {
        String value = updated.apply(field);
        updates.add(
            quote(field.name())
                + " = "
                + (table.own() || updates.length() > 0
                    ? value
                    : "IF(" + sameKey + ", " + value + ", (SELECT NULL UNION ALL SELECT NULL))"));
      }
    }
    String alias = server.mariaDb() ? "" : " AS tailrace_new";
    IntSupplier affected =
        queueRows(
            insertSql(table, fields), fields, rows, alias + " ON DUPLICATE KEY UPDATE " + updates);
    // The server counts an inserted row once, and an updated one twice.
    int sent = rows.size();
    return () -> affected.getAsInt() - sent;
  }

  private String stored(Relation table, Field field) {
    return quote(table.name()) + "." + quote(field.name());
  }

  private String arriving(Field field) {
    return server.mariaDb()
        ? "VALUES(" + quote(field.name()) + ")"
        : "tailrace_new." + quote(field.name());
  }

  @Override
  public IntSupplier delete(Relation table, List<@Nullable Object[]> keys) throws SQLException {
    String start = "DELETE " + quote(table.name()) + from(table) + whereKeyIn(table);
    List<IntSupplier> deleted = new ArrayList<>();
    for (int i = 0; i < keys.size(); i += MOST_KEYS) {
      deleted.add(
          queueRows(
              start, table.key(), keys.subList(i, Math.min(keys.size(), i + MOST_KEYS)), ")"));
    }
    return UpdateCounts.sum(deleted);
  }

  @Override
  public IntSupplier queue(String statement, Object... parameters) throws SQLException {
    if (script.length() >= fullScript) {
      sendAhead();
    }
    int from = 0;
    for (Object parameter : parameters) {
      int mark = statement.indexOf('?', from);
      script.append(statement, from, mark);
      MySqlValues.appendLiteral(script, parameter, ColumnType.TEXT);
      from = mark + 1;
    }
    script.append(statement, from, statement.length());
    return endStatement("");
  }

  @Override
  public Supplier<Optional<String>> queueQuery(String query, Object... parameters)
      throws SQLException {
    queue(query, parameters);
    return counts.textOfLast();
  }

  @Override
  public void rewriteAnyRow(String table, String column) throws SQLException {
    queue("UPDATE %s SET %s = %2$s LIMIT 1".formatted(quote(table), quote(column)));
  }

  /** Hex doubles it, and the rest of its row needs room too. */
  @Override
  public int largestValue() {
    return (int) (server.packetBytes() / 3);
  }

  /** Queues rows in as many statements as the server's packet size calls for. */
  private IntSupplier queueRows(
      String start, List<Field> fields, List<@Nullable Object[]> rows, String end)
      throws SQLException {
    List<IntSupplier> affected = new ArrayList<>();
    boolean open = false;
    for (@Nullable Object[] row : rows) {
      int before = script.length();
      script.append(open ? "," : start);
      int rowStart = script.length();
      appendRow(script, fields, row);
      if (script.length() > fullScript && before > 0) {
        String text = script.substring(rowStart);
        script.setLength(before);
        if (open) {
          affected.add(endStatement(end));
        }
        sendAhead();
        script.append(start).append(text);
      }
      open = true;
    }
    if (open) {
      affected.add(endStatement(end));
    }
    return UpdateCounts.sum(affected);
  }

  private IntSupplier endStatement(String end) {
    script.append(end).append(';');
    return counts.next();
  }

  @Override
  public void sendAhead() {
    if (!counts.isEmpty()) {
      sql.sendAhead(take());
    }
  }

  @Override
  public void flush() throws SQLException {
    if (counts.isEmpty()) {
      sql.await();
    } else {
      take().run();
    }
  }

  private Sender.Exchange take() {
    String text = script.substring(0, script.length() - 1);
    UpdateCounts expected = counts;
    startScript();
    return () -> {
      try (Statement statement = sql.plainStatement()) {
        // The server would drop the connection, which looks like its fault and not the row's.
        if (text.length() > 2 * fullScript
            && StringUtils.getBytesUtf8(text).length + 16 > server.packetBytes()) {
          throw new SQLException("the row is larger than max_allowed_packet", "HY000", TOO_LARGE);
        }
        statement.execute(text);
        expected.collect(statement);
      }
    };
  }

  @Override
  public void allowBulkLoader(boolean allowed) {
    loads = allowed && server.loadsFromClients();
  }

  @Override
  public void clear() {
    startScript();
    sql.forgetFailure();
  }

  private void startScript() {
    script.setLength(0);
    counts = new UpdateCounts();
    lastLoad = null;
  }

  @Override
  public List<@Nullable Object[]> select(
      Relation table, List<Field> fields, List<@Nullable Object[]> keys, Locking locking, int most)
      throws SQLException {
    List<@Nullable Object[]> found = new ArrayList<>();
    int next = 0;
    while (next < keys.size() && found.size() < most) {
      flush();
      StringBuilder query = new StringBuilder(selectSql(table, fields)).append(whereKeyIn(table));
      int end = Math.min(keys.size(), next + MOST_KEYS);
      do {
        appendRow(query, table.key(), keys.get(next++));
        query.append(',');
      } while (next < end && query.length() < fullScript);
      query.setLength(query.length() - 1);
      query
          .append(most == ALL ? ")" : ") LIMIT " + (most - found.size()))
          .append(locking == Locking.NONE ? "" : " FOR UPDATE");
      found.addAll(sql.query(query.toString(), row -> read(row, fields)));
    }
    return found;
  }

  @Override
  public List<@Nullable Object[]> scan(
      Relation table, List<Field> fields, @Nullable Object @Nullable [] after, int limit)
      throws SQLException {
    flush();
    List<Field> key = table.key();
    StringBuilder query = new StringBuilder(selectSql(table, fields)).append(" WHERE TRUE");
    key.forEach(field -> query.append(" AND ").append(quote(field.name())).append(" IS NOT NULL"));
    if (after != null) {
      // Spelled out, because the server uses no index range to compare whole rows.
      query.append(" AND (FALSE");
      for (int last = 0; last < key.size(); last++) {
        for (int i = 0; i <= last; i++) {
          query
              .append(i == 0 ? " OR " : " AND ")
              .append(quote(key.get(i).name()))
              .append(i < last ? " = " : " > ");
          MySqlValues.appendLiteral(query, after[i], key.get(i).type());
        }
      }
      query.append(')');
    }
    query.append(" ORDER BY ").append(columns(key)).append(" LIMIT ").append(limit);
    return sql.query(query.toString(), row -> read(row, fields));
  }

  private String insertSql(Relation table, List<Field> fields) {
    return "INSERT INTO " + quote(table.name()) + " (" + columns(fields) + ") VALUES ";
  }

  private String selectSql(Relation table, List<Field> fields) {
    return "SELECT "
        + Sql.list(fields, f -> MySqlValues.selection(quote(f.name()), f.type()))
        + from(table);
  }

  /** A scan of a small table would wait for rows that other partitions have locked. */
  private String from(Relation table) {
    String hint = table.index().isEmpty() ? "" : " FORCE INDEX (" + quote(table.index()) + ")";
    return " FROM " + quote(table.name()) + hint;
  }

  private String whereKeyIn(Relation table) {
    return " WHERE (" + columns(table.key()) + ") IN (";
  }

  private String columns(List<Field> fields) {
    return Sql.list(fields, field -> quote(field.name()));
  }

  private static void appendRow(StringBuilder text, List<Field> fields, @Nullable Object[] row) {
    for (int i = 0; i < fields.size(); i++) {
      text.append(i == 0 ? '(' : ',');
      MySqlValues.appendLiteral(text, row[i], fields.get(i).type());
    }
    text.append(')');
  }

  private static @Nullable Object[] read(ResultSet row, List<Field> fields) throws SQLException {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = MySqlValues.read(row, i + 1, fields.get(i).type());
    }
    return values;
  }
}
