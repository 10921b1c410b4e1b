package io.tailrace.sql;

import io.tailrace.engine.Deadline;
import io.tailrace.sql.connect.Connector;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection that is open only while the destination lags far behind the decoding. A database
 * gives each connection one thread, so a second one lets it use another core.
 */
final class SecondConnection {
  /**
   * When it is used. Results never depend on that.
   *
   * @param fewestRows how many new rows it must be given at once
   * @param worthIt whether a batch that had one connection would have gained by a second
   * @param firstPause for how many batches it is left alone after a failure. The pause doubles.
   * @param longestUse for one batch. A full pool makes it wait until the first connection is done,
   *     which would be never.
   */
  record Limits(int fewestRows, Predicate<Timing> worthIt, int firstPause, Duration longestUse) {
    static final Limits USUAL = new Limits(250, Timing::lagsFar, 10, Duration.ofSeconds(10));
  }

  /**
   * Where a batch's time went.
   *
   * @param filling from its first statement until it had all its changes
   * @param lag from then until its statements were done
   */
  record Timing(Duration filling, Duration lag, Duration commit, Duration roundTrip) {
    /** A second connection at best halves the lag, and adds a commit and two round trips. */
    boolean lagsFar() {
      return !filling.isZero()
          && lag.compareTo(filling) > 0
          && lag.dividedBy(2).compareTo(commit.plus(roundTrip.multipliedBy(2))) > 0;
    }
  }

  /** After so many batches, one goes without it, to show whether the lag is still there. */
  private static final int BATCHES_IN_RUN = 20;

  /** One slow statement or commit must not decide, so batches count for and against. */
  private static final int VOTES_NEEDED = 2;

  private static final int LONGEST_PAUSE = 10_000;

  /** It may wait for a lock of the first connection, which the server cannot see as a deadlock. */
  private static final Duration LONGEST_LOCK_WAIT = Duration.ofSeconds(1);

  private final Connector connector;
  private final Supplier<Deadline> deadline;
  private final Limits limits;
  private @Nullable Session session;
  private volatile Deadline endOfUse = Deadline.NONE;
  private long batch;
  private long wantedUntil;
  private long pausedUntil;
  private int pause;
  private int votes;

  SecondConnection(Connector connector, Supplier<Deadline> deadline, Limits limits) {
    this.connector = connector;
    this.deadline = deadline;
    this.limits = limits;
    pause = limits.firstPause();
  }

  boolean isWanted() {
    return batch < wantedUntil && batch >= pausedUntil;
  }

  boolean isWantedFor(int rows) {
    return rows >= limits.fewestRows() && isWanted();
  }

  /** The connection, if the server grants it. It may be a new one, so a try asks only once. */
  Optional<Session> open() {
    Duration left = deadline.get().remaining();
    endOfUse = Deadline.after(left.compareTo(limits.longestUse()) < 0 ? left : limits.longestUse());
    try {
      if (session == null || !session.isUsable()) {
        close();
        session = new Session(connector, () -> endOfUse);
        session.limitWaits(Deadline.after(LONGEST_LOCK_WAIT));
        session.statements().allowBulkLoader(true);
      }
    } catch (SQLException theFirstConnectionWillDo) {
      close();
      failed();
    }
    return Optional.ofNullable(session);
  }

  /** Counts a batch that both connections wrote. */
  void committedShared() {
    batch++;
    pause = limits.firstPause();
  }

  /** Learns from a batch that the first connection wrote alone. */
  void committedAlone(Timing timing) {
    batch++;
    votes =
        limits.worthIt().test(timing) ? Math.min(votes, VOTES_NEEDED) + 1 : Math.max(votes - 1, 0);
    wantedUntil = votes >= VOTES_NEEDED ? batch + BATCHES_IN_RUN : batch;
    if (votes == 0 || batch < pausedUntil) {
      close();
    }
  }

  /** Leaves this batch and the next ones to the first connection. */
  void failed() {
    pausedUntil = batch + 1 + pause;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
  }

  void abandon() {
    try {
      if (session != null) {
        session.rollback();
      }
    } catch (SQLException connectionIsGone) {
      close();
    }
  }

  void close() {
    if (session != null) {
      session.close();
      session = null;
    }
  }
}
