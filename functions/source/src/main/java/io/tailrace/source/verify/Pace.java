package io.tailrace.source.verify;

import io.tailrace.engine.Deadline;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Holds the reading of a source to so many rows a second, and ends it at a deadline. */
final class Pace {

  /** The deadline has passed. */
  static final class OutOfTime extends RuntimeException {
    OutOfTime() {
      super(null, null, false, false);
    }
  }

  private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

  private final long nanosPerRow;
  private final Deadline deadline;
  private long due = System.nanoTime();

  Pace(long rowsPerSecond, Deadline deadline) {
    nanosPerRow = TimeUnit.SECONDS.toNanos(1) / rowsPerSecond;
    this.deadline = deadline;
  }

  static Pace unlimited() {
    return new Pace(Long.MAX_VALUE, Deadline.NONE);
  }

  /** Counts without waiting, since the stream may be locked out meanwhile. */
  void countRow() {
    due += nanosPerRow;
  }

  /** Waits until the rows so far are within the rate. Idle time earns a second's rows at most. */
  void await() {
    if (nanosPerRow == 0) {
      return;
    }
    long now = System.nanoTime();
    due = Math.max(due, now - TimeUnit.SECONDS.toNanos(1));
    if (deadline.remaining().toNanos() < Math.max(0, due - now)) {
      throw new OutOfTime();
    } else if (due - now > SHORTEST_PAUSE) {
      LockSupport.parkNanos(due - now);
    }
  }
}
