package io.tailrace.source.verify;

import io.tailrace.model.ValueText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One spelling for the values that change streams write in several ways. */
final class Spellings {
  private static final long SECONDS_PER_DAY = 86_400;

  /** Debezium turns an interval into microseconds with months of 365.25 / 12 days. */
  private static final long SECONDS_PER_MONTH = 2_629_800;

  private static final long[] UNIT_SECONDS = {
    12 * SECONDS_PER_MONTH, SECONDS_PER_MONTH, SECONDS_PER_DAY, 3600, 60, 1
  };
  private static final Pattern ISO =
      Pattern.compile(
          "P(?:#Y)?(?:#M)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?".replace("#", "(-?\\d+(?:\\.\\d+)?)"));
  private static final Pattern POSTGRES =
      Pattern.compile(
          "(?:# years? ?)?(?:# mons? ?)?(?:# days? ?)?(?:#:(\\d\\d):(\\d\\d(?:\\.\\d+)?))?"
              .replace("#", "([+-]?\\d+)"));
  private static final int HOURS = 4;

  private Spellings() {}

  /** An interval's length in seconds. */
  static String interval(String text) {
    boolean iso = text.startsWith("P");
    Matcher parts = (iso ? ISO : POSTGRES).matcher(text);
    if (!parts.matches()) {
      return text;
    }
    // In PostgreSQL's spelling, the sign before the hours is that of the whole clock.
    boolean negativeClock = !iso && String.valueOf(parts.group(HOURS)).startsWith("-");
    BigDecimal seconds = BigDecimal.ZERO;
    for (int group = 1; group <= UNIT_SECONDS.length; group++) {
      if (parts.group(group) != null) {
        long unit = UNIT_SECONDS[group - 1] * (negativeClock && group > HOURS ? -1 : 1);
        seconds =
            seconds.add(new BigDecimal(parts.group(group)).multiply(BigDecimal.valueOf(unit)));
      }
    }
    return ValueText.canonical(seconds);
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
