package io.tailrace.sql;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.sql.catalog.JdbcCatalog;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.SocketWatch;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** One open connection to the destination, with everything that is tied to it. */
final class Session {
  private static final Duration LONGEST_LOCK_WAIT = Duration.ofSeconds(20);

  /** A frozen function's connection can be dropped without a word, and would then hang. */
  private static final Duration IDLE_BEFORE_CHECK = Duration.ofSeconds(20);

  private static final int CHECK_SECONDS = 2;

  /** After this the server takes a connection for lost, and gives up its locks. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  private static final Duration LONGEST_REPAIR_PAUSE = Duration.ofMinutes(5);
  private static final Duration LONGEST_GOODBYE = Duration.ofMillis(300);

  private final Connection connection;
  private final Sql sql;
  private final Dialect dialect;
  private final JdbcCatalog catalog;
  private final SocketWatch watch;
  private final Rebuilds rebuilds;
  private long lockWaitSeconds;
  private long lastUsedMillis = System.currentTimeMillis();

  Session(Connector connector, Supplier<Deadline> deadline) throws SQLException {
    Dialects database = Dialects.of(connector.url());
    watch = new SocketWatch(deadline);
    connection = watch.watching(() -> connector.open(database.tuning()));
    sql = new Sql(connection, () -> deadline.get().remaining().toMillis());
    try {
      dialect = database.start(sql);
      // Each read must see what others have committed, and lock no gaps between rows.
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      sql.commit();
    } catch (SQLException | RuntimeException e) {
      close();
      throw e;
    }
    catalog = new JdbcCatalog(sql, dialect);
    rebuilds = new Rebuilds(this, connector, deadline);
  }

  boolean isUsable() {
    long idle = System.currentTimeMillis() - lastUsedMillis;
    try {
      return idle < IDLE_BEFORE_CHECK.toMillis()
          || sql.isInTransaction()
          || connection.isValid(CHECK_SECONDS);
    } catch (SQLException unanswered) {
      return false;
    }
  }

  /** Has the server end any lock wait before the deadline, which it can do more cleanly than we. */
  void limitWaits(Deadline deadline) throws SQLException {
    long seconds =
        Math.max(1, Math.min(LONGEST_LOCK_WAIT.toSeconds(), deadline.remaining().toSeconds() / 2));
    if (seconds != lockWaitSeconds && !sql.isInTransaction()) {
      dialect.limitWaits(Duration.ofSeconds(seconds), LONGEST_SILENCE);
      commit();
      lockWaitSeconds = seconds;
    }
  }

  /** Lets this unit of work hold its locks while it waits for a source. */
  void allowLongPauses() throws SQLException {
    dialect.limitWaits(Duration.ofSeconds(Math.max(1, lockWaitSeconds)), LONGEST_REPAIR_PAUSE);
    lockWaitSeconds = 0;
  }

  /**
   * Runs and commits work while no other Tailrace connection changes tables. Its statements give
   * way to readers: one that cannot have its table at once fails as {@link Fault#BUSY}. An unknown
   * error is a refusal if it comes again after the database has taken another write.
   */
  <T> T withDdlLock(Sql.Call<T> work) throws SQLException {
    try {
      return tryWithDdlLock(work);
    } catch (SQLException e) {
      if (dialect.classify(e) != Fault.UNKNOWN || !catalog.isCurrent()) {
        throw e;
      }
    }
    statements().rewriteAnyRow("tailrace_checkpoints", "value");
    statements().flush();
    rollback();
    try {
      return tryWithDdlLock(work);
    } catch (SQLException e) {
      if (dialect.classify(e) != Fault.UNKNOWN) {
        throw e;
      }
      throw new DestinationException(Fault.REFUSED, dialect.explain(e));
    }
  }

  private <T> T tryWithDdlLock(Sql.Call<T> work) throws SQLException {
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

  /** Carries out a plan, and returns its statements. The caller holds the DDL lock. */
  List<String> evolve(SchemaPlan plan) throws SQLException {
    return catalog.evolve(rebuilds.quick(plan));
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
    watch.endWithin(LONGEST_GOODBYE);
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
