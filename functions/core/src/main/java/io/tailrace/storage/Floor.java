package io.tailrace.storage;

import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Precedence;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one source that a repair's read already shows. They are stale when they come, and
 * so cannot bring back an old row, type or key. Times are the source's, in epoch microseconds.
 *
 * @param log where the source's own log stood, if that could be read
 * @param logSince when that log began. An earlier change is from some other log.
 * @param time when the log stood there
 * @param applied the furthest place that the table had taken, which the source had thus committed
 * @param appliedTime the time of the newest change that the table had taken
 * @param byClock whether the time alone decides for a change that neither place can judge
 */
public record Floor(
    @Nullable Log log,
    long logSince,
    long time,
    @Nullable Log applied,
    long appliedTime,
    boolean byClock) {

  public Floor withApplied(HighWatermark watermark) {
    return new Floor(log, logSince, time, watermark.log(), watermark.time(), byClock);
  }

  public Floor withoutLog() {
    return new Floor(null, logSince, time, applied, appliedTime, byClock);
  }

  public Floor alsoByClock() {
    return new Floor(log, logSince, time, applied, appliedTime, true);
  }

  public boolean covers(Change change) {
    Position position = change.position();
    if (change instanceof Change.Tombstone) {
      // It has no place, and only repeats a delete that has one.
      return (log != null || applied != null)
          && position.sent() != Position.UNKNOWN
          && position.sent() / 1000 < time;
    }
    return covers(position);
  }

  /** A log may be reset, so a place in it counts only where the change's time agrees. */
  public boolean covers(Position position) {
    long clock = position.clock();
    Log place = position.log();
    if (clock == Position.UNKNOWN) {
      return false;
    } else if (place != null && wasApplied(place, clock)) {
      return true;
    } else if (place != null
        && log != null
        && clock >= logSince
        && Precedence.sameLog(place, log)) {
      // PostgreSQL orders by the commit before, so the change's own place must be earlier too.
      return clock <= time
          && Precedence.compareLogs(place, log) < 0
          && (!log.isShared() || place.minor() < log.minor());
    }
    // A first copy shows the source as it was when it was read, which its time does not tell.
    boolean copied = place != null && place.name() == Log.CAPTURE_COPY;
    return byClock && (copied ? Math.max(clock, position.sent() / 1000) : clock) < time;
  }

  private boolean wasApplied(Log place, long clock) {
    return applied != null
        && clock <= appliedTime
        && place.isInCommitOrder()
        && Precedence.sameLog(place, applied)
        && Precedence.compareLogs(place, applied) <= 0;
  }

  void write(BinaryCodec.Out out) {
    out.log(log).number(logSince).number(time).log(applied).number(appliedTime).flag(byClock);
  }

  static Floor read(BinaryCodec.In in) {
    return new Floor(in.log(), in.number(), in.number(), in.log(), in.number(), in.flag());
  }
}
