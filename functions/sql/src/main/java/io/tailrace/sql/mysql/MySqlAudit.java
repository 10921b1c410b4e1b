package io.tailrace.sql.mysql;

import static io.tailrace.sql.audit.AuditedTable.nameIn;
import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** MySQL's and MariaDB's catalog, settings and grants. */
public record MySqlAudit(Sql sql) implements Audit {
  private static final int ROWS_SAMPLED = 100_000;
  private static final long DAY_SECONDS = 86_400;
  private static final List<String> CONNECTOR_PRIVILEGES =
      List.of("RELOAD", "SHOW DATABASES", "REPLICATION SLAVE", "REPLICATION CLIENT");
  private static final List<String> DESTINATION_PRIVILEGES =
      List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER");

  private static final String IN_REACH =
      "%1$s NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')"
          + " AND %1$s = coalesce(database(), %1$s)";

  /** MariaDB spells the lack of a default as the word NULL. */
  private static final String COLUMNS =
      """
      SELECT c.table_schema, c.table_name, c.column_name, c.column_type, c.is_nullable = 'YES',
        coalesce(c.column_default <> 'NULL' OR version() NOT LIKE '%%MariaDB%%', FALSE)
          AND c.column_default IS NOT NULL,
        coalesce(c.generation_expression, '') <> '', FALSE
      FROM information_schema.columns c JOIN information_schema.tables t
        ON t.table_schema = c.table_schema AND t.table_name = c.table_name
      WHERE t.table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND %s
      ORDER BY c.table_schema, c.table_name, c.ordinal_position
      """
          .formatted(IN_REACH.formatted("c.table_schema"));

  private static final String INDEXES =
      """
      SELECT table_schema, table_name, index_name, column_name FROM information_schema.statistics
      WHERE index_name <> 'PRIMARY' AND index_type IN ('BTREE', 'HASH') AND %s
      ORDER BY table_schema, table_name, index_name, seq_in_index
      """
          .formatted(IN_REACH.formatted("table_schema"));

  /** A server setting, the value that it must not have, and what then happens. */
  private record Variable(String name, String wrong, String right, String problem) {}

  private static final List<Variable> VARIABLES =
      List.of(
          new Variable(
              "binlog_format", "STATEMENT|MIXED", "ROW", "Changes are logged without their rows."),
          new Variable(
              "binlog_row_image",
              "MINIMAL|NOBLOB",
              "FULL",
              "Updates and deletes are logged with only some of their columns."),
          new Variable(
              "binlog_row_value_options",
              ".+",
              "",
              "Updates of JSON columns are logged as differences, which Debezium cannot read."),
          new Variable(
              "log_bin_compress", "ON", "OFF", "Debezium cannot read the compressed events."));

  static String quoted(SourceTable table) {
    return quote(table.schema()) + "." + quote(table.name());
  }

  @Override
  public String connectorPattern() {
    return "MySql|MariaDb";
  }

  @Override
  public List<AuditedTable> tables() throws SQLException {
    Map<SourceTable, List<AuditedTable.Column>> columns = AuditedTable.readColumns(sql, COLUMNS);
    MySqlGrants grants = MySqlGrants.read(sql);
    List<AuditedTable> tables = new ArrayList<>();
    columns.forEach(
        (name, list) -> {
          boolean readable =
              grants.lacking(List.of("SELECT"), name.schema(), name.name()).isEmpty();
          tables.add(new AuditedTable(name, null, readable, list));
        });
    return tables;
  }

  @Override
  public Map<SourceTable, List<List<String>>> indexes() throws SQLException {
    record Named(SourceTable table, String index) {}
    Map<Named, List<String>> columns = new LinkedHashMap<>();
    sql.query(
        INDEXES,
        row ->
            columns
                .computeIfAbsent(new Named(nameIn(row), row.getString(3)), key -> new ArrayList<>())
                .add(row.getString(4)));
    Map<SourceTable, List<List<String>>> indexes = new LinkedHashMap<>();
    columns.forEach(
        (named, list) ->
            indexes
                .computeIfAbsent(named.table(), table -> new ArrayList<>())
                .add(list.stream().takeWhile(Objects::nonNull).toList()));
    return indexes;
  }

  @Override
  public List<Finding> asSource(AuditScope scope) throws SQLException {
    Map<String, String> variables = variables();
    MySqlGrants grants = MySqlGrants.read(sql);
    List<Finding> findings = new ArrayList<>();
    checkLog(variables, findings);
    checkReplication(scope, grants, findings);
    // From MySQL 9.6, cascades are logged unless InnoDB is told to run them itself.
    if (!"OFF".equals(variables.get("innodb_native_foreign_keys"))) {
      findings.addAll(MySqlCascades.check(sql, scope));
    }
    for (AuditedTable table : scope.tables()) {
      if (!scope.copies(table.name())) {
        continue;
      }
      if (table.readable()) {
        checkZeroDates(table.name(), scope.copiedColumns(table), findings);
      } else {
        findings.add(
            Finding.error(
                "grant",
                table.name(),
                "%s may not read all of it, for a snapshot or a repair.".formatted(grants.user()),
                "GRANT SELECT ON %s TO %s;".formatted(quoted(table.name()), grants.account())));
      }
      scope.copiedColumns(table).stream()
          .filter(column -> column.type().startsWith("float"))
          .map(
              column ->
                  Finding.warning(
                      "column-type",
                      table.name() + "." + column.name(),
                      "The snapshot rounds a FLOAT to six digits.",
                      "Run `tailrace verify --repair` after the snapshot."))
          .forEach(findings::add);
    }
    return findings;
  }

