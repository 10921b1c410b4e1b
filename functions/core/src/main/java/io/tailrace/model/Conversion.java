package io.tailrace.model;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import io.tailrace.model.ColumnType.Kind;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** Carries a value from one type to another exactly, or not at all. */
public final class Conversion {
  private static final Pattern LEADING_ZERO = Pattern.compile("[+-]?0\\d");
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private Conversion() {}

  /**
   * Converts to the kind of another type, without holding the value to that type's size.
   *
   * @throws InvalidValue if the value has no exact form there
   */
  public static Object convert(Object value, ColumnType from, ColumnType to) {
    if (from.kind() == to.kind() && to.kind() != Kind.ARRAY) {
      return value;
    } else if (to.kind() == Kind.JSON
        && (from.kind() == Kind.TEXT || from.kind() == Kind.UNTYPED)) {
      return checkedJson((String) value);
    } else if (from.kind() == Kind.UNTYPED) {
      return ValueParser.parse((String) value, to);
    }
    return switch (to.kind()) {
      case UNKNOWN, TEXT, UNTYPED, ZONED_TIME, INTERVAL -> ValueText.of(value, from);
      case JSON -> ValueText.json(value, from);
      case BYTES, GEOMETRY ->
          value instanceof byte[]
              ? value
              : ValueText.of(value, from).getBytes(StandardCharsets.UTF_8);
      case INT16, INT32, INT64 -> value instanceof Long ? value : toNumber(value, to);
      case DECIMAL, FLOAT32, FLOAT64 -> toNumber(value, to);
      case BOOLEAN, BITS -> ValueParser.parse(ValueText.canonical(value), to);
      case DATE -> value instanceof Long days ? toDate(days) : viaText(value, to);
      case UUID, TIME, DATETIME, INSTANT -> viaText(value, to);
      case ARRAY ->
          value instanceof List<?> items
              ? toArray(items, from.items(), to.items())
              : viaText(value, to);
    };
  }

  /** Whether a value of the type's kind is within its size. */
  public static boolean fits(Object value, ColumnType type) {
    int size = type.precision();
    return switch (type.kind()) {
      case UNKNOWN -> false;
      case INT16 -> (Long) value == ((Long) value).shortValue();
      case INT32 -> (Long) value == ((Long) value).intValue();
      case DECIMAL -> size == 0 || fitsDecimal(value, type);
      case TEXT, UNTYPED -> size == 0 || fitsText((String) value, size);
      case BYTES -> size == 0 || ((byte[]) value).length <= size;
      case BITS -> size == 0 || ((String) value).length() == size;
      case TIME -> fitsFraction(((Duration) value).toNanosPart(), size);
      case DATETIME ->
          fitsFraction(((LocalDateTime) value).get(NANO_OF_SECOND), size)
              || !ValueText.isFinite(value);
      case INSTANT ->
          fitsFraction(((Instant) value).get(NANO_OF_SECOND), size) || !ValueText.isFinite(value);
      case ARRAY -> ((List<?>) value).stream().allMatch(i -> i == null || fits(i, type.items()));
      case BOOLEAN, INT64, FLOAT32, FLOAT64, UUID, JSON, GEOMETRY, DATE, ZONED_TIME, INTERVAL ->
          true;
    };
  }

  private static String checkedJson(String text) {
    try (JsonParser parser = Json.MAPPER.createParser(text)) {
      if (parser.nextToken() != null && parser.skipChildren().nextToken() == null) {
        return text;
      }
    } catch (JacksonException e) {
      // Its message would quote the value.
    }
    throw new InvalidValue("it is not valid JSON");
  }

  private static boolean fitsText(String text, int characters) {
    return text.length() <= characters || text.codePointCount(0, text.length()) <= characters;
  }

  private static boolean fitsDecimal(Object value, ColumnType type) {
    if (!(value instanceof BigDecimal number)) {
      return ((Double) value).isNaN();
    }
    return number.signum() == 0
        || (number.precision() - number.scale() <= type.precision() - type.scale()
            && (number.scale() <= type.scale()
                || number.stripTrailingZeros().scale() <= type.scale()));
  }

  private static boolean fitsFraction(int nanos, int digits) {
    int step = 1;
    for (int place = Math.min(digits, ColumnType.MICROSECOND_DIGITS); place < 9; place++) {
      step *= 10;
    }
    return nanos % step == 0;
  }

  private static Object toNumber(Object value, ColumnType to) {
    if (value instanceof String text && LEADING_ZERO.matcher(text).lookingAt()) {
      throw new InvalidValue("a number would lose its leading zeros");
    } else if (value instanceof byte[]) {
      throw new InvalidValue("it is binary, not a number");
    }
    String digits = value instanceof Boolean ? ValueText.canonical(value) : ValueText.of(value);
    Object number = ValueParser.parse(digits, to);
    boolean mayRound = to.kind() == Kind.FLOAT32 || to.kind() == Kind.FLOAT64;
    if (mayRound
        && !ValueText.canonical(number)
            .equals(ValueText.canonical(ValueParser.parse(digits, ColumnType.DECIMAL)))) {
      throw new InvalidValue("a %s would round it".formatted(to));
    }
    return number;
  }

  /** Records without a schema carry a date as its days since 1970. */
  private static LocalDate toDate(long days) {
    if (days < FIRST_DAY || days > LAST_DAY) {
      throw new InvalidValue(
          "it is a number, and not a count of days since 1970. `epoch_unit` states another unit");
    }
    return LocalDate.ofEpochDay(days);
  }

  private static Object viaText(Object value, ColumnType to) {
    return ValueParser.parse(ValueText.of(value), to);
  }

  private static List<@Nullable Object> toArray(List<?> items, ColumnType from, ColumnType to) {
    List<@Nullable Object> converted = new ArrayList<>(items.size());
    items.forEach(item -> converted.add(item == null ? null : convert(item, from, to)));
    return converted;
  }
}
