package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.PlainKey;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.ColumnType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How a converter spells a column's value as a record key. The names are stored. */
enum KeyEncoding {
  /** The string and JSON converters. */
  TEXT,
  /** The long, integer and short converters. */
  INTEGER,
  /** The double and float converters. */
  FLOAT,
  /** A UUID in sixteen bytes. */
  UUID_BYTES,
  /** The byte array converter, for a column that a schema calls binary. */
  BYTES,
  /** The byte array converter, for a column that holds base64 because no schema came. */
  BASE64,
  /** The key is not the row's, as when it only chooses the partition. */
  UNRELATED;

  /** A key's value, where no schema describes it. */
  record Value(ColumnType type, Object value) {
    static Value untyped(String text) {
      return new Value(ColumnType.UNTYPED, text);
    }
  }

  /** The key as a row's JSON would spell it, or null if it cannot be in this encoding. */
  @Nullable String text(Object key) {
    if (!(key instanceof PlainKey plain)) {
      return this == TEXT ? JsonValues.text(key) : null;
    }
    byte[] bytes = plain.bytes();
    int length = bytes.length;
    return switch (this) {
      case TEXT -> plain.text();
      case INTEGER ->
          length == 2 || length == 4 || length == 8 ? new BigInteger(bytes).toString() : null;
      case FLOAT ->
          length == 8
              ? Double.toString(ByteBuffer.wrap(bytes).getDouble())
              : length == 4 ? Float.toString(ByteBuffer.wrap(bytes).getFloat()) : null;
      case UUID_BYTES -> length == 16 ? uuid(ByteBuffer.wrap(bytes)) : null;
      case BYTES, BASE64 -> Base64.getEncoder().encodeToString(bytes);
      case UNRELATED -> null;
    };
  }

  private static String uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }

  @Nullable Value value(Object key) {
    String text = text(key);
    if (text == null) {
      return null;
    }
    return this == BYTES && key instanceof PlainKey plain
        ? new Value(ColumnType.BYTES, plain.bytes())
        : Value.untyped(text);
  }

  /** Whether a field's JSON is the key that {@link #text} has spelled. */
  boolean matches(String text, @Nullable Object json) {
    if (json == null || json instanceof Fields) {
      return false;
    } else if (this == FLOAT) {
      return (json instanceof Numeral || json instanceof Long)
          && Double.parseDouble(JsonValues.text(json)) == Double.parseDouble(text);
    }
    return JsonValues.text(json).equals(text);
  }

  /** The encoding of a key that no field repeats, which only a declared type can tell. */
  static KeyEncoding forType(@Nullable ColumnType declared, Object key) {
    String text = TEXT.text(key);
    if (declared == null || !(key instanceof PlainKey)) {
      return TEXT;
    }
    boolean number = text != null && text.matches("[-+.\\dEe]+");
    return switch (declared.kind()) {
      case INT16, INT32, INT64 -> number ? TEXT : INTEGER;
      case FLOAT32, FLOAT64 -> number ? TEXT : FLOAT;
      case UUID -> UUID_BYTES.text(key) == null ? TEXT : UUID_BYTES;
      case BYTES -> BYTES;
      default -> TEXT;
    };
  }
}
