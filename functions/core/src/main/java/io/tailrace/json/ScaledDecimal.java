package io.tailrace.json;

import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.ValueParser;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Kafka Connect's decimals: the digits as base64 of a two's complement, and a scale apart. */
public final class ScaledDecimal {
  private static final Set<String> PARTS = Set.of("scale", "value");

  private ScaledDecimal() {}

  /** Headers, and the converter's NUMERIC format, hold a plain number in place of the bytes. */
  public static Object read(@Nullable Object json, long scale) {
    if (json != null && !(json instanceof String)) {
      return ValueParser.parse(JsonValues.text(json), ColumnType.DECIMAL);
    }
    byte[] unscaled = JsonValues.base64(json);
    if (unscaled.length == 0 || scale != (int) scale) {
      throw new InvalidValue("it is not a valid decimal");
    } else if (unscaled.length > Json.MAX_NUMBER_DIGITS / 2) {
      throw new InvalidValue("it has more than " + Json.MAX_NUMBER_DIGITS + " digits");
    }
    return ValueParser.bounded(new BigDecimal(new BigInteger(unscaled), (int) scale));
  }

  /** Reads Debezium's {@code {scale, value}}. */
  public static Object read(Fields struct) {
    if (!(struct.value("scale") instanceof Long scale) || !struct.hasOnly(PARTS)) {
      throw new InvalidValue("it is an object, and not one of a scale and a value");
    }
    return read(struct.value("value"), scale);
  }
}
