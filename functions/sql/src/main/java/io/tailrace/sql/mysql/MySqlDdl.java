package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** MySQL's catalog and DDL. */
record MySqlDdl(Sql sql, MySqlTypes types) implements Ddl {
  private static final String LOCK_NAME = "concat('tailrace.', left(database(), 50))";
  private static final int PRIVILEGE_NEEDED = 1227;
  private static final String CLAIM_NAME =
      "concat('tailrace.widening.', left(sha2(concat(database(), '.', ?), 256), 40))";

  /** Up to here, the server copies a table in about a second. */
  private static final int MOST_ROWS_TO_AWAIT = 50_000;

  private static final String COLUMNS =
      """
      SELECT column_name, column_type, is_nullable = 'YES',
             column_default IS NOT NULL OR extra LIKE '%auto_increment%',
             coalesce(generation_expression, '') <> ''
      FROM information_schema.columns
      WHERE table_schema = database() AND table_name = ? ORDER BY ordinal_position
      """;

  private static final String INDEXES =
      """
      SELECT index_name, non_unique = 0, CASE WHEN sub_part IS NULL THEN column_name END
      FROM information_schema.statistics
      WHERE table_schema = database() AND table_name = ? ORDER BY index_name, seq_in_index
      """;

  @Override
  public Optional<TableDescription> describe(String table) throws SQLException {
    List<TableDescription.Column> columns =
        sql.query(
            COLUMNS,
            List.of(table),
            row ->
                new TableDescription.Column(
                    row.getString(1),
                    MySqlTypes.parse(row.getString(2)),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5)));
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(new TableDescription(columns, indexes(table)));
  }

  private List<TableDescription.Index> indexes(String table) throws SQLException {
    Map<String, TableDescription.Index> indexes = new LinkedHashMap<>();
    sql.query(
        INDEXES,
        List.of(table),
        row -> {
          boolean unique = row.getBoolean(2);
          return indexes
              .computeIfAbsent(
                  row.getString(1),
                  name ->
                      new TableDescription.Index(
                          name, new ArrayList<>(), unique, name.equals("PRIMARY")))
              .columns()
              .add(Objects.requireNonNullElse(row.getString(3), ""));
        });
    return indexes.values().stream().filter(index -> !index.columns().contains("")).toList();
  }

  @Override
  public List<String> statements(SchemaPlan plan) throws SQLException {
    Table table = plan.after();
    boolean creates = !plan.before().exists();
    MySqlColumns columns = new MySqlColumns(sql, types, table);
    List<String> statements = new ArrayList<>();
    Set<String> parts = new LinkedHashSet<>();
    MySqlColumnSwap.dropLeftovers(table).ifPresent(statements::add);
    for (TableColumn column : plan.added()) {
      parts.add((creates ? "" : "ADD COLUMN ") + columns.definition(column));
    }
    widen(plan, columns, statements, parts);
    if (plan.before().isKeyless() && !table.isKeyless()) {
      // A column that joins the key needs the key's collation, even if its type stays.
      for (String name : table.rowKey()) {
        TableColumn column = table.column(name);
        if (column.maker() == TableColumn.Maker.TAILRACE) {
          parts.add(columns.modify(column, types.ddl(column.type())));
        }
      }
    }
    for (TableColumn column : plan.relaxed()) {
      if (plan.widened().stream().noneMatch(change -> change.to().equals(column))) {
        parts.add(columns.modify(column, Objects.requireNonNull(column.stored()).sqlType()));
      }
    }
    for (TableDescription.Index index : plan.addedIndexes()) {
      String kind = (index.unique() ? "UNIQUE " : "") + "KEY " + quote(index.name());
      parts.add(
          (creates ? "" : "ADD ")
              + (index.primary() ? "PRIMARY KEY" : kind)
              + " ("
              + Sql.list(index.columns(), MySqlServer::quote)
              + ")");
    }
    if (!parts.isEmpty()) {
      statements.add(
          creates
              ? "CREATE TABLE %s (%s) ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4"
                  .formatted(quote(table.name()), String.join(", ", parts))
              : alter(table.name(), parts));
    }
    return statements;
  }

  static String alter(String table, Collection<String> parts) {
    return "ALTER TABLE " + quote(table) + " " + String.join(", ", parts);
  }

  /** Adds whole statements, and parts of the ALTER TABLE that follows them. */
  private void widen(
      SchemaPlan plan, MySqlColumns columns, List<String> statements, Set<String> parts)
      throws SQLException {
    MySqlColumnSwap swap = new MySqlColumnSwap(types);
    for (SchemaPlan.Widened change : plan.widened()) {
      Optional<String> text = MySqlColumnSwap.respelled(change, quote(change.from().name()));
      if (text.isPresent()) {
        swap.add(
            change.to(),
            text.get(),
            columns.redefinition(change.to(), value -> MySqlColumnSwap.respelled(change, value)));
      } else if (types.mustAlter(change.from(), change.to().type())) {
        parts.add(columns.modify(change.to(), types.ddl(change.to().type())));
      }
    }
    if (!swap.isEmpty()) {
      statements.addAll(swap.statements(plan.after().name(), columns.declarations()));
    }
  }

  /** The server's own copy lets readers go on, and does not notice that its client has left. */
  @Override
  public List<String> rebuild(SchemaPlan plan) throws SQLException {
    // Only the caller can record such a change, since the table will not show that it is done.
    if (plan.widened().stream().allMatch(types::dropsOnlyCheck)) {
      return List.of();
    }
    Table table = plan.after();
    List<String> statements = new ArrayList<>();
    Set<String> parts = new LinkedHashSet<>();
    MySqlColumnSwap.dropLeftovers(table).ifPresent(statements::add);
    widen(plan, new MySqlColumns(sql, types, table), statements, parts);
    if (!parts.isEmpty()) {
      statements.add(alter(table.name(), parts));
    }
    String beyond =
        "SELECT 1 FROM %s LIMIT 1 OFFSET %d".formatted(quote(table.name()), MOST_ROWS_TO_AWAIT);
    return statements.isEmpty() || sql.query(beyond, row -> "").isEmpty() ? List.of() : statements;
  }

  @Override
  public boolean isClaimed(String table) throws SQLException {
    return sql.query(
            "SELECT NOT is_free_lock(" + CLAIM_NAME + ")", List.of(table), row -> row.getBoolean(1))
        .get(0);
  }

  @Override
  public void claim(String table) throws SQLException {
    sql.query("SELECT get_lock(" + CLAIM_NAME + ", 0)", List.of(table), row -> "");
    // A frozen function cannot close the connection when the work is done.
    sql.execute("SET SESSION wait_timeout = 5");
    prepareForDdl();
  }

  /** One statement, since each commits by itself. */
  @Override
  public List<String> renameColumns(String table, Map<String, String> names) {
    List<String> clauses = new ArrayList<>();
    names.forEach(
        (former, name) -> clauses.add("RENAME COLUMN " + quote(former) + " TO " + quote(name)));
    return clauses.isEmpty() ? clauses : List.of(alter(table, clauses));
  }

  @Override
  public void lock() throws SQLException {
    String query = "SELECT get_lock(" + LOCK_NAME + ", @@lock_wait_timeout)";
    if (!sql.query(query, row -> row.getBoolean(1)).get(0)) {
      throw new SQLException(
          "Another function is still changing a table", "HY000", MySqlDialect.LOCK_TIMEOUT);
    }
    prepareForDdl();
  }

  private void prepareForDdl() throws SQLException {
    sql.execute("SET SESSION lock_wait_timeout = 1");
    try {
      // In strict mode InnoDB refuses a table of about 200 text columns for the longest row that
      // it could ever get. Without, it refuses only a row that really is too long.
      sql.execute("SET SESSION innodb_strict_mode = OFF");
    } catch (SQLException e) {
      if (e.getErrorCode() != PRIVILEGE_NEEDED) {
        throw e;
      }
    }
  }

  @Override
  public void unlock() throws SQLException {
    sql.execute(
        "SET SESSION lock_wait_timeout = @@innodb_lock_wait_timeout; DO release_lock("
            + LOCK_NAME
            + ")");
  }
}
