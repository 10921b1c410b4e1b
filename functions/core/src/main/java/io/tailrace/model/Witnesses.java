package io.tailrace.model;

import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;

/**
 * What each part of two positions says about their order, for {@link Precedence} to weigh: 1 if the
 * arriving change is the later one, -1 if it is the earlier one, and 0 if that part cannot tell.
 */
record Witnesses(Position arriving, Position stored, int log) {
  Witnesses(Position arriving, Position stored) {
    this(arriving, stored, Precedence.compareLogs(arriving.log(), stored.log()));
  }

  int clock() {
    return Long.signum(clockGap());
  }

  int connector() {
    return Long.signum(gap(arriving.emitted(), stored.emitted()));
  }

  /** By the connector's clock, or where one of them lacks that, by Kafka's or the files'. */
  int sending() {
    return Long.signum(sendingGap());
  }

  boolean sameStream() {
    return arriving.stream() != 0 && arriving.stream() == stored.stream();
  }

  int offset() {
    return sameStream() ? Long.compare(arriving.offset(), stored.offset()) : 0;
  }

  int row() {
    return Precedence.compareRows(arriving.log(), stored.log());
  }

  /** In favour of the streamed change, given that the other is a snapshot's row. */
  int streamed() {
    return arriving.isRead() || (!stored.isRead() && looksRead(arriving)) ? -1 : 1;
  }

  /** Whether one is a snapshot's row and the other a streamed change. */
  boolean oneIsRead() {
    return (arriving.isRead() || stored.isRead())
        ? arriving.isRead() != stored.isRead()
        : looksRead(arriving) != looksRead(stored);
  }

  /** Format 1 did not note a snapshot that has no log, but a clock set ahead gives it away. */
  private static boolean looksRead(Position position) {
    return position.log() == null && position.fitsFormat1() && isAhead(position);
  }

  private static boolean isAhead(Position position) {
    return farApart(gap(position.time(), position.emitted() / 1000)) > 0;
  }

  boolean logIsAbsolute() {
    Log place = arriving.log();
    return place != null && place.grade() == Grade.ABSOLUTE;
  }

  /**
   * Where a snapshot's clock is silent or plainly wrong, the connector's speaks in its place. A
   * blocking snapshot borrows the place, and maybe the second, of the change sent before it.
   */
  boolean logIsOpposed() {
    int clock = clock();
    return clock == -log
        || (connector() == -log
            && oneIsRead()
            && (clock == 0 || isAhead(arriving.isRead() ? arriving : stored)));
  }

  boolean isFromFormerTopic() {
    return clock() < 0 && farClock() < 0 && (log == 0 || stored.isSnapshot());
  }

  boolean isFromRecreatedTopic() {
    boolean muchLater = farClock() > 0 && (clock() >= 0 || log > 0 || oneIsRead());
    boolean bothLater = clock() > 0 && (oneIsRead() ? sending() > 0 : sending() >= 0);
    return muchLater || (bothLater && (log == 0 || arriving.isSnapshot()));
  }

  boolean carrierAgreesWithClock() {
    return sending() != 0 && sending() != -clock();
  }

  /** Trigger capture reads the database itself, so that all its times are from one clock. */
  boolean bothWereSent() {
    return arriving.sent() != Position.UNKNOWN && stored.sent() != Position.UNKNOWN;
  }

  /** A time of sending that merely repeats the source's clock is no second witness. */
  boolean wasSentEarlier() {
    boolean ownClock = arriving.hasPreciseEmission() || sendingGap() / 1000 != clockGap();
    return farClock() < 0 || (sending() < 0 && (log < 0 || ownClock));
  }

  /** Speaks only of a gap that skew cannot explain. */
  private int farClock() {
    return farApart(sendingGap() != 0 || oneIsRead() ? sendingGap() / 1000 : clockGap());
  }

  private long clockGap() {
    return gap(arriving.clock(), stored.clock());
  }

  private long sendingGap() {
    return arriving.emitted() != Position.UNKNOWN && stored.emitted() != Position.UNKNOWN
        ? arriving.emitted() - stored.emitted()
        : gap(arriving.carried(), stored.carried());
  }

  private static long gap(long one, long other) {
    return one == Position.UNKNOWN || other == Position.UNKNOWN ? 0 : one - other;
  }

  private static int farApart(long micros) {
    return Math.abs(micros) > Precedence.SKEW_MICROS ? Long.signum(micros) : 0;
  }
}
