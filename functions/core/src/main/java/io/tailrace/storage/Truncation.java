package io.tailrace.storage;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Precedence;

/**
 * The moment at which one source's rows left a table: a truncate, or in a keyless table the start
 * of a snapshot, whose rows would otherwise all be there twice.
 *
 * @param source the place of the source among the table's
 */
public record Truncation(int source, Position position) {
  /** Whether it removes a row or change of that source and position. */
  public boolean covers(int rowSource, Position row) {
    if (rowSource != source) {
      return false;
    } else if (!position.isSnapshot()) {
      return Precedence.supersedes(position, row);
    }
    // Without its first row, a snapshot's own rows cannot be told from an earlier one's there.
    boolean mayBeOwn = !isFirstRow() && mayBeOneSnapshot(position, row);
    return !mayBeOwn && Precedence.compare(row, position) < 0;
  }

  /** Whether it removes more than an earlier truncation of the same source. */
  public boolean goesBeyond(Truncation stored) {
    if (mayBeOneSnapshot(position, stored.position)) {
      return isFirstRow()
          && (!stored.isFirstRow() || Precedence.supersedes(position, stored.position));
    }
    return Precedence.supersedes(position, stored.position);
  }

  public boolean isFirstRow() {
    return position.phase() == Phase.FIRST_ROW;
  }

  /** Whether both are rows of snapshots that the log does not tell apart. */
  public static boolean mayBeOneSnapshot(Position one, Position other) {
    Log log = one.log();
    Log otherLog = other.log();
    return one.isSnapshot()
        && other.isSnapshot()
        && Precedence.compareLogs(log, otherLog) == 0
        && (log == null || otherLog == null || Precedence.sameLog(log, otherLog));
  }

  /** The start of whichever snapshot followed the one that ended with this row. */
  public static Truncation after(int source, Position end) {
    return new Truncation(
        source,
        new Position(
            end.log(),
            end.time(),
            end.stream(),
            end.offset() + 1,
            next(end.emitted()),
            next(end.carried()),
            Phase.FIRST_ROW,
            0,
            null));
  }

  private static long next(long nanos) {
    return nanos == Position.UNKNOWN ? nanos : nanos + 1;
  }

  void write(BinaryCodec.Out out) {
    out.number(source).position(position);
  }

  static Truncation read(BinaryCodec.In in) {
    return new Truncation(in.count(), in.position());
  }
}
