package io.tailrace.rules;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.ScaledDecimal;
import io.tailrace.json.StructuredTime;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.rules.Encodings.DecimalText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives one column's values the type that a rule declares. Without a schema, Kafka Connect writes
 * decimals and binary as base64 and times as counts, so these are read as well.
 *
 * @param hasSchema whether the record stated its types, so that a string is known to be text
 */
public record DeclaredType(Column column, ColumnType type, Encodings encodings, boolean hasSchema) {
  private static final Set<ColumnType> INFERRED =
      Set.of(
          ColumnType.UNKNOWN,
          ColumnType.TEXT,
          ColumnType.INT64,
          ColumnType.BOOLEAN,
          ColumnType.FLOAT64,
          ColumnType.DECIMAL,
          ColumnType.JSON);
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

  /** Valid base64 that a person may as well have written, such as 1234, none, NULL or 12kg. */
  private static final Pattern WORD = Pattern.compile("[A-Z]?[a-z0-9/]*|[A-Z0-9/]*");

  /** Whether some column has a type that no JSON value implies, so that the format stated it. */
  public static boolean statesTypes(Schema schema) {
    return schema.columns().stream().anyMatch(column -> !INFERRED.contains(column.type()));
  }

  /**
   * Converts a value.
   *
   * @throws InvalidValue if it has no exact form in the type
   * @throws Refusal if it has several, and only a rule can say which is meant
   */
  Object convert(Object value) {
    return convert(value, column.type(), type);
  }

  private Object convert(Object value, ColumnType from, ColumnType to) {
    if (from.kind() == Kind.JSON && to.kind() == Kind.ARRAY && to.items().kind() != Kind.JSON) {
      return array((String) value, to.items());
    }
    return switch (to.kind()) {
      case INT16, INT32, INT64, DECIMAL, FLOAT32, FLOAT64 -> number(value, from, to);
      case DATE, TIME, ZONED_TIME, INTERVAL, DATETIME, INSTANT -> time(value, from, to);
      case BYTES ->
          from.kind() == Kind.TEXT ? binary((String) value) : Conversion.convert(value, from, to);
      default -> Conversion.convert(value, from, to);
    };
  }

  private List<@Nullable Object> array(String json, ColumnType itemType) {
    if (!(JsonValues.parse(json) instanceof List<?> items)) {
      throw new InvalidValue("it is not an array");
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Object item : items) {
      ColumnType from = item instanceof String ? ColumnType.TEXT : ColumnType.JSON;
      values.add(
          item instanceof Long
              ? convert(item, ColumnType.INT64, itemType)
              : item == null ? null : convert(JsonValues.text(item), from, itemType));
    }
    return values;
  }

  private Object number(Object value, ColumnType from, ColumnType to) {
    if (from.kind() == Kind.JSON && JsonValues.parse((String) value) instanceof Fields struct) {
      return Conversion.convert(ScaledDecimal.read(struct), ColumnType.DECIMAL, to);
    } else if (from.kind() == Kind.TEXT && isBase64Number((String) value, to)) {
      if (!to.kind().isInteger() && to.precision() == 0) {
        throw needsRule(
            "is a decimal in base64, which does not hold its scale",
            "Declare it with the source's scale, as in `columns: {%s: \"decimal(12,2)\"}`");
      }
      return Conversion.convert(ScaledDecimal.read(value, to.scale()), ColumnType.DECIMAL, to);
    }
    return Conversion.convert(value, from, to);
  }

  private boolean isBase64Number(String text, ColumnType to) {
    if (encodings.decimalText() != null) {
      return encodings.decimalText() == DecimalText.BASE64;
    } else if (hasSchema || !isBase64(text) || text.endsWith("Infinity")) {
      return false;
    } else if (text.endsWith("=")) {
      return true;
    } else if (to.kind() != Kind.DECIMAL
        || !Conversion.fits(ScaledDecimal.read(text, to.scale()), to)) {
      return false;
    } else if (WORD.matcher(text).matches() || isNumber(text)) {
      throw needsRule(
          "could be plain text or a decimal in base64",
          "Give the table a rule with `decimal_text: base64`, which is Debezium's default, or"
              + " `decimal_text: plain`");
    }
    return true;
  }

  private byte[] binary(String text) {
    BinaryText form = encodings.binaryText();
    if (form == null) {
      boolean hex = text.length() % 2 == 0 && BinaryText.isHex(text);
      if (hasSchema || text.isEmpty() || !(hex || isBase64(text))) {
        form = BinaryText.UTF8;
      } else if (hex || WORD.matcher(text).matches()) {
        throw needsRule(
            "could be plain text, hex or base64",
            "Give the table a rule with `binary_text: base64`, which is Debezium's default, `hex`"
                + " or `utf8`");
      } else {
        form = BinaryText.BASE64;
      }
    }
    return BinaryText.read(column, text, form, null);
  }

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private static boolean isBase64(String text) {
    return text.length() % 4 == 0 && BASE64.matcher(text).matches();
  }

  private Object time(Object value, ColumnType from, ColumnType to) {
    if (from.kind() == Kind.JSON && JsonValues.parse((String) value) instanceof Fields parts) {
      ColumnType sent = StructuredTime.typeOf(parts);
      return Conversion.convert(StructuredTime.read(parts, sent), sent, to);
    }
    EpochUnit unit = encodings.epochUnit(column.name());
    boolean counted =
        value instanceof String text
            ? unit != null && isNumber(text)
            : value instanceof Number && ValueText.isFinite(value);
    // Connect counts a date in days and nothing else.
    if (!counted || to.kind() == Kind.ZONED_TIME || (unit == null && to.kind() == Kind.DATE)) {
      return Conversion.convert(value, from, to);
    } else if (unit == null) {
      throw needsRule(
          "is a number, and nothing states its unit",
          "Give the table a rule with `epoch_unit: {%s: milliseconds}`, or with seconds,"
              + " microseconds or nanoseconds");
    }
    return unit.read((BigDecimal) ValueParser.parse(ValueText.of(value), ColumnType.DECIMAL), to);
  }

  private Refusal needsRule(String why, String advice) {
    return new Refusal(
        Reason.NEEDS_RULE,
        "`columns` declares %s as %s, but its value %s. %s, then run `tailrace replay`."
            .formatted(column.name(), type, why, advice.formatted(column.name())));
  }

  /** A flat JSON row has neither a place in a log nor types, and may leave out any field. */
  public static boolean hasAllColumns(Position position, Schema schema) {
    return schema.absent() == Schema.Absent.NOT_IN_SOURCE
        && (position.log() != null || statesTypes(schema));
  }
}
