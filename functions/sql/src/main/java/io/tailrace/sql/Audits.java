package io.tailrace.sql;

import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;

/** Runs an audit on a connection of its own. */
public final class Audits {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  /** What to ask of the database. */
  public interface Questions<T> {
    T ask(Audit audit) throws SQLException;
  }

  private Audits() {}

  public static <T> T run(Connector database, Questions<T> questions) throws SQLException {
    try (Connection connection = database.open(new Properties())) {
      Sql sql = new Sql(connection, LONGEST_WAIT::toMillis);
      return questions.ask(Dialects.of(database.url()).audit(sql));
    }
  }
}
