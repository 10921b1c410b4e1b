package io.tailrace.decode.connect;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;

import io.tailrace.json.JsonValues;
import io.tailrace.json.StructuredTime;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The dates and times of Kafka Connect and Debezium. */
final class TimeTypes {
  // PostgreSQL's infinite dates overflow on the way, differently in snapshots and in the log.
  private static final Set<Long> LAST_DAYS = Set.of(-622191234L, -2147472692L);
  private static final Set<Long> FIRST_DAYS = Set.of(-625821272L, -2147472691L);

  // The JDBC driver's infinities, which Debezium may have divided by a thousand.
  private static final long LAST_MOMENT = 9223372036825200000L;
  private static final long FIRST_MOMENT = -9223372036832400000L;

  private static final Duration TURN = Duration.ofNanos(1L << 62).multipliedBy(4);
  private static final LocalDate LAST_DATE = LocalDate.of(9999, 12, 31);
  private static final LocalDateTime FIRST_TIME = LocalDateTime.of(1, 1, 1, 0, 0);
  private static final Pattern STRUCTURED =
      Pattern.compile(
          "io\\.debezium\\.time\\.Structured(Date|(?:Zoned)?Time(?:stamp)?|Duration)"
              + "(?:[A-Z_].*)?");

  static final String NANO_TIMESTAMP = "io.debezium.time.NanoTimestamp";

  private TimeTypes() {}

  static @Nullable ConnectType named(String name) {
    return switch (name) {
      case "io.debezium.time.Date",
          "io.debezium.time.IsoDate",
          "org.apache.kafka.connect.data.Date" ->
          counted(ColumnType.DATE, TimeTypes::date);
      case "io.debezium.time.Time",
          "io.debezium.time.IsoTime",
          "org.apache.kafka.connect.data.Time" ->
          counted(ColumnType.TIME, Duration::ofMillis);
      case "io.debezium.time.MicroTime" -> counted(ColumnType.TIME, n -> Duration.of(n, MICROS));
      case "io.debezium.time.NanoTime" -> counted(ColumnType.TIME, Duration::ofNanos);
      case "io.debezium.time.Timestamp",
          "io.debezium.time.IsoTimestamp",
          "org.apache.kafka.connect.data.Timestamp" ->
          timestamp(MILLIS);
      case "io.debezium.time.MicroTimestamp" -> timestamp(MICROS);
      case NANO_TIMESTAMP -> timestamp(NANOS);
      case "io.debezium.time.ZonedTimestamp" ->
          new ConnectType(ColumnType.INSTANT, json -> instant(JsonValues.text(json)));
      case "io.debezium.time.ZonedTime" -> ConnectType.spelled(ColumnType.ZONED_TIME);
      case "io.debezium.time.Interval" -> ConnectType.spelled(ColumnType.INTERVAL);
      case "io.debezium.time.MicroDuration" -> interval(MICROS);
      case "io.debezium.time.NanoDuration" -> interval(NANOS);
      case AvroNames.PREFIX + "timestamp-millis" -> sinceEpoch(ColumnType.INSTANT, MILLIS);
      case AvroNames.PREFIX + "timestamp-micros" -> sinceEpoch(ColumnType.INSTANT, MICROS);
      case AvroNames.PREFIX + "timestamp-nanos" -> sinceEpoch(ColumnType.INSTANT, NANOS);
      case AvroNames.PREFIX + "local-timestamp-millis" -> sinceEpoch(ColumnType.DATETIME, MILLIS);
      case AvroNames.PREFIX + "local-timestamp-micros" -> sinceEpoch(ColumnType.DATETIME, MICROS);
      case AvroNames.PREFIX + "local-timestamp-nanos" -> sinceEpoch(ColumnType.DATETIME, NANOS);
      default -> structured(name);
    };
  }

