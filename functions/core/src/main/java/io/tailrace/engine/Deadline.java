package io.tailrace.engine;

import java.time.Duration;

/** The moment by which a delivery must be committed or given up. */
public final class Deadline {
  public static final Deadline NONE = after(Duration.ofDays(36_500));

  private final long endNanos;

  private Deadline(long endNanos) {
    this.endNanos = endNanos;
  }

  public static Deadline after(Duration time) {
    return new Deadline(System.nanoTime() + time.toNanos());
  }

  /** Negative once the deadline has passed. */
  public Duration remaining() {
    return Duration.ofNanos(endNanos - System.nanoTime());
  }
}
