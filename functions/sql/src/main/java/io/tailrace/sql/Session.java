package io.tailrace.sql;

import io.tailrace.engine.Deadline;
import io.tailrace.sql.catalog.JdbcCatalog;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;

/** One open connection to the destination, with everything that is tied to it. */
final class Session {
  private static final Duration LONGEST_LOCK_WAIT = Duration.ofSeconds(20);

  /** A frozen function's connection can be dropped without a word, and would then hang. */
  private static final Duration IDLE_BEFORE_CHECK = Duration.ofSeconds(20);

  private static final int CHECK_SECONDS = 2;

  private final Connection connection;
  private final Sql sql;
  private final Dialect dialect;
  private final JdbcCatalog catalog;
  private long lockWaitSeconds;
  private long lastUsedMillis = System.currentTimeMillis();

  private Session(Connection connection, Sql sql, Dialect dialect) {
    this.connection = connection;
    this.sql = sql;
    this.dialect = dialect;
    catalog = new JdbcCatalog(sql, dialect);
  }

  static Session open(Connector connector, Supplier<Deadline> deadline) throws SQLException {
    Dialects database = Dialects.of(connector.url());
    Connection connection = connector.open(database.tuning());
    try {
      Sql sql = new Sql(connection, () -> deadline.get().remaining().toMillis());
      Dialect dialect = database.start(sql);
      // Each read must see what others have committed, and lock no gaps between rows.
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      sql.commit();
      return new Session(connection, sql, dialect);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  boolean isUsable() throws SQLException {
    long idle = System.currentTimeMillis() - lastUsedMillis;
    return idle < IDLE_BEFORE_CHECK.toMillis()
        || sql.isInTransaction()
        || connection.isValid(CHECK_SECONDS);
  }

  /** Has the server end any lock wait before the deadline, which it can do more cleanly than we. */
  void limitWaits(Deadline deadline) throws SQLException {
    long seconds =
        Math.max(1, Math.min(LONGEST_LOCK_WAIT.toSeconds(), deadline.remaining().toSeconds() / 2));
    if (seconds != lockWaitSeconds && !sql.isInTransaction()) {
      dialect.limitLockWaits(Duration.ofSeconds(seconds));
      commit();
      lockWaitSeconds = seconds;
    }
  }

  /** Runs and commits work while no other Tailrace connection changes tables. */
  <T> T withDdlLock(Sql.Call<T> work) throws SQLException {
    dialect.ddl().lock();
    try {
      T result = work.run();
      commit();
      dialect.ddl().unlock();
      return result;

    } catch (SQLException | RuntimeException e) {
      try {
        rollback();
        dialect.ddl().unlock();
      } catch (SQLException connectionIsGone) {
        e.addSuppressed(connectionIsGone);
      }
      throw e;
    }
  }

  void commit() throws SQLException {
    statements().flush();
    sql.commit();
    lastUsedMillis = System.currentTimeMillis();
  }

  void rollback() throws SQLException {
    statements().clear();
    sql.rollback();
  }

  void close() {
    try {
      connection.close();
    } catch (SQLException alreadyGone) {
      // The server rolls back and unlocks on its own.
    }
  }

  Sql sql() {
    return sql;
  }

  Dialect dialect() {
    return dialect;
  }

  Statements statements() {
    return dialect.statements();
  }

  JdbcCatalog catalog() {
    return catalog;
  }
}
