package io.tailrace.model;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Dates and times as SQL databases spell them. Digits are handled directly, because a {@code
 * DateTimeFormatter} costs more than the rest of a row.
 */
final class TimeText {
  private static final String BEFORE_CHRIST = " BC";
  private static final Pattern YEAR_FIRST =
      Pattern.compile(
          "\\+?(\\d{4,9})[-/.](\\d\\d?)[-/.](\\d\\d?)"
              + "(?:[ Tt](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9})0*)?)?"
              + " ?((?!BC)[A-Za-z][\\w/+:-]*|[+-][\\d:]+)?)?( BC)?");
  private static final Pattern CLOCK =
      Pattern.compile("(-)?(\\d{1,12}):([0-5]\\d)(?::([0-5]\\d)(?:\\.(\\d{1,9}))?)?");

  private TimeText() {}

  static String of(LocalDate date) {
    if (!ValueText.isFinite(date)) {
      return infinity(date.getYear());
    }
    return era(appendDate(new StringBuilder(13), date), date);
  }

  static String of(LocalDateTime time) {
    return of(time, "");
  }

  static String of(Instant time) {
    return ValueText.isFinite(time)
        ? of(
            LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC),
            "+00")
        : infinity(time.getEpochSecond());
  }

  static String of(Duration time) {
    Duration length = time.abs();
    StringBuilder text = new StringBuilder(time.isNegative() ? "-" : "");
    return appendClock(text, length.getSeconds(), length.getNano()).toString();
  }

  private static String of(LocalDateTime time, String zone) {
    LocalDate date = time.toLocalDate();
    if (!ValueText.isFinite(date)) {
      return of(date);
    }
    StringBuilder text = appendDate(new StringBuilder(32), date).append(' ');
    appendClock(text, time.toLocalTime().toSecondOfDay(), time.get(ChronoField.NANO_OF_SECOND));
    return era(text.append(zone), date);
  }

  private static String infinity(long sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }

  private static String era(StringBuilder text, LocalDate date) {
    return (date.getYear() < 1 ? text.append(BEFORE_CHRIST) : text).toString();
  }

  private static StringBuilder appendDate(StringBuilder text, LocalDate date) {
    int year = date.getYear();
    pad(text, year < 1 ? 1 - year : year, 1000).append('-');
    pad(text, date.getMonthValue(), 10).append('-');
    return pad(text, date.getDayOfMonth(), 10);
  }

  private static StringBuilder appendClock(StringBuilder text, long seconds, int nanos) {
    pad(text, seconds / 3600, 10).append(':');
    pad(text, seconds / 60 % 60, 10).append(':');
    pad(text, seconds % 60, 10);
    if (nanos != 0) {
      pad(text.append('.'), nanos, 100_000_000);
      while (text.charAt(text.length() - 1) == '0') {
        text.setLength(text.length() - 1);
      }
    }
    return text;
  }

  private static StringBuilder pad(StringBuilder text, long number, int firstPlace) {
    for (int place = firstPlace; place > 1 && number < place; place /= 10) {
      text.append('0');
    }
    return text.append(number);
  }

  static Duration parseClock(String text) {
    Matcher parts = CLOCK.matcher(text);
    if (!parts.matches()) {
      throw new InvalidValue("it is not a time such as 08:30:00");
    }
    long seconds =
        Long.parseLong(parts.group(2)) * 3600 + number(parts, 3) * 60L + number(parts, 4);
    Duration length = Duration.ofSeconds(seconds, nanos(parts, 5));
    return parts.group(1) == null ? length : length.negated();
  }

  /** Reads a date or timestamp, and moves one that has an offset to UTC. */
  static LocalDateTime parse(String text) {
    // Our sessions are in UTC, so PostgreSQL gives each instant this offset.
    int length = text.length() - (text.length() > 21 && text.endsWith("+00") ? 3 : 0);
    if (length >= 10 && length <= 29 && text.charAt(4) == '-' && text.charAt(7) == '-') {
      int year = digits(text, 0, 4);
      int month = digits(text, 5, 7);
      int day = digits(text, 8, 10);
      long nanoOfDay = length == 10 ? 0 : plainClock(text, length);
      if ((year | month | day | nanoOfDay) >= 0) {
        return LocalDate.of(year, month, day).atTime(LocalTime.ofNanoOfDay(nanoOfDay));
      }
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "infinity" -> LocalDateTime.MAX;
      case "-infinity" -> LocalDateTime.MIN;
      default -> parseAnySpelling(text);
    };
  }

  /** The time of day in {@code yyyy-MM-dd HH:mm:ss[.fraction]}, or -1 for any other spelling. */
  private static long plainClock(String text, int length) {
    if (length < 19
        || (text.charAt(10) != ' ' && text.charAt(10) != 'T')
        || text.charAt(13) != ':'
        || text.charAt(16) != ':'
        || (length > 19 && text.charAt(19) != '.')) {
      return -1;
    }
    int hour = digits(text, 11, 13);
    int minute = digits(text, 14, 16);
    int second = digits(text, 17, 19);
    int nanos = digits(text, 20, length);
    if ((hour | minute | second | nanos) < 0) {
      return -1;
    }
    for (int place = Math.max(length, 20); place < 29; place++) {
      nanos *= 10;
    }
    return LocalTime.of(hour, minute, second, nanos).toNanoOfDay();
  }

  private static int digits(String text, int from, int to) {
    int number = 0;
    for (int i = from; i < to; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = number * 10 + digit;
    }
    return number;
  }

  private static LocalDateTime parseAnySpelling(String text) {
    Matcher parts = YEAR_FIRST.matcher(text);
    if (!parts.matches()) {
      throw new InvalidValue(
          "it is not a date that starts with its year, such as 2024-02-29 or 2024-02-29 08:30:00"
              + " (the order of day and month is never guessed)");
    }
    int year = parts.group(9) == null ? number(parts, 1) : 1 - number(parts, 1);
    LocalDateTime time =
        LocalDate.of(year, number(parts, 2), number(parts, 3))
            .atTime(number(parts, 4), number(parts, 5), number(parts, 6), nanos(parts, 7));
    String zone = parts.group(8);
    return zone == null ? time : time.minusSeconds(offset(zone, time).getTotalSeconds());
  }

  /** Abbreviations are not read, since CST and IST each name several zones. */
  private static ZoneOffset offset(String zone, LocalDateTime time) {
    if (zone.charAt(0) == '+' || zone.charAt(0) == '-') {
      boolean oneDigit = zone.indexOf(':') == 2;
      return ZoneOffset.of(oneDigit ? zone.charAt(0) + "0" + zone.substring(1) : zone);
    }
    String name = zone.toUpperCase(Locale.ROOT);
    if (name.equals("Z") || name.equals("UTC") || name.equals("GMT")) {
      return ZoneOffset.UTC;
    }
    String region = Regions.BY_UPPER_CASE.get(name);
    if (region == null) {
      throw new InvalidValue(
          "its time zone is neither an offset such as +02:00 nor a region such as Europe/Paris");
    }
    List<ZoneOffset> offsets = ZoneId.of(region).getRules().getValidOffsets(time);
    if (offsets.size() != 1) {
      throw new InvalidValue("its time zone skips or repeats that hour, so it needs an offset");
    }
    return offsets.get(0);
  }

  /** Loaded on first use. Oracle writes regions in upper case. */
  private static final class Regions {
    static final Map<String, String> BY_UPPER_CASE =
        ZoneId.getAvailableZoneIds().stream()
            .filter(id -> id.contains("/"))
            .collect(Collectors.toMap(id -> id.toUpperCase(Locale.ROOT), id -> id));
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static int nanos(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt((digits + "00000000").substring(0, 9));
  }
}