  private Map<String, String> variables() throws SQLException {
    Map<String, String> variables = new LinkedHashMap<>();
    sql.query(
            "SHOW GLOBAL VARIABLES WHERE variable_name REGEXP 'binlog|log_bin|read_only|foreign_keys'",
            row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))))
        .forEach(variable -> variables.put(variable.getKey(), variable.getValue()));
    return variables;
  }

  private static void checkLog(Map<String, String> variables, List<Finding> findings) {
    if (!"ON".equals(variables.get("log_bin"))) {
      findings.add(
          Finding.error(
              "log",
              "log_bin",
              "The binary log is off, so no change can be read.",
              "Start the server with --log-bin. On RDS, turn on automated backups."));
    }
    for (Variable variable : VARIABLES) {
      String value = variables.getOrDefault(variable.name(), "");
      if (value.matches(variable.wrong())) {
        findings.add(
            Finding.error(
                "log",
                variable.name(),
                "It is %s. %s".formatted(value, variable.problem()),
                setGlobal(variable.name(), "'" + variable.right() + "'")));
      }
    }
    long kept = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
    if (kept > 0 && kept < DAY_SECONDS) {
      findings.add(
          Finding.warning(
              "log",
              "binlog_expire_logs_seconds",
              "A connector that stops for %,d seconds loses changes.".formatted(kept),
              setGlobal("binlog_expire_logs_seconds", String.valueOf(7 * DAY_SECONDS))));
    }
  }

  private static String setGlobal(String name, String value) {
    return "SET GLOBAL %s = %s; and the same in the server's configuration or parameter group."
        .formatted(name, value);
  }

  private static void checkReplication(
      AuditScope scope, MySqlGrants grants, List<Finding> findings) {
    String user = scope.setting("database.user").orElse(null);
    List<String> lacking = grants.lacking(CONNECTOR_PRIVILEGES, "", "");
    if (user != null && !user.equals(grants.user())) {
      findings.add(
          Finding.warning(
              "grant",
              user,
              "The connector has this login, whose grants were not checked.",
              "Run `tailrace doctor` with it in --source."));
    } else if (!lacking.isEmpty()) {
      Finding missing =
          Finding.error(
              "grant",
              grants.user(),
              "This login may not take a snapshot and read the log, as the connector's must.",
              "GRANT %s ON *.* TO %s;".formatted(String.join(", ", lacking), grants.account()));
      findings.add(user == null ? missing.asWarning() : missing);
    }
  }

  /** Only rows can show these, so the first ones are read. */
  private void checkZeroDates(
      SourceTable table, List<AuditedTable.Column> columns, List<Finding> findings)
      throws SQLException {
    List<String> dates =
        columns.stream()
            .filter(column -> column.type().matches("(date|timestamp).*"))
            .map(AuditedTable.Column::name)
            .toList();
    if (dates.isEmpty()) {
      return;
    }
    String isZero = "concat(%s) REGEXP '^[0-9]{4}-(00|[0-9]{2}-00)'";
    String query =
        "SELECT concat(%s) FROM (SELECT %s FROM %s LIMIT %d) sample"
            .formatted(
                Sql.list(
                    dates, name -> "coalesce(max(%s), 0)".formatted(isZero.formatted(quote(name)))),
                Sql.list(dates, MySqlServer::quote),
                quoted(table),
                ROWS_SAMPLED);
    String found = sql.query(query, row -> row.getString(1)).get(0);
    for (int i = found.indexOf('1'); i >= 0; i = found.indexOf('1', i + 1)) {
      String column = quote(dates.get(i));
      findings.add(
          Finding.error(
              "zero-date",
              table + "." + dates.get(i),
              "It holds dates such as 0000-00-00, which Debezium sends as 1970-01-01 or NULL.",
              "Let the column take NULL, then: UPDATE %s SET %s = NULL WHERE %s;"
                  .formatted(quoted(table), column, isZero.formatted(column))));
    }
  }

  @Override
  public List<Finding> asDestination() throws SQLException {
    String database = sql.query("SELECT coalesce(database(), '')", row -> row.getString(1)).get(0);
    MySqlGrants grants = MySqlGrants.read(sql);
    Map<String, String> variables = variables();
    List<Finding> findings = new ArrayList<>();
    List<String> lacking = grants.lacking(DESTINATION_PRIVILEGES, database, "");
    if (!lacking.isEmpty()) {
      findings.add(
          Finding.error(
              "destination",
              grants.user(),
              "This login may not create, change and write tables in the destination.",
              "GRANT %s ON %s.* TO %s;"
                  .formatted(String.join(", ", lacking), quote(database), grants.account())));
    }
    Stream.of("read_only", "innodb_read_only")
        .filter(name -> !variables.getOrDefault(name, "OFF").equals("OFF"))
        .map(
            name ->
                Finding.error(
                    "destination",
                    name,
                    "The destination is read-only.",
                    "Name the primary server in the URL."))
        .forEach(findings::add);
    return findings;
  }
}
