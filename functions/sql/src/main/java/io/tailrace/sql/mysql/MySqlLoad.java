package io.tailrace.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import io.tailrace.schema.Widening;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Sql;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Rows for {@code LOAD DATA LOCAL}, which stores them twice as fast as an insert. */
final class MySqlLoad {
  /** The server's code for a value that was cut. */
  private static final int TRUNCATED = 1265;

  private final String statement;
  private final List<InputStream> lines = new ArrayList<>();
  private int rows;
  private boolean started;

  private MySqlLoad(String statement, byte[] lines, int rows) {
    this.statement = statement;
    this.lines.add(new ByteArrayInputStream(lines));
    this.rows = rows;
  }

  /** Tells the server that we can load, and leaves it no file of ours to ask for. */
  static void tune(Properties driver) {
    driver.setProperty("allowLoadLocalInfile", "false");
    driver.setProperty("allowLoadLocalInfileInPath", "");
  }

  /** Empty if only an insert will do, as for a row of more than so many characters. */
  static Optional<MySqlLoad> of(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, int longestRow) {
    // These read text otherwise than a number: the year '0' is 2000, and the bits '1' are 49.
    if (fields.stream()
        .anyMatch(f -> f.sqlType().startsWith("year") || f.sqlType().startsWith("bit"))) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder(rows.size() * fields.size() * 24);
    for (@Nullable Object[] row : rows) {
      int start = text.length();
      for (int i = 0; i < row.length; i++) {
        appendField(text, row[i], fields.get(i));
        text.append(i + 1 < row.length ? '\t' : '\n');
      }
      if (text.length() - start > longestRow) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new MySqlLoad(statement(table, fields), text.toString().getBytes(UTF_8), rows.size()));
  }

  private static void appendField(StringBuilder line, @Nullable Object value, Field field) {
    if (value == null) {
      line.append("\\N");
    } else if (value instanceof String text) {
      line.append(text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n"));
    } else if (value instanceof List<?>) {
      appendField(line, MySqlValues.text(value, field.type()), field);
    } else {
      line.append(MySqlValues.text(value, field.type()));
    }
  }

  private static String statement(Relation table, List<Field> fields) {
    StringJoiner targets = new StringJoiner(", ", " (", ")");
    StringJoiner conversions = new StringJoiner(", ", " SET ", "").setEmptyValue("");
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      String column = MySqlServer.quote(field.name());
      if (Widening.isBinary(field.type())) {
        targets.add("@hex" + i);
        conversions.add(column + " = UNHEX(@hex" + i + ")");
      } else {
        targets.add(column);
      }
    }
    return "LOAD DATA LOCAL INFILE 'rows' INTO TABLE "
        + MySqlServer.quote(table.name())
        + " CHARACTER SET utf8mb4"
        + targets
        + conversions
        + "; SELECT @@warning_count";
  }

  /**
   * Takes over the rows of the next load, if this one is still waiting and can. The more the server
   * is given at once, the longer it stays busy while this process collects its garbage.
   */
  synchronized boolean absorb(MySqlLoad next) {
    boolean fits = !started && statement.equals(next.statement);
    if (fits) {
      lines.addAll(next.lines);
      rows += next.rows;
    }
    return fits;
  }

  private synchronized InputStream start() {
    started = true;
    return new SequenceInputStream(Collections.enumeration(lines));
  }

  void send(Sql sql) throws SQLException {
    RuntimeProperty<Boolean> allowed =
        sql.connection()
            .unwrap(JdbcConnection.class)
            .getPropertySet()
            .getBooleanProperty(PropertyKey.allowLoadLocalInfile);
    try (Statement load = sql.plainStatement()) {
      JdbcStatement driver = load.unwrap(JdbcStatement.class);
      // While this is set, the driver answers a request for any file with these lines.
      driver.setLocalInfileInputStream(start());
      allowed.setValue(true);
      try {
        load.execute(statement);
        // Whatever the sql_mode, it skips or cuts what an insert refuses, with only a warning.
        if (load.getUpdateCount() != rows
            || !load.getMoreResults()
            || !Sql.read(load.getResultSet(), row -> row.getLong(1)).equals(List.of(0L))) {
          throw new SQLException("a row was not loaded as it is", "01000", TRUNCATED);
        }
      } finally {
        allowed.setValue(false);
        // The driver closes its statements when it loses the connection.
        if (!load.isClosed()) {
          driver.setLocalInfileInputStream(null);
        }
      }
    }
  }
}
