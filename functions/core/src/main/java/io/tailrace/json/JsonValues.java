package io.tailrace.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.JsonStreams;
import io.tailrace.model.ValueParser;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.util.ByteArrayBuilder;

/**
 * Reads and writes JSON as null, {@code String}, {@code Boolean}, {@code Long}, {@link Numeral},
 * {@code List} and {@link Fields}.
 */
public final class JsonValues {
  /** A value takes far more room in memory than in text, so their number has its own limit. */
  public static final int MAX_VALUES = 1_000_000;

  private final JsonParser parser;
  private int values;

  private JsonValues(JsonParser parser) {
    this.parser = parser;
  }

  public static @Nullable Object parse(String json) {
    return parse(json.getBytes(UTF_8));
  }

  public static @Nullable Object parse(byte[] json, int from, int to) {
    return parse(json, from, to, null);
  }

  public static @Nullable Object parse(byte[] json) {
    return parse(json, 0, json.length, null);
  }

  /**
   * Reads exactly one value.
   *
   * @throws InvalidValue without the parser's own message, which quotes the input
   */
  public static @Nullable Object parse(byte[] json, int from, int to, @Nullable Outline outline) {
    try (JsonParser parser = open(json, from, to)) {
      Object value = new JsonValues(parser).read(parser.nextToken(), outline);
      if (parser.nextToken() != null) {
        throw new InvalidValue("more text follows its JSON value");
      }
      return value;
    } catch (StreamConstraintsException e) {
      throw new InvalidValue(
          "its JSON is nested more than %d deep, or holds an over-long name, number or string"
              .formatted(Json.MAX_DEPTH));
    } catch (JacksonException e) {
      throw new InvalidValue(fault(e));
    }
  }

  private static String fault(JacksonException e) {
    if (e instanceof UnexpectedEndOfInputException) {
      return "its JSON is cut off";
    } else if (String.valueOf(e.getOriginalMessage()).startsWith("Invalid UTF-8")) {
      return "it is not UTF-8, or has a stray character outside its strings";
    }
    return "it is not well-formed JSON, which allows no other text, comment, trailing comma, bare"
        + " NaN or unclosed quote";
  }

  public static JsonParser open(byte[] json, int from, int to) {
    return JsonStreams.FACTORY.createParser(ObjectReadContext.empty(), json, from, to - from);
  }

  private @Nullable Object read(@Nullable JsonToken token, @Nullable Outline outline) {
    if (token == null) {
      throw new InvalidValue("it is empty");
    }
    if (++values > MAX_VALUES) {
      throw new InvalidValue("it holds more than " + MAX_VALUES + " JSON values");
    }
    return switch (token) {
      case VALUE_STRING -> parser.getString();
      case VALUE_NUMBER_INT ->
          isLong() ? (Object) parser.getLongValue() : new Numeral(parser.getString());
      case VALUE_NUMBER_FLOAT -> new Numeral(parser.getString());
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      case START_OBJECT ->
          outline == null ? readRest(new Fields(), parser.nextToken()) : readLike(outline);
      case START_ARRAY -> readArray();
      default -> null;
    };
  }

  /** PostgreSQL writes a float's negative zero as -0, whose sign a long would lose. */
  private boolean isLong() {
    return parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
        && (parser.getLongValue() != 0 || parser.getStringLength() == 1);
  }

  private Fields readLike(Outline outline) {
    String[] names = outline.names;
    @Nullable Object[] members = new Object[names.length];
    int same = 0;
    for (; same < names.length && parser.nextName(outline.spellings[same]); same++) {
      members[same] = read(parser.nextToken(), outline.members[same]);
    }
    JsonToken next = same == names.length ? parser.nextToken() : parser.currentToken();
    if (same == names.length && next == JsonToken.END_OBJECT) {
      return new Fields(names, members, outline.searchStarts);
    }
    Fields object =
        readRest(new Fields(Arrays.copyOf(names, same), Arrays.copyOf(members, same)), next);
    outline.learn(object);
    return object;
  }

  private Fields readRest(Fields object, JsonToken first) {
    for (JsonToken next = first; next == JsonToken.PROPERTY_NAME; next = parser.nextToken()) {
      object.add(parser.currentName(), read(parser.nextToken(), null));
    }
    return object;
  }

  private List<@Nullable Object> readArray() {
    List<@Nullable Object> items = new ArrayList<>();
    for (JsonToken next = parser.nextToken();
        next != JsonToken.END_ARRAY;
        next = parser.nextToken()) {
      items.add(read(next, null));
    }
    return items;
  }

  public static String write(@Nullable Object value) {
    StringWriter json = new StringWriter();
    try (JsonGenerator out =
        JsonStreams.FACTORY.createGenerator(ObjectWriteContext.empty(), json)) {
      write(value, out);
    }
    return json.toString();
  }

  /** Like {@link #write}, but in UTF-8 at once, which spares a large record several copies. */
  public static byte[] writeBytes(Object value) {
    ByteArrayBuilder json = new ByteArrayBuilder();
    try (JsonGenerator out =
        JsonStreams.FACTORY.createGenerator(ObjectWriteContext.empty(), json)) {
      write(value, out);
    }
    return json.toByteArray();
  }

  private static void write(@Nullable Object value, JsonGenerator out) {
    if (value instanceof Fields object) {
      out.writeStartObject();
      for (int i = 0; i < object.size(); i++) {
        write(object.value(i), out.writeName(object.name(i)));
      }
      out.writeEndObject();
    } else if (value instanceof List<?> items) {
      out.writeStartArray();
      items.forEach(item -> write(item, out));
      out.writeEndArray();
    } else if (value instanceof String text) {
      out.writeString(text);
    } else if (value instanceof Numeral number) {
      out.writeRawValue(number.text());
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeRawValue(String.valueOf(value));
    } else {
      out.writeRawValue(Json.MAPPER.writeValueAsString(value));
    }
  }

  /** A string's own text, and the JSON of anything else. */
  public static String text(Object value) {
    if (value instanceof Numeral number) {
      return number.text();
    }
    return value instanceof Fields || value instanceof List<?> ? write(value) : value.toString();
  }

  /** The items of an array, or none if the value is anything else. */
  public static List<?> items(@Nullable Object value) {
    return value instanceof List<?> items ? items : List.of();
  }

  /** A whole number, quoted or not. It is 0 when missing, negative or out of range. */
  public static long count(@Nullable Object value) {
    if (value instanceof String || value instanceof Numeral) {
      try {
        return Math.max((Long) ValueParser.parse(text(value), ColumnType.INT64), 0);
      } catch (InvalidValue e) {
        return 0;
      }
    }
    return value instanceof Long number ? Math.max(number, 0) : 0;
  }

  /** Reads binary as both extended JSON and Kafka Connect write it. */
  public static byte[] base64(@Nullable Object json) {
    if (!(json instanceof String text)) {
      throw new InvalidValue("binary data is not a string");
    }
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidValue("binary data is not in base64");
    }
  }
}
