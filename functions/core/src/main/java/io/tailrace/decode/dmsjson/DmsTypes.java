package io.tailrace.decode.dmsjson;

import io.tailrace.decode.read.RowDraft;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.ValueParser;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DMS's own type names, and values whose type only a control record or the destination knows. */
final class DmsTypes {
  /** How DMS writes a BIGINT of more than 16 digits. */
  private static final Pattern LONG_INTEGER = Pattern.compile("-?\\d(\\.\\d+)?[eE]\\+?1[6-9]");

  private DmsTypes() {}

  static ColumnType of(Fields column) {
    return switch (column.text("type")) {
      case "BOOLEAN" -> ColumnType.BOOLEAN;
      case "INT1", "INT2", "INT16", "UINT1" -> ColumnType.INT16;
      case "INT4", "INT32", "UINT2", "UINT16" -> ColumnType.INT32;
      // DMS sizes integers in bytes in its guide and in bits in its messages, so 8 means either.
      case "INT8", "UINT8", "INT64", "UINT4", "UINT32" -> ColumnType.INT64;
      case "UINT64" -> ColumnType.UINT64;
      case "REAL4", "FLOAT", "FLOAT32" -> ColumnType.FLOAT32;
      case "REAL8", "DOUBLE", "FLOAT64" -> ColumnType.FLOAT64;
      case "NUMERIC", "DECIMAL" ->
          ColumnType.decimal(size(column, "precision"), size(column, "scale"));
      case "DATE" -> ColumnType.DATE;
      case "TIME" -> ColumnType.TIME;
      case "DATETIME", "TIMESTAMP" -> ColumnType.DATETIME;
      case "BYTES", "BLOB" -> ColumnType.BYTES;
      default -> ColumnType.TEXT;
    };
  }

  private static int size(Fields column, String name) {
    return (int) Math.min(column.count(name), Json.MAX_NUMBER_DIGITS);
  }

  /** A value that does not fit the known type goes under its own, so that the column widens. */
  static void read(String name, @Nullable Object json, @Nullable ColumnType known, RowDraft row) {
    Object typed = json == null || known == null ? null : convert(json, known);
    if (known != null && typed != null) {
      row.add(name, known, typed);
    } else if (json instanceof String) {
      row.add(name, ColumnType.UNTYPED, json);
    } else if (json instanceof Numeral number
        && LONG_INTEGER.matcher(number.text()).matches()
        && convert(json, ColumnType.INT64) instanceof Long whole) {
      row.add(name, ColumnType.INT64, whole);
    } else {
      row.infer(name, json);
    }
  }

  /** Whether this may be a long integer that DMS wrote with fewer digits than it had. */
  static boolean mayBeRounded(@Nullable Object json, @Nullable ColumnType known) {
    if (!(json instanceof Numeral number)
        || (known != null && (known.kind() == Kind.FLOAT32 || known.kind() == Kind.FLOAT64))) {
      return false;
    }
    return LONG_INTEGER.matcher(number.text()).matches()
        && new BigDecimal(number.text()).scale() < 0;
  }

  private static @Nullable Object convert(Object json, ColumnType type) {
    Kind kind = type.kind();
    if (kind == Kind.TEXT || kind == Kind.UNTYPED || kind == Kind.UNKNOWN) {
      return null;
    }
    try {
      Object value = ValueParser.parse(JsonValues.text(json), type);
      return Conversion.fits(value, type) ? value : null;
    } catch (InvalidValue e) {
      return null;
    }
  }
}