  /** Debezium may add the precision and the column's name to these types' names. */
  private static @Nullable ConnectType structured(String name) {
    Matcher match = STRUCTURED.matcher(name);
    if (!match.matches()) {
      return null;
    }
    ColumnType type =
        switch (match.group(1)) {
          case "Date" -> ColumnType.DATE;
          case "Time" -> ColumnType.TIME;
          case "Timestamp" -> ColumnType.DATETIME;
          case "ZonedTime" -> ColumnType.ZONED_TIME;
          case "ZonedTimestamp" -> ColumnType.INSTANT;
          default -> ColumnType.INTERVAL;
        };
    return new ConnectType(type, json -> StructuredTime.read(ConnectTypes.struct(json), type));
  }

  /**
   * Undoes the overflow of a NanoTimestamp outside 1677 to 2262. SQL Server counts in steps of 100
   * ns, and each turn of 2^64 shifts the last two digits by 16, so they tell the number of turns.
   * From other sources any digits can be true, and only the usual marks for "never" are restored.
   */
  static LocalDateTime unwrapped(LocalDateTime time, boolean fromSqlServer) {
    if (time.get(NANO_OF_SECOND) % 100 == 0 || !ValueText.isFinite(time)) {
      return time;
    }
    for (int turns = -3; turns <= 14; turns++) {
      LocalDateTime meant = time.plus(TURN.multipliedBy(turns));
      boolean proven =
          fromSqlServer
              ? meant.get(NANO_OF_SECOND) % 100 == 0
              : meant.toLocalDate().equals(LAST_DATE) ? isRound(meant) : meant.equals(FIRST_TIME);
      if (proven) {
        return meant;
      }
    }
    return time;
  }

  private static boolean isRound(LocalDateTime time) {
    int nanos = time.get(NANO_OF_SECOND);
    return nanos == 0 || String.valueOf(nanos).matches("(?=.{9})9+0*");
  }

  /** A count of units since 1970 or midnight, which headers and the ISO mode write as text. */
  private static ConnectType counted(ColumnType type, LongFunction<Object> fromCount) {
    return new ConnectType(
        type,
        json ->
            json instanceof String text
                ? ValueParser.parse(withoutZulu(text), type)
                : fromCount.apply(ConnectType.whole(json)));
  }

  private static ConnectType timestamp(ChronoUnit unit) {
    return counted(
        ColumnType.DATETIME,
        count -> {
          if (count == LAST_MOMENT || (unit == MILLIS && count == LAST_MOMENT / 1000)) {
            return LocalDateTime.MAX;
          } else if (count == FIRST_MOMENT || (unit == MILLIS && count == FIRST_MOMENT / 1000)) {
            return LocalDateTime.MIN;
          }
          Instant time = Instant.EPOCH.plus(count, unit);
          return LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC);
        });
  }

  /** Unlike Debezium's timestamps, Avro's have no counts that stand for infinity. */
  private static ConnectType sinceEpoch(ColumnType type, ChronoUnit unit) {
    return counted(
        type,
        count -> {
          Instant time = Instant.EPOCH.plus(count, unit);
          return type.equals(ColumnType.INSTANT)
              ? time
              : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        });
  }

  private static ConnectType interval(ChronoUnit unit) {
    return new ConnectType(
        ColumnType.INTERVAL, json -> ValueText.of(Duration.of(ConnectType.whole(json), unit)));
  }

  private static LocalDate date(long days) {
    if (days < 0 && LAST_DAYS.contains(days)) {
      return LocalDate.MAX;
    }
    return days < 0 && FIRST_DAYS.contains(days) ? LocalDate.MIN : LocalDate.ofEpochDay(days);
  }

  private static Object instant(String text) {
    boolean beforeYearZero = text.startsWith("-") && !text.equalsIgnoreCase("-infinity");
    return beforeYearZero
        ? OffsetDateTime.parse(text).toInstant()
        : ValueParser.parse(withoutZulu(text), ColumnType.INSTANT);
  }

  private static String withoutZulu(String text) {
    return text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
  }
}
