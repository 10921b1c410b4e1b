package io.tailrace.model;

import io.tailrace.model.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.NumberInput;
import tools.jackson.databind.JsonNode;

/** Reads values from the text that databases and their export tools write. */
public final class ValueParser {
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  // So many decimal digits always survive a float and a double.
  private static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;

  private ValueParser() {}

  /**
   * Reads what a database holds. A value that its type cannot carry, such as a zero date, stays
   * text, which the database takes back.
   */
  public static Object parseStored(String text, ColumnType type) {
    try {
      return parse(text, type);
    } catch (InvalidValue e) {
      return text;
    }
  }

  /**
   * Reads text as a kind of value, without holding it to the type's size.
   *
   * @throws InvalidValue if the text is not such a value
   */
  public static Object parse(String text, ColumnType type) {
    try {
      return switch (type.kind()) {
        case UNKNOWN, TEXT, UNTYPED, JSON, ZONED_TIME, INTERVAL -> text;
        case BOOLEAN -> parseBoolean(text.strip());
        case INT16, INT32, INT64 -> parseInteger(text.strip());
        case DECIMAL -> parseDecimal(text.strip());
        case FLOAT32, FLOAT64 -> parseExactFloat(text.strip(), type);
        case UUID -> parseUuid(text.strip());
        case BITS -> parseBits(text.strip());
        case BYTES, GEOMETRY -> parseHex(text.strip());
        case DATE -> toDate(TimeText.parse(text.strip()));
        case TIME -> TimeText.parseClock(text.strip());
        case DATETIME -> TimeText.parse(text.strip());
        case INSTANT -> toInstant(TimeText.parse(text.strip()));
        case ARRAY -> parseArray(text.strip(), type.items());
      };
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | JacksonException e) {
      // The cause would carry the value into logs.
      throw new InvalidValue("it is not a valid " + type);
    }
  }

  /** Refuses numbers such as 1e999999999, whose digits would fill the memory when written out. */
  public static BigDecimal bounded(BigDecimal number) {
    if (Math.abs((long) number.scale()) + number.precision() > 2L * Json.MAX_NUMBER_DIGITS) {
      throw new InvalidValue("it has more than " + Json.MAX_NUMBER_DIGITS + " digits");
    }
    return number;
  }

