package io.tailrace.sql;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.Catalog;
import io.tailrace.engine.DeadLetterStore;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Destination;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.IndexBuilder;
import io.tailrace.engine.RepairStore;
import io.tailrace.engine.SchemaEditor;
import io.tailrace.engine.Transaction;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.sql.connect.Connector;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A MySQL or PostgreSQL database, reached through one connection that is kept between uses. */
public final class JdbcDestination implements Destination {
  private final Connector connector;
  private final StrategySelector strategies = new StrategySelector();
  private final MarkerExpiry expiry = new MarkerExpiry();
  private final SecondConnection second;
  private volatile Deadline deadline = Deadline.NONE;
  private @Nullable Session session;
  private @Nullable CompletableFuture<Session> opening;

  public JdbcDestination(Connector connector) {
    this(connector, SecondConnection.Limits.USUAL);
  }

  JdbcDestination(Connector connector, SecondConnection.Limits limits) {
    this.connector = connector;
    second = new SecondConnection(connector, () -> deadline, limits);
  }

  @Override
  public void connectAhead(Deadline until) {
    if (session == null && opening == null) {
      deadline = until;
      opening = Threads.supply("connect", this::open);
    }
  }

  @Override
  public void begin(Deadline until) {
    deadline = until;
    Session open = connect();
    open.dialect().run(() -> open.limitWaits(until));
  }

  private Session connect() {
    CompletableFuture<Session> ahead = opening;
    opening = null;
    if (ahead != null) {
      session = Threads.await(ahead);
    }
    if (session != null && !session.isUsable()) {
      close();
    }
    if (session == null) {
      session = open();
    }
    return session;
  }

  private Session open() {
    try {
      return new Session(connector, () -> deadline);
    } catch (SQLException e) {
      boolean permanent =
          e instanceof SQLNonTransientConnectionException
              || String.valueOf(e.getSQLState()).matches("28.*|3D000|42000");
      throw new DestinationException(
          permanent ? Fault.PERMANENT : Fault.UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  /** Its failure would be out of date by the next delivery, and bad input must not wait for it. */
  private void dropOpening() {
    if (opening != null) {
      var unused = opening.thenAccept(Session::close);
      opening = null;
    }
  }

  private Session session() {
    return Objects.requireNonNull(session, "The unit of work has not begun");
  }

  @Override
  public void end() {
    session().dialect().run(session()::commit);
  }

  @Override
  public void abandon() {
    dropOpening();
    // The first connection may be waiting for its locks.
    second.abandon();
    try {
      if (session != null) {
        session.rollback();
      }
    } catch (SQLException connectionIsGone) {
      close();
    }
  }

  @Override
  public Catalog catalog() {
    return session().catalog();
  }

  @Override
  public DeadLetterStore deadLetters() {
    return session().catalog().rejected();
  }

  @Override
  public RepairStore repairStore() {
    return new JdbcRepairStore(session());
  }

  @Override
  public void install() {
    Session open = session();
    if (!open.dialect().call(open.catalog()::isCurrent)) {
      open.dialect().run(() -> open.withDdlLock(open.catalog()::install));
    }
  }

  @Override
  public List<String> evolve(Supplier<SchemaPlan> plan) {
    Session open = session();
    return open.dialect().call(() -> open.withDdlLock(() -> open.evolve(plan.get())));
  }

  @Override
  public <T> Optional<T> exclusively(Function<SchemaEditor, T> work) {
    if (deadline.remaining().isNegative()) {
      throw new DestinationException(
          Fault.PERMANENT, "a table is still following its source's DDL");
    }
    Session open = session();
    return Optional.of(
        open.dialect().call(() -> open.withDdlLock(() -> work.apply(new JdbcSchemaEditor(open)))));
  }

  @Override
  public Transaction transaction() {
    return new JdbcTransaction(session(), second, strategies);
  }

  @Override
  public boolean favoursPipelining() {
    return session != null && strategies.favoursPipelining();
  }

  @Override
  public void expireMarkers(Duration retention) {
    session().dialect().run(() -> expiry.runIfDue(session().catalog(), retention));
  }

  @Override
  public IndexBuilder indexBuilder() {
    return new JdbcIndexBuilder(connector);
  }

  @Override
  public void close() {
    dropOpening();
    second.close();
    if (session != null) {
      session.close();
      session = null;
    }
  }
}
