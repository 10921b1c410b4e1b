package io.tailrace.model;

import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Step;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an arriving change is newer than a stored one. A change is called stale only on
 * proof: where the witnesses leave doubt, the arriving change wins. See docs/order.md.
 */
public final class Precedence {
  /** Clocks that differ by less than this prove nothing against another witness. */
  public static final long SKEW_MICROS = TimeUnit.MINUTES.toMicros(1);

  private static final int OLDER = -1;
  private static final int SAME = 0;
  private static final int NEWER = 1;

  /** The decision table: when a line applies, and its verdict. The first that applies decides. */
  @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
  enum Line {
    LOG_IS_NEVER_RESET(w -> w.log() != 0 && w.logIsAbsolute(), Witnesses::log),
    LOG_IS_UNOPPOSED(w -> w.log() != 0 && !w.logIsOpposed(), Witnesses::log),

    // From here on the log is silent, or may have been reset. First, one partition or file.
    FROM_FORMER_TOPIC(w -> w.offset() > 0 && w.isFromFormerTopic(), w -> OLDER),
    LATER_OFFSET(w -> w.offset() > 0, w -> NEWER),
    FROM_RECREATED_TOPIC(w -> w.sameStream() && w.isFromRecreatedTopic(), w -> NEWER),
    SAME_RECORD(
        w -> w.sameStream() && w.offset() == 0 && w.log() == 0 && w.clock() == 0, w -> SAME),
    EARLIER_OFFSET(Witnesses::sameStream, w -> OLDER),

    // A snapshot's row and a streamed change, where the source's clock alone proves nothing.
    SNAPSHOT_BY_CONNECTOR(w -> w.oneIsRead() && w.connector() != 0, Witnesses::connector),
    SNAPSHOT_BY_CARRIER(w -> w.oneIsRead() && w.carrierAgreesWithClock(), Witnesses::sending),
    SNAPSHOT_BY_LOG(w -> w.oneIsRead() && w.log() != 0, Witnesses::log),
    STREAM_FOLLOWS_SNAPSHOT(w -> w.oneIsRead() && w.bothWereSent(), Witnesses::streamed),

    // The log and the source's clock contradict each other.
    SENT_BEFORE_RESET(w -> w.log() != 0 && w.wasSentEarlier(), w -> OLDER),
    SENT_AFTER_RESET(w -> w.log() != 0, w -> NEWER),

    // The log is silent.
    BY_SOURCE_CLOCK(w -> w.clock() != 0, Witnesses::clock),
    BY_CONNECTOR(w -> w.connector() != 0, Witnesses::connector),
    BY_ROW(w -> w.row() != 0, Witnesses::row),
    BY_CARRIER(w -> w.sending() != 0, Witnesses::sending),
    NO_PROOF(w -> true, w -> NEWER);

    private final Predicate<Witnesses> applies;
    private final ToIntFunction<Witnesses> verdict;

    Line(Predicate<Witnesses> applies, ToIntFunction<Witnesses> verdict) {
      this.applies = applies;
      this.verdict = verdict;
    }
  }

  private static final List<Line> TABLE = List.of(Line.values());

  private Precedence() {}

  /** False for an older change, and for the stored change delivered again. */
  public static boolean supersedes(Position arriving, Position stored) {
    return compare(arriving, stored) > 0;
  }

  /** Negative when the arriving change is older, 0 when it is the same record, else positive. */
  public static int compare(Position arriving, Position stored) {
    Witnesses witnesses = new Witnesses(arriving, stored);
    return lineFor(witnesses).verdict.applyAsInt(witnesses);
  }

  static Line lineFor(Witnesses witnesses) {
    int line = 0;
    while (!TABLE.get(line).applies.test(witnesses)) {
      line++;
    }
    return TABLE.get(line);
  }

  /** The order of two places in a log, or 0 when they are equal or cannot be compared. */
  public static int compareLogs(@Nullable Log one, @Nullable Log other) {
    if (one == null || other == null) {
      return 0;
    }
    int order = compareBeforeRows(one, other);
    if (order != 0 || !areComparable(one, other)) {
      return order;
    }
    Step step = one.step();
    Step otherStep = other.step();
    if (step != null && otherStep != null && step.serial() != otherStep.serial()) {
      return Long.compare(step.serial(), otherStep.serial());
    }
    boolean recounted = one.grade() == Grade.RECOUNTED || other.grade() == Grade.RECOUNTED;
    return recounted ? 0 : Long.compare(one.row(), other.row());
  }

  private static int compareBeforeRows(Log one, Log other) {
    if (!areComparable(one, other)) {
      return 0;
    }
    int order = eitherIsLoose(one, other) ? 0 : Long.compare(one.major(), other.major());
    order = order != 0 ? order : Long.compare(one.minor(), other.minor());
    order = order != 0 ? order : Boolean.compare(other.isSnapshot(), one.isSnapshot());
    Step step = one.step();
    Step otherStep = other.step();
    if (order != 0 || step == null || otherStep == null) {
      return order;
    }
    order = Long.compare(step.high(), otherStep.high());
    return order != 0 ? order : Long.compare(step.low(), otherStep.low());
  }

  /** A transaction that was open during a snapshot lies before it in the log, yet is not in it. */
  private static boolean areComparable(Log one, Log other) {
    return sameLog(one, other)
        && !(eitherIsLoose(one, other) && (one.isSnapshot() || other.isSnapshot()));
  }

  private static boolean eitherIsLoose(Log one, Log other) {
    return one.grade() == Grade.LOOSE || other.grade() == Grade.LOOSE;
  }

  /** The order of two rows at one place, which is a hint where they may have been counted anew. */
  static int compareRows(@Nullable Log one, @Nullable Log other) {
    return one == null || other == null || !areComparable(one, other)
        ? 0
        : Long.compare(one.row(), other.row());
  }

  /**
   * Whether nothing tells two positions apart but their delivery, as with a key change's halves.
   * SQL Server gives those serial numbers of their own.
   */
  public static boolean sameMoment(Position one, Position other) {
    Log log = one.log();
    Log otherLog = other.log();
    return one.time() == other.time()
        && (log == null
            || otherLog == null
            || (compareBeforeRows(log, otherLog) == 0 && compareRows(log, otherLog) == 0));
  }

  /** Like {@link #sameMoment}, but without a log it takes the very same record. */
  public static boolean sameChange(Position one, Position other) {
    if (one.log() == null || other.log() == null) {
      return compare(one, other) == 0;
    }
    return sameMoment(one, other) && one.isSnapshot() == other.isSnapshot();
  }

  public static boolean sameLog(Log one, Log other) {
    return one.name() == other.name()
        && (one.server() == other.server() || one.server() == 0 || other.server() == 0);
  }
}
