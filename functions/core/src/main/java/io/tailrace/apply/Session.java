package io.tailrace.apply;

import io.tailrace.catalog.Catalog;
import io.tailrace.dialect.Dialect;
import io.tailrace.dialect.Dialects;
import io.tailrace.dialect.Sql;
import io.tailrace.dialect.Statements;
import io.tailrace.jdbc.Connector;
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

  /** Work that needs the database. */
  interface Work<T> {
    T run(Session session) throws SQLException;
  }

  /** Work without a result. */
  interface Action {
    void run(Session session) throws SQLException;
  }

  private final Connection connection;
  private final Sql sql;
  private final Dialect dialect;
  private final Catalog catalog;
  private long lockWaitSeconds;
  private long lastUsedMillis = System.currentTimeMillis();

  private Session(Connection connection, Sql sql, Dialect dialect) {
    this.connection = connection;
    this.sql = sql;
    this.dialect = dialect;
    catalog = new Catalog(sql, dialect);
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
  void withDdlLock(Action action) throws SQLException {
    dialect.ddl().lock();
    try {
      action.run(this);
      commit();
      dialect.ddl().unlock();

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

  Catalog catalog() {
    return catalog;
  }
}
