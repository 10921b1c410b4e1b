package io.tailrace.model;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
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
 * @param carried Kafka's timestamp or the file's, in epoch nanoseconds, or {@link #UNKNOWN}
 * @param run the {@link #id} of the connector run that sent it, or 0. It is never stored with a
 *     row.
 * @param former where format 1 placed this change, if it knew less. It finds the changes that were
 *     taken before an upgrade, and is never stored.
 */
public record Position(
    @Nullable Log log,
    long time,
    int stream,
    long offset,
    long emitted,
    long carried,
    Phase phase,
    int run,
    @Nullable Position former) {
  public static final long UNKNOWN = 0;

  /** Before every change. */
  public static final Position NONE = new Position(null, UNKNOWN, 0, 0, UNKNOWN, 0);

  /** Whether a change was streamed or read by a snapshot, and where in its table's snapshot. */
  public enum Phase {
    STREAMED,
    FIRST_ROW,
    SNAPSHOT,
    LAST_ROW,
    /** Read in chunks that are woven into the stream. */
    INCREMENTAL
  }

  /** How far a place in a log can be trusted, and whether it names one change. */
  public enum Grade {
    /** Names one change, as all of SQL Server's fields together do. */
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
    ABSOLUTE,
    /**
     * Several statements can share it, and each counts its rows anew, as in a compressed MySQL
     * transaction. So the row proves no order.
     */
    RECOUNTED
  }

  /** A change's place inside its transaction, such as SQL Server's change LSN and serial number. */
  public record Step(long high, long low, long serial) {}

  /**
   * A place in a log, ordered by major, minor, step and row, none of them negative.
   *
   * @param name the {@link #id} of the log. Places in different logs cannot be compared.
   * @param server the server that wrote the change, or 0. Different servers have different logs.
   */
  public record Log(
      int name, long server, long major, long minor, @Nullable Step step, long row, Grade grade) {
    public Log(int name, long server, long major, long minor, long row, Grade grade) {
      this(name, server, major, minor, null, row, grade);
    }

    /** The log of trigger capture, which numbers its changes as they are made. */
    public static final int CAPTURE_TRIGGERS = id("capture triggers");

    public static final int POSTGRESQL = id("postgresql");

    public static final int WAL2JSON = id("wal2json");

    /** The rows of capture's first copy, whose time is from before capture began. */
    public static final int CAPTURE_COPY = id("capture copy");

    /** Whether all that lies before a committed change's place is committed too. */
    public boolean isInCommitOrder() {
      return name != CAPTURE_TRIGGERS && grade != Grade.LOOSE;
    }

    /** Whether several streamed changes can stand at this place, with no row to tell them by. */
    public boolean isShared() {
      return grade == Grade.SHARED || grade == Grade.LOOSE;
    }

    public boolean isSnapshot() {
      return grade == Grade.SNAPSHOT || grade == Grade.SNAPSHOT_START;
    }
  }

  /** Set-aside captured rows hold their position as JSON, which in format 1 has no phase. */
  public Position {
    phase = Objects.requireNonNullElse(phase, phase(log));
  }

  /**
   * A position with one time of sending, as format 1 stores it. Where the log or the source's time
   * is missing, that time may well be Kafka's or a file's, so it stands for both.
   */
  public Position(@Nullable Log log, long time, int stream, long offset, long sent, int run) {
    this(log, time, stream, offset, sent, carried(log, time, sent), phase(log), run, null);
  }

  private static long carried(@Nullable Log log, long time, long sent) {
    return log == null || time == UNKNOWN ? sent : UNKNOWN;
  }

  private static Phase phase(@Nullable Log log) {
    if (log == null || !log.isSnapshot()) {
      return Phase.STREAMED;
    }
    return log.grade() == Grade.SNAPSHOT_START ? Phase.FIRST_ROW : Phase.SNAPSHOT;
  }

  /** Whether format 1's fields hold all of it. */
  public boolean fitsFormat1() {
    return carried == carried(log, time, emitted) && phase == phase(log);
  }

  /** This record at a place in the log. */
  public Position at(@Nullable Log place) {
    return new Position(place, time, stream, offset, emitted, carried, phase, run, null);
  }

  /** This record at a place in the log, where format 1 gave it a coarser one or none. */
  public Position at(Log place, @Nullable Log formerPlace) {
    return new Position(place, time, stream, offset, emitted, carried, phase, run, at(formerPlace));
  }

  /** A stable number for a name, never 0. Stored positions hold it, so it must not change. */
  public static int id(String name) {
    int hash = name.hashCode();
    return hash == 0 ? 1 : hash;
  }

  /** Whether it is a row of a consistent snapshot, initial or blocking. */
  public boolean isSnapshot() {
    return isRead() && phase != Phase.INCREMENTAL;
  }

  /** Whether it is a row of any kind of snapshot. */
  public boolean isRead() {
    return phase != Phase.STREAMED;
  }

  /** The source's time. Some snapshots state it in the wrong zone, but none follows its sending. */
  public long clock() {
    return isRead() && emitted != UNKNOWN ? Math.min(time, emitted / 1000) : time;
  }

  /** The best time of sending there is. It names a record, and is not for comparing two. */
  public long sent() {
    return emitted != UNKNOWN ? emitted : carried;
  }

  /** When the change was made, failing that when it was sent, failing that null. */
  public @Nullable Instant moment() {
    long micros = time != UNKNOWN ? time : sent() / 1000;
    return micros == UNKNOWN ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Whether the time of sending is finer than milliseconds, so that no two records share it. */
  public boolean hasPreciseEmission() {
    return emitted % 1_000_000 != 0;
  }
}
