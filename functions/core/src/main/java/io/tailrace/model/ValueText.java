package io.tailrace.model;

import io.tailrace.model.ColumnType.Kind;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.io.NumberOutput;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes values as text that {@link ValueParser} reads back unchanged. */
public final class ValueText {
  private ValueText() {}

  /** Binary becomes hex and an array becomes JSON. */
  public static String of(Object value, ColumnType type) {
    return type.kind() == Kind.ARRAY && value instanceof List<?> ? json(value, type) : of(value);
  }

  /** Like {@link #of(Object, ColumnType)}, but JSON inside an array becomes a string. */
  public static String of(Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof Long number) {
      return number.toString();
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Double number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof LocalDateTime time) {
      return TimeText.of(time);
    } else if (value instanceof Instant time) {
      return TimeText.of(time);
    } else if (value instanceof LocalDate date) {
      return TimeText.of(date);
    } else if (value instanceof Duration time) {
      return TimeText.of(time);
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof List<?>) {
      return json(value, ColumnType.TEXT);
    }
    return value.toString();
  }

  /**
   * Text that is equal for equal values, and stays so when their column is widened from one number
   * type to another, or from a date to a timestamp.
   */
  public static String canonical(Object value) {
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    } else if (value instanceof Double || value instanceof Float) {
      return isFinite(value) ? canonical(new BigDecimal(of(value))) : of(value);
    } else if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    } else if (value instanceof LocalDateTime time && time.toLocalTime().toNanoOfDay() == 0) {
      return of(time.toLocalDate());
    } else if (value instanceof List<?> items) {
      return of(items.stream().map(item -> item == null ? null : canonical(item)).toList());
    }
    return of(value);
  }

  /** Like {@link #canonical}, and also the same for JSON that a database has respelled. */
  public static String comparable(Object value, ColumnType type) {
    if (type.kind() == Kind.JSON) {
      try {
        return sorted(Json.MAPPER.readTree((String) value)).toString();
      } catch (JacksonException | NumberFormatException notJson) {
        return (String) value;
      }
    } else if (value instanceof List<?> items) {
      return of(items.stream().map(i -> i == null ? null : comparable(i, type.items())).toList());
    }
    return canonical(value);
  }

  private static JsonNode sorted(JsonNode json) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (json.isObject()) {
      ObjectNode object = nodes.objectNode();
      json.propertyNames().stream()
          .sorted()
          .forEach(name -> object.set(name, sorted(json.get(name))));
      return object;
    } else if (json.isArray()) {
      return nodes.arrayNode().addAll(json.valueStream().map(ValueText::sorted).toList());
    }
    return json.isNumber() ? nodes.numberNode(json.decimalValue().stripTrailingZeros()) : json;
  }

  /** The value as JSON: numbers and booleans as themselves, the rest as strings. */
  public static String json(@Nullable Object value, ColumnType type) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out =
        JsonStreams.FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      write(value, type, out);
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, ColumnType type, JsonGenerator out) {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof List<?> items) {
      out.writeStartArray();
      items.forEach(item -> write(item, type.items(), out));
      out.writeEndArray();
    } else if (type.kind() == Kind.JSON
        || value instanceof Boolean
        || (value instanceof Number && isFinite(value))) {
      out.writeRawValue(of(value));
    } else {
      out.writeString(of(value));
    }
  }

  /** False for NaN and for the infinite numbers, dates and timestamps. */
  public static boolean isFinite(Object value) {
    if (value instanceof Double number) {
      return Double.isFinite(number);
    } else if (value instanceof Float number) {
      return Float.isFinite(number);
    } else if (value instanceof LocalDate date) {
      return !date.equals(LocalDate.MAX) && !date.equals(LocalDate.MIN);
    } else if (value instanceof LocalDateTime time) {
      return isFinite(time.toLocalDate());
    } else if (value instanceof Instant time) {
      return !time.equals(Instant.MAX) && !time.equals(Instant.MIN);
    }
    return true;
  }
}
