package io.tailrace.model;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Where a change stands in its source's history. No one witness is enough: a failover resets the
 * log, clocks are skewed, and topics are recreated. {@link Precedence} weighs them together.
 *
 * @param log the place in the source's log, if the format carries one
 * @param time the source's time of the change in epoch microseconds, or {@link #UNKNOWN}
 * @param stream the {@link #id} of the Kafka partition or file that carried it, or 0
 * @param offset its offset or line in that stream
 * @param emitted when the connector sent it, in epoch nanoseconds, or {@link #UNKNOWN}
 * @param run the {@link #id} of the connector run that sent it, or 0. It is never stored with a
 *     row.
 */
public record Position(
    @Nullable Log log, long time, int stream, long offset, long emitted, int run) {
  public static final long UNKNOWN = 0;

  /** Before every change. */
  public static final Position NONE = new Position(null, UNKNOWN, 0, 0, UNKNOWN, 0);

  /** How far a place in a log can be trusted, and whether it names one change. */
  public enum Grade {
    /** Names one change, as in a MySQL binlog. */
    UNIQUE,
    /** Several changes can share it, as the rows of one PostgreSQL COPY do. */
    SHARED,
    /** Like SHARED, but the major part is unknown, so only the rest orders changes of one row. */
    LOOSE,
    /** A snapshot was read here. It precedes a change streamed from the same place. */
    SNAPSHOT,
    /** Like SNAPSHOT, for the first row that a snapshot reads of its table. */
    SNAPSHOT_START,
    /** Names one change and is never reset, so it outranks every clock. */
    ABSOLUTE
  }

  /**
   * A place in a log, ordered by major, minor and row, none of them negative.
   *
   * @param name the {@link #id} of the log. Places in different logs cannot be compared.
   * @param server the server that wrote the change, or 0. Different servers have different logs.
   */
  public record Log(int name, long server, long major, long minor, long row, Grade grade) {
    /** Whether several streamed changes can stand at this place. */
    public boolean isShared() {
      return grade == Grade.SHARED || grade == Grade.LOOSE;
    }

    public boolean isSnapshot() {
      return grade == Grade.SNAPSHOT || grade == Grade.SNAPSHOT_START;
    }
  }

  /** A stable number for a name, never 0. Stored positions hold it, so it must not change. */
  public static int id(String name) {
    int hash = name.hashCode();
    return hash == 0 ? 1 : hash;
  }

  public boolean isSnapshot() {
    return log != null && log.isSnapshot();
  }

  /** When the change was made, failing that when it was sent, failing that null. */
  public @Nullable Instant moment() {
    long micros = time != UNKNOWN ? time : emitted / 1000;
    return micros == UNKNOWN ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Whether the time of sending is finer than milliseconds, so that no two records share it. */
  public boolean hasPreciseEmission() {
    return emitted % 1_000_000 != 0;
  }
}
