package io.tailrace.source.verify;

import io.tailrace.model.Interval;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.OffsetTime;
import java.time.ZoneOffset;

/** One spelling for the values that change streams write in several ways. */
final class Spellings {
  /** Debezium turns an interval into microseconds with months of 365.25 / 12 days. */
  private static final Duration MONTH = Duration.ofHours(8766).dividedBy(12);

  private Spellings() {}

  /** An interval's length. */
  static String interval(String text) {
    return Interval.parse(text)
        .map(
            interval ->
                interval
                    .clock()
                    .plusDays(interval.days())
                    .plus(MONTH.multipliedBy(interval.months()))
                    .toString())
        .orElse(text);
  }

  /** A time of day in UTC, which is all that Debezium keeps of one with an offset. */
  static String zonedTime(String text) {
    try {
      return OffsetTime.parse(text.replaceFirst("[+-]\\d\\d$", "$0:00"))
          .withOffsetSameInstant(ZoneOffset.UTC)
          .toString();
    } catch (DateTimeException e) {
      return text;
    }
  }
}
