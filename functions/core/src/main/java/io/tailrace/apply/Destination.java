package io.tailrace.apply;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.dialect.Dialect.Fault;
import io.tailrace.jdbc.Connector;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a session open, and tries work again when the database is at fault. */
final class Destination implements AutoCloseable {
  private static final Duration LONGEST_CONTENTION = Duration.ofMinutes(2);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** A failed try, described without row values. */
  private static final class Failure extends RuntimeException {
    private final Fault fault;
    private final boolean permanent;

    Failure(Fault fault, boolean permanent, String description) {
      super(description, null, false, false);
      this.fault = fault;
      this.permanent = permanent;
    }
  }

  private final Connector connector;
  private final Runnable afterFailure;
  private final RetryPolicy<Object> whileContended =
      RetryPolicy.builder()
          .handleIf(error -> isPassing(error, Fault.CONTENTION))
          .withBackoff(Duration.ofMillis(5), LONGEST_PAUSE.dividedBy(4))
          .withJitter(0.5)
          .withMaxAttempts(30)
          .withMaxDuration(LONGEST_CONTENTION)
          .build();
  private final RetryPolicy<Object> whileUnavailable =
      RetryPolicy.builder()
          .handleIf(error -> isPassing(error, Fault.UNAVAILABLE))
          .withBackoff(Duration.ofMillis(25), LONGEST_PAUSE, 4)
          .withMaxAttempts(5)
          .build();
  private volatile Deadline deadline = Deadline.NONE;
  private @Nullable Session session;

  /** The callback forgets whatever was learned from the database, which may no longer hold. */
  Destination(Connector connector, Runnable afterFailure) {
    this.connector = connector;
    this.afterFailure = afterFailure;
  }

  /**
   * Runs work, which must be safe to repeat, and commits it.
   *
   * @throws DeliveryFailed when the tries or the time are used up
   */
  <T> T run(Deadline until, Session.Work<T> work) {
    deadline = until;
    try {
      return Failsafe.with(whileUnavailable, whileContended).get(() -> attempt(work));
    } catch (Failure failure) {
      throw new DeliveryFailed(
          (deadline.remaining().isNegative()
                  ? "Time ran out while waiting for the destination: "
                  : "The destination failed: ")
              + failure.getMessage()
              + ". Nothing was set aside for this, and the same input can safely be delivered again.");
    }
  }

  /**
   * Tries work once on an open session, and leaves its transaction open. If it fails, it is undone
   * and nothing is returned: whatever went wrong shows again when the work is run in earnest.
   */
  <T> Optional<T> begin(Deadline until, Session.Work<T> work) {
    deadline = until;
    Session current = session;
    try {
      if (current == null || !current.isUsable()) {
        return Optional.empty();
      }
      current.limitWaits(deadline);
      return Optional.of(work.run(current));
    } catch (SQLException e) {
      abandon();
      return Optional.empty();
    }
  }

  /** Undoes what was begun and will not be committed. */
  void abandon() {
    if (session != null && !rolledBack(session)) {
      close();
    }
  }

  void perform(Deadline until, Session.Action action) {
    run(
        until,
        current -> {
          action.run(current);
          return current;
        });
  }

  private boolean isPassing(Throwable error, Fault fault) {
    return error instanceof Failure failure
        && failure.fault == fault
        && !failure.permanent
        && deadline.remaining().compareTo(LONGEST_PAUSE) > 0;
  }

  private <T> T attempt(Session.Work<T> work) {
    if (deadline.remaining().isNegative()) {
      throw new Failure(Fault.UNAVAILABLE, true, "the work had not begun");
    }
    Session current = connect();
    boolean healthy = false;
    try {
      current.limitWaits(deadline);
      T result = work.run(current);
      current.commit();
      healthy = true;
      return result;
    } catch (SQLException e) {
      Fault fault = e instanceof Conflict ? Fault.CONTENTION : current.dialect().classify(e);
      healthy = fault == Fault.CONTENTION && rolledBack(current);
      afterFailure.run();
      throw new Failure(fault, false, current.dialect().explain(e).replaceFirst("\\.$", ""));
    } finally {
      // A read-only server is often a former primary, and only a new connection finds the new one.
      if (!healthy) {
        close();
      }
    }
  }

  private static boolean rolledBack(Session session) {
    try {
      session.rollback();
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private Session connect() {
    try {
      if (session != null && !session.isUsable()) {
        close();
      }
      if (session == null) {
        session = Session.open(connector, () -> deadline);
      }
      return session;
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      boolean permanent =
          e instanceof SQLNonTransientConnectionException || state.matches("28.*|3D000|42000");
      throw new Failure(
          Fault.UNAVAILABLE, permanent, String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
    }
  }

  @Override
  public void close() {
    if (session != null) {
      session.close();
      session = null;
    }
    afterFailure.run();
  }
}
