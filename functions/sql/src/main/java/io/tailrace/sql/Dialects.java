package io.tailrace.sql;

import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.connect.JdbcUrl;
import io.tailrace.sql.dialect.Console;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.NullServer;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.mysql.MySqlAudit;
import io.tailrace.sql.mysql.MySqlConsole;
import io.tailrace.sql.mysql.MySqlDialect;
import io.tailrace.sql.mysql.MySqlNullServer;
import io.tailrace.sql.postgres.PostgresAudit;
import io.tailrace.sql.postgres.PostgresConsole;
import io.tailrace.sql.postgres.PostgresDialect;
import io.tailrace.sql.postgres.PostgresNullServer;
import java.sql.SQLException;
import java.util.Properties;

/**
 * The databases that Tailrace speaks to, and the way to all that is particular to one. No switch
 * over them has a default, so the compiler lists what a new one must supply.
 */
public enum Dialects {
  MYSQL,
  POSTGRES;

  public static Dialects of(String url) {
    return switch (JdbcUrl.parse(url).driver()) {
      case MYSQL -> MYSQL;
      case POSTGRESQL -> POSTGRES;
    };
  }

  /** The driver properties that the dialect relies on. */
  public Properties tuning() {
    return switch (this) {
      case MYSQL -> MySqlDialect.tuning();
      case POSTGRES -> PostgresDialect.tuning();
    };
  }

  /** The URL of a {@link NullServer}, which the real driver reaches without a network. */
  public String nullUrl() {
    return switch (this) {
      case MYSQL -> MySqlNullServer.URL;
      case POSTGRES -> PostgresNullServer.URL;
    };
  }

  Audit audit(Sql sql) {
    return switch (this) {
      case MYSQL -> new MySqlAudit(sql);
      case POSTGRES -> new PostgresAudit(sql);
    };
  }

  public Console console() {
    return switch (this) {
      case MYSQL -> new MySqlConsole();
      case POSTGRES -> new PostgresConsole();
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
