package io.tailrace.decode.connect;

import io.tailrace.json.JsonValues;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.ValueParser;
import java.time.DateTimeException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A column type together with the way from its JSON form to its value. */
record ConnectType(ColumnType type, Function<Object, Object> reader) {
  /** A type whose JSON form is its usual text. */
  static ConnectType spelled(ColumnType type) {
    return new ConnectType(type, json -> ValueParser.parse(JsonValues.text(json), type));
  }

  static long whole(@Nullable Object json) {
    if (json instanceof Long number) {
      return number;
    }
    return (Long) ValueParser.parse(json == null ? "" : JsonValues.text(json), ColumnType.INT64);
  }

  @Nullable Object read(@Nullable Object json) {
    try {
      return json == null ? null : reader.apply(json);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new InvalidValue("it is not a valid " + type);
    }
  }
}
