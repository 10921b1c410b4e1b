package io.tailrace.storage;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Precedence;
import org.jspecify.annotations.Nullable;

/**
 * A bound on every position that a table has taken. A change beyond it is newer than whatever is
 * stored, so nothing need be read. It only chooses that path: it never discards a change.
 */
public final class HighWatermark {
  private boolean empty = true;
  private @Nullable Log log;
  private long time;
  private long sent;

  // Among the changes at the furthest place in the log: their stream, unless there were several.
  private int stream;
  private long offset;

  // Bounds on the changes that this log's order does not cover: those with no place in it, and
  // those from before it was reset.
  private long asideTime;
  private long asideSent;

  public boolean isEmpty() {
    return empty;
  }

  public boolean hasLog() {
    return log != null;
  }

  @Nullable Log log() {
    return log;
  }

  public long time() {
    return time;
  }

  public boolean isBefore(Position position) {
    if (empty) {
      return true;
    }
    Log place = position.log();
    boolean timeIsPast = position.clock() >= time;
    if (place == null || log == null) {
      return place == null && log == null && timeIsPast && followsInStream(position);
    } else if (!isOrdered(place) || !isPastAside(position)) {
      return false;
    }
    int order = Precedence.compareLogs(place, log);
    if (position.clock() == time && (position.isRead() || log.isSnapshot())) {
      timeIsPast = position.sent() >= sent;
    }
    return order > 0
        ? timeIsPast || place.grade() == Grade.ABSOLUTE
        : order == 0 && timeIsPast && followsInStream(position);
  }

  /** Whether nothing was taken at this place in the log, so that the change is no repeat. */
  public boolean isBeforePlace(Position position) {
    return empty || (Precedence.compareLogs(position.log(), log) > 0 && isBefore(position));
  }

  /**
   * Whether nothing was taken from after a statement, whose own clock counts only whole seconds.
   */
  public boolean isBeforeDdl(Position position) {
    return isBefore(position)
        || (asideTime == 0 && Precedence.compareLogs(position.log(), log) > 0);
  }

  private boolean isOrdered(Log place) {
    return place.grade() != Grade.LOOSE && (log == null || Precedence.sameLog(place, log));
  }

  private boolean followsInStream(Position position) {
    return stream != 0 && position.stream() == stream && position.offset() > offset;
  }

  private boolean isPastAside(Position position) {
    // The bound may be on either clock, so both must be past it.
    long earliest =
        position.carried() == Position.UNKNOWN
            ? position.sent()
            : Math.min(position.sent(), position.carried());
    boolean bySending = earliest != Position.UNKNOWN && asideSent > 1;
    return asideTime == 0
        || (bySending
            ? earliest > asideSent && position.clock() >= asideTime - 1
            : position.clock() > asideTime);
  }

  public void advance(Position position) {
    Log place = position.log();
    if (place == null || place.grade() == Grade.LOOSE) {
      setAside(position.clock(), position.sent());
      if (log == null) {
        tie(position);
        stream = place == null ? stream : 0;
      }
    } else {
      int order = log == null ? 1 : isOrdered(place) ? Precedence.compareLogs(place, log) : -1;
      boolean neverReset = place.grade() == Grade.ABSOLUTE && isOrdered(place);
      if (order < 0 && !neverReset && position.clock() > time) {
        setAside(time + Precedence.SKEW_MICROS, sent + 1000 * Precedence.SKEW_MICROS);
        order = 1;
      } else if (!isOrdered(place)) {
        setAside(position.clock(), position.sent());
      }
      if (order > 0) {
        log = place;
        stream = position.stream();
        offset = position.offset();
      } else if (order == 0) {
        tie(position);
      }
    }
    time = Math.max(time, position.clock());
    sent = Math.max(sent, position.sent());
    empty = false;
  }

  private void tie(Position position) {
    stream = empty || stream == position.stream() ? position.stream() : 0;
    offset = Math.max(offset, position.offset());
  }

  private void setAside(long upToTime, long upToSent) {
    asideTime = Math.max(Math.max(asideTime, upToTime), 1);
    asideSent = Math.max(asideSent, upToSent);
  }

  public void write(BinaryCodec.Out out) {
    out.flag(empty).log(log).number(time).number(sent).id(stream).number(offset);
    out.number(asideTime).number(asideSent);
  }

  public static HighWatermark read(BinaryCodec.In in) {
    HighWatermark mark = new HighWatermark();
    mark.empty = in.flag();
    mark.log = in.log();
    mark.time = in.number();
    mark.sent = in.number();
    mark.stream = in.count();
    mark.offset = in.number();
    mark.asideTime = in.number();
    mark.asideSent = in.number();
    return mark;
  }

  /** The furthest place, for people to read. */
  @Override
  public String toString() {
    if (log == null) {
      return empty ? "" : "offset " + offset;
    }
    return "%d:%d:%d%s"
        .formatted(log.major(), log.minor(), log.row(), log.isSnapshot() ? " (snapshot)" : "");
  }
}
