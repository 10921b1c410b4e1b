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

  /** A repair asks for its table's shape up to four times, and must have time left for rows. */
  private static final int SAMPLES_IN_RUN = 10;

  private final long nanosPerRow;
  private final long rowsInSample;
  private final Deadline deadline;
  private long due = System.nanoTime();

  Pace(long rowsPerSecond, Deadline deadline) {
    nanosPerRow = TimeUnit.SECONDS.toNanos(1) / rowsPerSecond;
    rowsInSample =
        nanosPerRow == 0
            ? Long.MAX_VALUE
            : Math.max(1, deadline.remaining().toNanos() / nanosPerRow / SAMPLES_IN_RUN);
    this.deadline = deadline;
  }

  static Pace unlimited() {
    return new Pace(Long.MAX_VALUE, Deadline.NONE);
  }

  /** The most rows for a read that the next run would have to begin again. */
  long rowsInSample() {
    return rowsInSample;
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
