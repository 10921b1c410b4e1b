package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.ValueText;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Sql;
import java.nio.charset.StandardCharsets;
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
import java.util.function.Function;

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
    List<String> declared = creates ? List.of() : declarations(table);
    List<String> statements = new ArrayList<>();
    Set<String> parts = new LinkedHashSet<>();
    MySqlColumnSwap.dropLeftovers(table).ifPresent(statements::add);
    for (TableColumn column : plan.added()) {
      parts.add((creates ? "" : "ADD COLUMN ") + definition(table, column));
    }
    widen(plan, declared, statements, parts);
    if (plan.before().isKeyless() && !table.isKeyless()) {
      // A column that joins the key needs the key's collation, even if its type stays.
      table.rowKey().stream()
          .map(table::column)
          .filter(column -> column.maker() == TableColumn.Maker.TAILRACE)
          .forEach(column -> parts.add(modify(table, declared, column, types.ddl(column.type()))));
    }
    for (TableColumn column : plan.relaxed()) {
      if (plan.widened().stream().noneMatch(change -> change.to().equals(column))) {
        parts.add(
            modify(table, declared, column, Objects.requireNonNull(column.stored()).sqlType()));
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
      SchemaPlan plan, List<String> declared, List<String> statements, Set<String> parts) {
    Table table = plan.after();
    MySqlColumnSwap swap = new MySqlColumnSwap(types);
    for (SchemaPlan.Widened change : plan.widened()) {
      Optional<String> text = MySqlColumnSwap.respelled(change, quote(change.from().name()));
      if (text.isPresent()) {
        MySqlAttributes was = MySqlAttributes.of(change.from(), declared);
        swap.add(
            change.to(),
            text.get(),
            redefinition(
                table, change.to(), was, literal -> MySqlColumnSwap.respelled(change, literal)));
      } else if (types.mustAlter(change.from(), change.to().type())) {
        parts.add(modify(table, declared, change.to(), types.ddl(change.to().type())));
      }
    }
    if (!swap.isEmpty()) {
      statements.addAll(swap.statements(table.name(), declared));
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
    widen(plan, declarations(table), statements, parts);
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

  private String definition(Table table, TableColumn column) {
    String type = types.ddl(column.type());
    StringBuilder definition = new StringBuilder(quote(column.name())).append(' ').append(type);
    if (table.rowKey().contains(column.source())) {
      definition.append(types.keyCollation(column.type()));
      definition.append(table.adopted() ? "" : " NOT NULL");
    } else if (types.isText(column.type()) && table.adopted()) {
      definition.append(" CHARACTER SET utf8mb4");
    }
    if (column.name().equals(OwnColumn.ROW.columnName())) {
      definition.append(" AUTO_INCREMENT");
    }
    Optional<Object> fill = column.fillValue();
    if (fill.isPresent()) {
      // MySQL takes the default of a large type only as an expression.
      boolean large = type.startsWith("long") || type.equals("json") || type.equals("geometry");
      definition.append(large ? " DEFAULT (" : " DEFAULT ");
      if (large && !(fill.get() instanceof byte[])) {
        // The server reads the stored expression again, and garbles quotes and accents as it does.
        byte[] bytes = ValueText.of(fill.get(), column.type()).getBytes(StandardCharsets.UTF_8);
        definition.append("CONVERT(");
        MySqlValues.appendLiteral(definition, bytes, ColumnType.BYTES);
        definition.append(" USING utf8mb4)");
      } else {
        MySqlValues.appendLiteral(definition, fill.get(), column.type());
      }
      definition.append(large ? ")" : "");
    }
    return definition.toString();
  }

  private String modify(Table table, List<String> declared, TableColumn column, String type) {
    MySqlAttributes was = MySqlAttributes.of(column, declared);
    if (column.maker() == TableColumn.Maker.TAILRACE) {
      return "MODIFY " + redefinition(table, column, was, Optional::of);
    }
    String attributes = column.acceptsNull() ? was.acceptingNull() : was.text();
    return "MODIFY " + quote(column.name()) + " " + type + attributes;
  }

  /** Our own definition of a column, with as much of the user's as suits the new type. */
  private String redefinition(
      Table table,
      TableColumn column,
      MySqlAttributes was,
      Function<String, Optional<String>> converted) {
    String definition = definition(table, column);
    if (column.fill() == null && !table.rowKey().contains(column.source())) {
      Optional<String> kept = was.numberDefault().flatMap(converted);
      // An insert that relied on a default that is lost must not fail now.
      boolean required = !column.acceptsNull() && (kept.isPresent() || !column.fillsItself());
      definition += (required ? " NOT NULL" : "") + kept.map(" DEFAULT (%s)"::formatted).orElse("");
    }
    return definition + was.comment();
  }

  /** How the server declares each of the table's columns, indexes and constraints. */
  private List<String> declarations(Table table) throws SQLException {
    // A dry run also alters the tables that it has only planned.
    if (describe(table.name()).isEmpty()) {
      return List.of();
    }
    return sql.query("SHOW CREATE TABLE " + quote(table.name()), row -> row.getString(2))
        .get(0)
        .lines()
        .map(line -> line.strip().replaceFirst(",$", ""))
        .toList();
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
