package io.tailrace.model;

import java.time.Duration;

/**
 * When and how a source table first showed. Tables that one load finds stood side by side, so
 * neither is the other under a new name.
 *
 * @param time when its record was sent, or else read, in epoch milliseconds
 * @param load the {@link Position#id} of the snapshot's place in the log, which is stored
 */
public record FirstSight(long time, int load) {
  private static final int NO_LOAD = 0;
  private static final int UNPLACED_LOAD = Position.id("unplaced");

  /** Nothing tells one load without a place from the next, so this much time does. */
  private static final Duration LONGEST_UNPLACED_LOAD = Duration.ofDays(1);

  public static FirstSight of(Position position) {
    long sent = position.sent();
    return new FirstSight(
        sent == Position.UNKNOWN ? System.currentTimeMillis() : sent / 1_000_000, load(position));
  }

  /** For a table that is read from the source now, and not as part of a load. */
  public static FirstSight now() {
    return new FirstSight(System.currentTimeMillis(), NO_LOAD);
  }

  private static int load(Position position) {
    Position.Log log = position.log();
    if (log != null && position.isSnapshot()) {
      return Position.id(log.name() + " " + log.major() + " " + log.minor());
    }
    return log == null || position.isRead() ? UNPLACED_LOAD : NO_LOAD;
  }

  /** Whether this is part of a load that began before the other table showed. */
  public boolean isInLoadWith(FirstSight other) {
    long since = time - other.time;
    boolean sameLoad =
        load == other.load && (load != UNPLACED_LOAD || since < LONGEST_UNPLACED_LOAD.toMillis());
    return load != NO_LOAD && (sameLoad || since < 0);
  }
}