  private static Boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1", "yes", "y" -> true;
      case "false", "f", "0", "no", "n" -> false;
      default -> throw new InvalidValue("it is neither true nor false");
    };
  }

  private static Long parseInteger(String text) {
    boolean plain = text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0;
    return plain ? Long.parseLong(text) : parseFinite(text).longValueExact();
  }

  private static Object parseDecimal(String text) {
    Double special = nonFinite(text);
    return special != null ? special : parseFinite(text);
  }

  private static BigDecimal parseFinite(String text) {
    if (text.length() > Json.MAX_NUMBER_DIGITS) {
      throw new InvalidValue("it has more than " + Json.MAX_NUMBER_DIGITS + " digits");
    }
    return bounded(new BigDecimal(text));
  }

  /** The nearest float, for text that is known to have been written from one of that type. */
  public static Object nearestFloat(String text, ColumnType type) {
    try {
      return parseFloat(text.strip(), type.kind());
    } catch (NumberFormatException e) {
      throw new InvalidValue("it is not a valid " + type);
    }
  }

  private static Object parseExactFloat(String text, ColumnType type) {
    Object number = parseFloat(text, type.kind());
    int safeDigits = type.kind() == Kind.FLOAT32 ? FLOAT_DIGITS : DOUBLE_DIGITS;
    boolean safe = text.length() <= safeDigits && text.indexOf('e') < 0 && text.indexOf('E') < 0;
    if (safe || !ValueText.isFinite(number) || keepsDigits((Number) number, text)) {
      return number;
    }
    throw new InvalidValue("a %s would round it".formatted(type));
  }

  /** Tools write a float in its fewest digits, or in a fixed number of them. */
  private static boolean keepsDigits(Number number, String text) {
    String shortest = ValueText.of(number);
    if (shortest.equals(text)) {
      return true;
    }
    BigDecimal sent = parseFinite(text).stripTrailingZeros();
    BigDecimal held = new BigDecimal(number.doubleValue());
    return new BigDecimal(shortest).compareTo(sent) == 0
        || held.round(new MathContext(sent.precision(), RoundingMode.HALF_EVEN)).compareTo(sent)
            == 0
        || held.round(new MathContext(sent.precision())).compareTo(sent) == 0
        // Before version 19, Java wrote some floats with a digit more than they need.
        || new BigDecimal(number.toString()).compareTo(sent) == 0;
  }

  private static Object parseFloat(String text, Kind kind) {
    Double special = nonFinite(text);
    if (special != null) {
      return kind == Kind.FLOAT32 ? (Object) special.floatValue() : (Object) special;
    }
    Object number =
        kind == Kind.FLOAT32
            ? (Object) NumberInput.parseFloat(text, true)
            : (Object) NumberInput.parseDouble(text, true);
    if (!ValueText.isFinite(number)) {
      throw new InvalidValue("it is beyond the range of its type");
    }
    return number;
  }

  private static @Nullable Double nonFinite(String text) {
    if (text.isEmpty() || !Character.isLetter(text.charAt(text.length() - 1))) {
      return null;
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "infinity", "+infinity", "inf" -> Double.POSITIVE_INFINITY;
      case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
      default -> throw new InvalidValue("it is not a number");
    };
  }

  private static String parseUuid(String text) {
    if (!UUID.matcher(text).matches()) {
      throw new InvalidValue("it is not a UUID");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private static String parseBits(String text) {
    if (text.chars().anyMatch(bit -> bit != '0' && bit != '1')) {
      throw new InvalidValue("it is not a string of 0 and 1");
    }
    return text;
  }

  private static byte[] parseHex(String text) {
    int start = text.startsWith("\\x") || text.startsWith("0x") ? 2 : 0;
    return HexFormat.of().parseHex(text.substring(start));
  }

  private static LocalDate toDate(LocalDateTime time) {
    if (ValueText.isFinite(time) && time.toLocalTime().toNanoOfDay() != 0) {
      throw new InvalidValue("it has a time of day, which a date would lose");
    }
    return time.toLocalDate();
  }

  private static Instant toInstant(LocalDateTime time) {
    if (ValueText.isFinite(time)) {
      return time.toInstant(ZoneOffset.UTC);
    }
    return time.getYear() > 0 ? Instant.MAX : Instant.MIN;
  }

  /** Reads a JSON array, or a PostgreSQL array of one dimension. */
  private static List<@Nullable Object> parseArray(String text, ColumnType type) {
    if (text.startsWith("{") && text.endsWith("}")) {
      return parsePostgresArray(text, type);
    }
    try (JsonParser array = Json.MAPPER.createParser(text)) {
      if (array.nextToken() != JsonToken.START_ARRAY) {
        throw new InvalidValue("it is not an array");
      }
      List<@Nullable Object> items = new ArrayList<>();
      while (array.nextToken() != JsonToken.END_ARRAY) {
        items.add(array.hasToken(JsonToken.VALUE_NULL) ? null : parse(itemText(array, type), type));
      }
      if (array.nextToken() != null) {
        throw new InvalidValue("more text follows its array");
      }
      return items;
    }
  }

  /** A tree would hold a float as a decimal, which has no negative zero. */
  private static String itemText(JsonParser array, ColumnType type) {
    boolean asWritten =
        array.hasToken(JsonToken.VALUE_STRING)
            ? type.kind() != Kind.JSON
            : array.currentToken().isNumeric();
    return asWritten ? array.getString() : array.<JsonNode>readValueAsTree().toString();
  }

  private static List<@Nullable Object> parsePostgresArray(String text, ColumnType type) {
    List<@Nullable Object> items = new ArrayList<>();
    StringBuilder item = new StringBuilder();
    boolean inQuotes = false;
    boolean wasQuoted = false;
    int end = text.length() - 1;
    for (int i = 1; i <= end && end > 1; i++) {
      char next = text.charAt(i);
      if (i == end || (next == ',' && !inQuotes)) {
        String content = item.toString();
        items.add(!wasQuoted && content.equals("NULL") ? null : parse(content, type));
        item.setLength(0);
        wasQuoted = false;
      } else if (next == '"') {
        inQuotes = !inQuotes;
        wasQuoted = true;
      } else if (next == '{' && !inQuotes) {
        throw new InvalidValue("it is an array of more than one dimension");
      } else {
        item.append(next == '\\' && i + 1 < end ? text.charAt(++i) : next);
      }
    }
    return items;
  }
}
