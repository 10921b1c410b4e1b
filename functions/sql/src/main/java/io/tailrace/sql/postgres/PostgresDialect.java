package io.tailrace.sql.postgres;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.Capabilities;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.Rebuilder;
import io.tailrace.sql.dialect.RowSql;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** PostgreSQL 14 and later. */
public record PostgresDialect(
    Sql sql, Capabilities capabilities, PostgresNames naming, Ddl ddl, Statements statements)
    implements Dialect {

  /** Lost connections, a read-only server, lack of resources or rights, shutdowns, broken disks. */
  private static final List<String> OUTAGES =
      List.of("08", "25", "28", "3D", "3F", "42501", "53", "57", "58", "XX001", "XX002");

  private static final String LOCK_NOT_AVAILABLE = "55P03";

  /** Bad data, constraints, triggers, program limits, and dependants that block DDL. */
  private static final List<String> REFUSED =
      List.of(
          "22", "23", "27", "44", "P0", "54", "0A", "2BP01", "428", "42P16", "42611", "21000",
          "55000");

  /** Deadlocks, and tables or columns that came or went. */
  private static final Set<String> CONTENTION =
      Set.of("40001", "40P01", "42P01", "42703", "42P07", "42701", "42P10");

  /** Foreign keys, checks, and a trigger's exception. */
  private static final Set<String> CONSTRAINTS = Set.of("23503", "23514", "P0001");

  public static Properties tuning() {
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "tailrace");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("logServerErrorDetail", "false");
    properties.setProperty("prepareThreshold", "2");
    properties.setProperty("preparedStatementCacheQueries", "512");
    properties.setProperty("preferQueryMode", "extended");
    properties.setProperty("binaryTransferDisable", "");
    properties.setProperty(
        "binaryTransferEnable",
        Stream.of(BinaryForm.values())
            .map(form -> String.valueOf(form.arrayOid))
            .collect(Collectors.joining(",")));
    return properties;
  }

  public static PostgresDialect start(Sql sql) throws SQLException {
    // Every statement finds its rows by key. Left alone, the planner scans a table that was small
    // when it was last analysed, and keeps that plan as the table grows.
    sql.execute(
        "SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres'; SET bytea_output = 'hex';"
            + " SET standard_conforming_strings = on; SET extra_float_digits = 3; SET jit = off;"
            + " SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
            + " SET enable_bitmapscan = off; SET plan_cache_mode = force_generic_plan;"
            + " SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3");
    // Without the check, the statement of a killed function runs on and keeps its locks.
    PostgresNames names =
        sql.query(
                """
                SELECT coalesce(current_schema(), ''), current_setting('server_encoding'),
                  CASE WHEN version() LIKE '%linux%'
                    THEN set_config('client_connection_check_interval', '1s', false) END
                """,
                row -> new PostgresNames(row.getString(1), PostgresNames.charset(row.getString(2))))
            .get(0);
    if (names.schema().isEmpty()) {
      throw new InvalidSetting(
          "The destination URL names no schema that exists and that the login may use. Create it,"
              + " or set currentSchema in the URL.");
    }
    sql.spellParameters(names::escape);
    return new PostgresDialect(
        sql,
        new PostgresTypes(),
        names,
        new PostgresDdl(sql, names),
        new PostgresStatements(sql, names));
  }

  @Override
  public RowSql rowSql() {
    return new PostgresRowSql(sql, naming);
  }

  @Override
  public Rebuilder rebuilder() {
    return new PostgresRebuilder(sql, naming);
  }

  @Override
  public Fault classify(SQLException error) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    if (CONTENTION.contains(state)) {
      return Fault.CONTENTION;
    } else if (CONSTRAINTS.contains(state)) {
      return Fault.CONSTRAINT;
    } else if (state.equals(LOCK_NOT_AVAILABLE)) {
      return Fault.BUSY;
    } else if (REFUSED.stream().anyMatch(state::startsWith) || breaksRowPolicy(error)) {
      return Fault.REFUSED;
    }
    boolean isOutage = serverMessage(error) == null || OUTAGES.stream().anyMatch(state::startsWith);
    return isOutage ? Fault.UNAVAILABLE : Fault.UNKNOWN;
  }

  /** Its SQLSTATE is that of a missing privilege. */
  private static boolean breaksRowPolicy(SQLException error) {
    ServerErrorMessage server = serverMessage(error);
    return server != null && "ExecWithCheckOptions".equals(server.getRoutine());
  }

  private static @Nullable ServerErrorMessage serverMessage(SQLException error) {
    return error instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
  }

  @Override
  public String explain(SQLException error) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    ServerErrorMessage server = serverMessage(error);
    String text;
    if (state.startsWith("22")) {
      text = "a value is not valid for its column";
    } else if (state.startsWith("P0")) {
      text = "a trigger refused it";
    } else if (classify(error) == Fault.UNKNOWN && !state.matches("42(?!601).*")) {
      // Any message may quote a value, but for those about the names in a statement.
      text = "the server reported an error, which its own log has in full";
    } else {
      text = server == null ? error.getMessage() : server.getMessage();
    }
    return "%s (SQLSTATE %s)".formatted(text, state);
  }

  @Override
  public IndexDdl indexes() {
    return new PostgresIndexDdl(sql, naming);
  }

  @Override
  public void limitWaits(Duration lockWait, Duration silence) throws SQLException {
    sql.execute(
        "SET lock_timeout = %d; SET idle_in_transaction_session_timeout = %d"
            .formatted(lockWait.toMillis(), silence.toMillis()));
  }

  @Override
  public void checkConstraintsAtOnce() throws SQLException {
    statements.queue("SET CONSTRAINTS ALL IMMEDIATE");
  }
}
