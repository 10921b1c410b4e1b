package io.tailrace.json;

import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Set;

/** The dates and times that Debezium sends in parts, under time.precision.mode=structured. */
public final class StructuredTime {
  private static final Set<String> PARTS =
      Set.of(
          ("year month day hour minute second years months days hours minutes seconds nanos"
                  + " picoseconds offsetSeconds zoneId specialValue precision")
              .split(" "));

  private StructuredTime() {}

  /** The type that an object's own fields show, for one that came without a schema. */
  public static ColumnType typeOf(Fields parts) {
    boolean zoned = parts.has("offsetSeconds");
    if (parts.has("seconds")) {
      return ColumnType.INTERVAL;
    } else if (parts.has("year") || parts.value("specialValue") != null) {
      return zoned ? ColumnType.INSTANT : parts.has("hour") ? ColumnType.DATETIME : ColumnType.DATE;
    }
    return zoned ? ColumnType.ZONED_TIME : ColumnType.TIME;
  }

  /**
   * Reads the parts as a value of a date or time type.
   *
   * @throws InvalidValue if they make no such value, as MySQL's zero dates do not
   */
  public static Object read(Fields parts, ColumnType type) {
    if (!parts.hasOnly(PARTS)) {
      throw new InvalidValue("it is an object, and not the parts of a " + type);
    }
    try {
      return switch (parts.text("specialValue")) {
        case "POSITIVE_INFINITY" -> ValueParser.parse("infinity", type);
        case "NEGATIVE_INFINITY" -> ValueParser.parse("-infinity", type);
        default -> finite(parts, type);
      };
    } catch (ArithmeticException | DateTimeException e) {
      throw new InvalidValue("it is not a valid " + type);
    }
  }

  private static Object finite(Fields parts, ColumnType type) {
    return switch (type.kind()) {
      case DATE -> date(parts);
      case TIME -> clock(parts);
      case DATETIME -> timestamp(parts);
      case INSTANT -> timestamp(parts).toInstant(offset(parts));
      case ZONED_TIME -> ValueText.of(clock(parts)) + offset(parts).getId();
      default -> interval(parts);
    };
  }

  private static LocalDate date(Fields parts) {
    return LocalDate.of(required(parts, "year"), required(parts, "month"), required(parts, "day"));
  }

  private static LocalDateTime timestamp(Fields parts) {
    return date(parts).atStartOfDay().plus(clock(parts));
  }

  private static Duration clock(Fields parts) {
    return Duration.ofHours(required(parts, "hour"))
        .plusMinutes(required(parts, "minute"))
        .plusSeconds(required(parts, "second"))
        .plusNanos(nanos(parts));
  }

  private static ZoneOffset offset(Fields parts) {
    return ZoneOffset.ofTotalSeconds(required(parts, "offsetSeconds"));
  }

  /** Months and days have no fixed length, so they stay apart from the clock's part. */
  private static String interval(Fields parts) {
    Duration clock =
        Duration.ofHours(optional(parts, "hours"))
            .plusMinutes(optional(parts, "minutes"))
            .plusSeconds(optional(parts, "seconds"))
            .plusNanos(nanos(parts));
    StringBuilder text = new StringBuilder();
    for (String unit : new String[] {"years", "months", "days"}) {
      long count = optional(parts, unit);
      if (count != 0) {
        text.append(count).append(' ').append(unit).append(' ');
      }
    }
    return text + ValueText.of(clock);
  }

  private static long nanos(Fields parts) {
    long picoseconds = optional(parts, "picoseconds");
    if (picoseconds % 1000 != 0) {
      throw new InvalidValue("it is finer than nanoseconds");
    }
    return picoseconds == 0 ? optional(parts, "nanos") : picoseconds / 1000;
  }

  private static long optional(Fields parts, String name) {
    Object part = parts.value(name);
    return part == null ? 0 : (Long) ValueParser.parse(JsonValues.text(part), ColumnType.INT64);
  }

  private static int required(Fields parts, String name) {
    if (parts.value(name) == null) {
      throw new InvalidValue("it has no " + name);
    }
    return Math.toIntExact(optional(parts, name));
  }
}
