package io.tailrace.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval as PostgreSQL holds it. Its three parts have no fixed length in each other. */
public record Interval(long months, long days, Duration clock) {
  private static final Pattern ISO =
      Pattern.compile(
          "P(?=.)(?:#Y)?(?:#M)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:(-?\\d{1,15}(?:\\.\\d{1,9})?)S)?)?"
              .replace("#", "(-?\\d{1,10})"));
  private static final Pattern WORDS =
      Pattern.compile(
          "(?=.)(?:# years? ?)?(?:# mon(?:th)?s? ?)?(?:# days? ?)?".replace("#", "([+-]?\\d{1,10})")
              + "(?:\\+?(-?\\d{1,12}:[0-5]\\d:[0-5]\\d(?:\\.\\d{1,9})?))?");
  private static final int MONTHS_PER_YEAR = 12;

  /** Reads ISO 8601's spelling, as Debezium writes it, and PostgreSQL's own. */
  public static Optional<Interval> parse(String text) {
    boolean iso = text.startsWith("P");
    Matcher parts = (iso ? ISO : WORDS).matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String last = parts.group(parts.groupCount());
    Duration clock = last == null ? Duration.ZERO : iso ? seconds(last) : TimeText.parseClock(last);
    return Optional.of(
        new Interval(
            count(parts, 1) * MONTHS_PER_YEAR + count(parts, 2),
            count(parts, 3),
            iso ? clock.plusHours(count(parts, 4)).plusMinutes(count(parts, 5)) : clock));
  }

  /** The text in PostgreSQL's spelling, or as it is if it cannot be read. */
  public static String respelled(String text) {
    return parse(text).map(Interval::toString).orElse(text);
  }

  private static long count(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Long.parseLong(digits);
  }

  private static Duration seconds(String text) {
    BigDecimal seconds = new BigDecimal(text);
    return Duration.ofSeconds(
        seconds.longValue(), seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
  }

  /** As PostgreSQL prints it, with a plus on a part that follows a negative one. */
  @Override
  public String toString() {
    long[] counts = {months / MONTHS_PER_YEAR, months % MONTHS_PER_YEAR, days};
    String[] units = {" year", " mon", " day"};
    StringJoiner text = new StringJoiner(" ");
    String plus = "";
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] != 0) {
        text.add((counts[i] > 0 ? plus : "") + counts[i] + units[i] + (counts[i] == 1 ? "" : "s"));
        plus = counts[i] < 0 ? "+" : "";
      }
    }
    if (!clock.isZero() || text.length() == 0) {
      text.add((clock.isNegative() ? "" : plus) + TimeText.of(clock));
    }
    return text.toString();
  }
}
