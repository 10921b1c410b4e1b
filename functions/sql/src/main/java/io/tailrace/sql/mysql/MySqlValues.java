package io.tailrace.sql.mysql;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Ewkb;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Widening;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values on their way to and from MySQL. They are written as literals, as the driver would write
 * them, but without its conversions by zone and its objects per parameter.
 */
final class MySqlValues {
  private MySqlValues() {}

  static void appendLiteral(StringBuilder sql, @Nullable Object value, ColumnType type) {
    if (value == null) {
      sql.append("NULL");
    } else if (value instanceof Long number) {
      sql.append(number.longValue());
    } else if (value instanceof BigDecimal || value instanceof Boolean) {
      sql.append(text(value, type));
    } else if (value instanceof byte[]) {
      sql.append("x'").append(text(value, type)).append('\'');
    } else {
      // A doubled quote stays inside its literal in every sql_mode.
      sql.append(isBitColumn(type) ? "b'" : "'")
          .append(text(value, type).replace("\\", "\\\\").replace("'", "''"))
          .append('\'');
    }
  }

  /** The text that MySQL reads as this value. Binary is in hex. */
  static String text(Object value, ColumnType type) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal number) {
      // The server reads a number of more than 81 digits as a double.
      return (number.scale() > 30 ? number.stripTrailingZeros() : number).toPlainString();
    } else if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    } else if (value instanceof byte[] bytes) {
      return ValueText.of(type.kind() == Kind.GEOMETRY ? toInternalGeometry(bytes) : bytes);
    } else if (value instanceof Instant time) {
      return ValueText.of(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    }
    return ValueText.of(value, type);
  }

  /** An expression that reads a column in the form that {@link #read} expects. */
  static String selection(String column, ColumnType type) {
    if (isBitColumn(type)) {
      return "LPAD(BIN(%s), %d, '0')".formatted(column, type.precision());
    }
    // The driver would otherwise rewrite times, and refuse those outside one day.
    return switch (type.kind()) {
      case DATE, TIME, DATETIME, INSTANT -> "CAST(" + column + " AS CHAR)";
      // A FLOAT would be sent rounded to six digits.
      case FLOAT32 -> column + " * 1e0";
      default -> column;
    };
  }

  static @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
    if (Widening.isBinary(type)) {
      byte[] bytes = row.getBytes(index);
      return bytes == null || type.kind() == Kind.BYTES ? bytes : fromInternalGeometry(bytes);
    } else if (Widening.isFloat(type)) {
      double number = row.getDouble(index);
      return row.wasNull() ? null : ValueParser.nearestFloat(ValueText.of(number), type);
    }
    String text = row.getString(index);
    return text == null ? null : ValueParser.parseStored(text, type);
  }

  static boolean isBitColumn(ColumnType type) {
    return type.kind() == Kind.BITS && type.precision() > 0;
  }

  /** The server's own form, which no function can swap the axes of: the SRID, then WKB. */
  private static byte[] toInternalGeometry(byte[] ewkb) {
    byte[] wkb = Ewkb.wkb(ewkb);
    return ByteBuffer.allocate(Integer.BYTES + wkb.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(Ewkb.srid(ewkb))
        .put(wkb)
        .array();
  }

  private static byte[] fromInternalGeometry(byte[] stored) {
    int srid = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN).getInt();
    return Ewkb.of(Arrays.copyOfRange(stored, Integer.BYTES, stored.length), srid);
  }
}
