package io.tailrace.sql;

import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.mysql.MySqlDialect;
import io.tailrace.sql.postgres.PostgresDialect;
import java.sql.SQLException;
import java.util.Properties;

/** The databases that can be a destination. */
public enum Dialects {
  MYSQL,
  POSTGRES;

  public static Dialects of(String url) {
    return url.startsWith("jdbc:postgresql:") ? POSTGRES : MYSQL;
  }

  /** The driver properties that the dialect relies on. */
  public Properties tuning() {
    return switch (this) {
      case MYSQL -> MySqlDialect.tuning();
      case POSTGRES -> PostgresDialect.tuning();
    };
  }

  /** Sets up the session of a new connection, which must still be in auto-commit. */
  public Dialect start(Sql sql) throws SQLException {
    return switch (this) {
      case MYSQL -> MySqlDialect.start(sql);
      case POSTGRES -> PostgresDialect.start(sql);
    };
  }
}
