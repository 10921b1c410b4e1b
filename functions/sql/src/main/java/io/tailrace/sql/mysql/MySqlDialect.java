package io.tailrace.sql.mysql;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.Naming;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.Rebuilder;
import io.tailrace.sql.dialect.RowSql;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL 8.0.19 and later, and MariaDB. */
public record MySqlDialect(
    Sql sql, MySqlTypes capabilities, Naming naming, Ddl ddl, Statements statements)
    implements Dialect {

  static final int NO_SUCH_TABLE = 1146;
  static final int LOCK_TIMEOUT = 1205;

  /** Refusals whose SQLSTATE does not say so, and whose messages may quote a value. */
  private static final Set<Integer> REFUSED_VALUES =
      Set.of(1265, 1300, 1366, 1411, 1416, 1644, 3037, 3157, 3548, 3643, 3854, 3988);

  /** Checks, limits of size, and dependants that block DDL. Their messages hold only names. */
  private static final Set<Integer> REFUSED_SHAPES =
      Set.of(
          1048, 1059, 1060, 1063, 1067, 1069, 1070, 1071, 1074, 1075, 1101, 1117, 1118, 1166, 1170,
          1171, 1242, 1264, 1347, 1364, 1406, 1451, 1452, 1471, 1503, 1832, 1833, 3780, 3819, 4025);

  /** Deadlocks, and tables, columns or indexes that came or went. */
  private static final Set<Integer> CONTENTION =
      Set.of(1020, 1050, 1054, NO_SUCH_TABLE, 1176, 1213, 1412, 3058);

  /** Foreign keys, a trigger's signal, and the checks of MySQL and MariaDB. */
  private static final Set<Integer> CONSTRAINTS = Set.of(1451, 1452, 1644, 3819, 4025);

  /**
   * A server or table that is full, read-only, denied, damaged, short of memory or shutting down.
   */
  private static final Set<Integer> OUTAGES =
      Set.of(
          3, 1021, 1026, 1030, 1034, 1036, 1037, 1040, 1041, 1044, 1045, 1047, 1049, 1053, 1114,
          1142, 1143, 1180, 1194, 1195, 1197, 1206, 1223, 1226, 1227, 1290, 1317, 1598, 1637, 1792,
          1836, 1874, 1878, 1927, 1969, 3024, 3100, 4031);

  private static final int DUPLICATE_ENTRY = 1062;
  private static final int SYNTAX_ERROR = 1064;
  private static final Pattern NAMED_PLACE =
      Pattern.compile(" for (key '[^']*'$|column \\S+(?= at row \\d+$))");

  public static Properties tuning() {
    Properties properties = new Properties();
    properties.setProperty("allowMultiQueries", "true");
    properties.setProperty("characterEncoding", "UTF-8");
    // The driver would decode each column itself, and lose five of latin1's characters.
    properties.setProperty("characterSetResults", "UTF-8");
    properties.setProperty("useLocalSessionState", "true");
    properties.setProperty("useServerPrepStmts", "false");
    properties.setProperty("useAffectedRows", "false");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    properties.setProperty("dontCheckOnDuplicateKeyUpdateInSQL", "true");
    properties.setProperty("maxAllowedPacket", String.valueOf(1 << 30));
    // A reconnect behind our back would lose half of a transaction and commit the other.
    properties.setProperty("autoReconnect", "false");
    MySqlLoad.tune(properties);
    return properties;
  }

  public static MySqlDialect start(Sql sql) throws SQLException {
    // The server's own mode might cut values, fill in defaults, or read backslashes as text.
    sql.execute(
        "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',"
            + " time_zone = '+00:00', sql_safe_updates = 0, sql_auto_is_null = 0");
    MySqlServer server =
        sql.query(
                "SELECT database(), version(), @@lower_case_table_names, @@max_allowed_packet, @@local_infile",
                row -> {
                  if (row.getString(1) == null) {
                    throw new InvalidSetting(
                        "The destination URL names no database. Add one: jdbc:mysql://host/name");
                  }
                  return new MySqlServer(
                      row.getString(2).contains("MariaDB"),
                      row.getInt(3) != 0,
                      row.getLong(4),
                      row.getBoolean(5));
                })
            .get(0);
    MySqlTypes types = new MySqlTypes(server);
    return new MySqlDialect(
        sql, types, server, new MySqlDdl(sql, types), new MySqlStatements(sql, server));
  }

  @Override
  public RowSql rowSql() {
    return new MySqlRowSql(sql);
  }

  @Override
  public Rebuilder rebuilder() {
    return new MySqlRebuilder(sql, capabilities);
  }

  @Override
  public Fault classify(SQLException error) {
    if (CONTENTION.contains(error.getErrorCode())) {
      return Fault.CONTENTION;
    } else if (CONSTRAINTS.contains(error.getErrorCode())) {
      return Fault.CONSTRAINT;
    } else if (error.getErrorCode() == LOCK_TIMEOUT) {
      return Fault.BUSY;
    } else if (mayQuoteValues(error) || REFUSED_SHAPES.contains(error.getErrorCode())) {
      return Fault.REFUSED;
    }
    boolean isOutage =
        error.getErrorCode() <= 0
            || String.valueOf(error.getSQLState()).startsWith("08")
            || OUTAGES.contains(error.getErrorCode());
    return isOutage ? Fault.UNAVAILABLE : Fault.UNKNOWN;
  }

  private static boolean mayQuoteValues(SQLException error) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    return !REFUSED_SHAPES.contains(error.getErrorCode())
        && (state.startsWith("22")
            || state.startsWith("23")
            || REFUSED_VALUES.contains(error.getErrorCode()));
  }

  @Override
  public String explain(SQLException error) {
    int code = error.getErrorCode();
    String text = Objects.requireNonNullElse(error.getMessage(), "").lines().findFirst().orElse("");
    if (code == SYNTAX_ERROR) {
      text = "the server could not parse a statement";
    } else if (mayQuoteValues(error)) {
      Matcher place = NAMED_PLACE.matcher(text);
      text =
          (code == DUPLICATE_ENTRY ? "another row has the same value" : "a value is not accepted")
              + (place.find() ? place.group() : "");
    } else if (classify(error) == Fault.UNKNOWN) {
      // Its message may quote a value.
      text = "the server reported an error, which `perror %d` explains".formatted(code);
    }
    return "%s (error %d)".formatted(text, code);
  }

  @Override
  public IndexDdl indexes() {
    return new MySqlIndexDdl(sql);
  }

  @Override
  public void limitWaits(Duration lockWait, Duration silence) throws SQLException {
    // MySQL has no limit for transactions alone, so an idle connection is closed too.
    sql.execute(
        ("SET SESSION innodb_lock_wait_timeout = %d, lock_wait_timeout = %1$d,"
                + " wait_timeout = %2$d, net_read_timeout = %2$d, net_write_timeout = %2$d")
            .formatted(lockWait.toSeconds(), silence.toSeconds()));
  }
}
