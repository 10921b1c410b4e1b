package io.tailrace.engine;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.IndexStatus.State;
import io.tailrace.rules.Rules;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the rules' indexes are looked after. That happens on another thread, after a
 * delivery has committed, so that no delivery waits for a build or fails with one.
 */
final class IndexKeeper {
  private static final Duration CHECK_EVERY = Duration.ofMinutes(5);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);

  /**
   * Lambda freezes the thread when the invocation returns. This is enough to hand the server a
   * statement, which it then finishes alone.
   */
  private static final Duration TIME_TO_START = Duration.ofSeconds(1);

  private static final Duration TIME_AT_CLOSE = Duration.ofSeconds(10);

  private final IndexBuilder builder;
  private final Rules rules;
  private final boolean wanted;

  // The wall clock, since the other may stand still while a function is frozen.
  private long dueAtMillis;
  private long retryMillis = FIRST_RETRY.toMillis();
  private boolean requested;
  private @Nullable Thread worker;

  IndexKeeper(IndexBuilder builder, Rules rules) {
    this.builder = builder;
    this.rules = rules;
    wanted = rules.tables().stream().anyMatch(rule -> !rule.indexes().isEmpty());
  }

  void afterDelivery(Report report, Deadline deadline) {
    if (wanted) {
      Duration spare = deadline.remaining().dividedBy(4);
      await(
          startIfDue(!report.schemaChanges().isEmpty()),
          spare.compareTo(TIME_TO_START) < 0 ? spare : TIME_TO_START);
    }
  }

  /** Gives a command's small tables the time to get their indexes before it exits. */
  void close() {
    await(currentWorker(), TIME_AT_CLOSE);
  }

  private synchronized @Nullable Thread currentWorker() {
    return worker;
  }

  /** Returns the thread only if it is new, so that a long build is waited for once at most. */
  private synchronized @Nullable Thread startIfDue(boolean tablesChanged) {
    requested |= tablesChanged || (worker == null && System.currentTimeMillis() >= dueAtMillis);
    if (!requested || worker != null) {
      return null;
    }
    worker = Threads.daemons("indexes").newThread(this::work);
    worker.start();
    return worker;
  }

  private void work() {
    while (takeRequest()) {
      schedule(buildAll());
    }
  }

  private synchronized boolean takeRequest() {
    boolean taken = requested;
    requested = false;
    if (!taken) {
      worker = null;
    }
    return taken;
  }

  /** Says whether nothing is left that a quick retry could mend. */
  private boolean buildAll() {
    try {
      return builder.build(rules).stream()
          .allMatch(index -> index.state() == State.READY || index.state() == State.WAITING);
    } catch (RuntimeException unreachable) {
      // Deliveries meet the same fault and report it.
      return false;
    }
  }

  private synchronized void schedule(boolean done) {
    long longest = CHECK_EVERY.toMillis();
    dueAtMillis = System.currentTimeMillis() + (done ? longest : retryMillis);
    retryMillis = done ? FIRST_RETRY.toMillis() : Math.min(longest, 2 * retryMillis);
  }

  private static void await(@Nullable Thread thread, Duration most) {
    try {
      if (thread != null && most.toMillis() > 0) {
        thread.join(most.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
