package io.tailrace.source.verify;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.ValueCoercion;
import io.tailrace.source.PostgresFlavor;
import io.tailrace.sql.dialect.Field;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One column of both sides, which may hold the same values under different types. */
final class ComparedColumn {
  private final Column source;
  private final @Nullable TableColumn stored;
  private final @Nullable Fallback fallback;
  private final Capabilities destination;
  private final ColumnType common;
  private final boolean padded;
  private final boolean arrayInJson;

  /** The source's column is as the rules leave it. The stored one is null if there is none. */
  ComparedColumn(
      Column source,
      @Nullable TableColumn stored,
      @Nullable Fallback fallback,
      Capabilities destination) {
    this.source = source;
    this.stored = stored;
    this.fallback = fallback;
    this.destination = destination;
    Kind kind = storedType().kind();
    // Text holds any spelling of a value, and a double either of two widenings of a float.
    boolean looser =
        kind == Kind.TEXT || (kind == Kind.FLOAT64 && source.type().kind() == Kind.FLOAT32);
    common = looser ? source.type() : storedType();
    String sqlType = stored == null ? "" : Field.of(stored).sqlType();
    padded = sqlType.matches("(bp)?char(acter)?(\\(.*)?");
    arrayInJson = kind == Kind.ARRAY && !sqlType.endsWith("[]");
  }

  String name() {
    return source.name();
  }

  @Nullable TableColumn stored() {
    return stored;
  }

  /** Whether the stored column holds arrays as JSON, and is to be read as that. */
  boolean isArrayInJson() {
    return arrayInJson;
  }

  /** The type of the stored column, or failing that the source's. */
  ColumnType storedType() {
    return stored == null || stored.type().kind() == Kind.UNKNOWN ? source.type() : stored.type();
  }

  /**
   * Text that is equal on both sides exactly when the values are.
   *
   * @param likelyPlace where rows usually have the column, which saves looking it up by name
   */
  @Nullable String comparable(Row row, int likelyPlace) {
    List<Column> columns = row.schema().columns();
    boolean there = likelyPlace < columns.size() && columns.get(likelyPlace).name().equals(name());
    int index = there ? likelyPlace : row.schema().indexOf(name());
    Object value = index < 0 ? null : row.value(index);
    if (value == null) {
      return null;
    }
    ColumnType type = columns.get(index).type();
    if (fallback != null && stored != null && isUnstorable(value, type, stored)) {
      value =
          fallback == Fallback.NULL
              ? null
              : ValueCoercion.nearest(value, type, stored, destination);
      type = stored.type();
    }
    try {
      if (value == null) {
        return null;
      }
      return arrayInJson ? spellAsJson(value, type) : spell(inCommonType(value, type));
    } catch (InvalidValue e) {
      String text = ValueText.of(Objects.requireNonNull(value), type);
      // Debezium delivers MySQL's zero date as null.
      return type.kind() == Kind.UNTYPED && text.startsWith("0000-00-00") ? null : "?" + text;
    }
  }

  private boolean isUnstorable(Object value, ColumnType type, TableColumn column) {
    try {
      ValueCoercion.fit(value, type, column, destination);
      return false;
    } catch (ValueCoercion.TooNarrow e) {
      return false;
    } catch (InvalidValue e) {
      return true;
    }
  }

  private Object inCommonType(Object value, ColumnType type) {
    if (value instanceof Double wide && common.kind() == Kind.FLOAT32) {
      boolean widenedFloat = Double.compare(wide.floatValue(), wide) == 0;
      return widenedFloat ? wide.floatValue() : Conversion.convert(value, type, common);
    } else if (value instanceof String text && common.kind() == Kind.GEOMETRY) {
      return new PostgresFlavor().geometry(text);
    } else if (value instanceof String text && source.type().kind() == Kind.BYTES) {
      return ValueParser.parse(text, common);
    }
    return Conversion.convert(value, type, common);
  }

  /** Readers see the JSON itself, in which 1 is not "1" and NULL is the same as JSON's null. */
  private String spellAsJson(Object value, ColumnType type) {
    Object json =
        type.kind() == Kind.JSON ? value : ValueText.json(inCommonType(value, type), common);
    return ValueText.comparable(json, ColumnType.JSON);
  }

  private String spell(Object value) {
    return switch (common.kind()) {
      case INTERVAL -> Spellings.interval((String) value);
      case ZONED_TIME -> Spellings.zonedTime((String) value);
      // Debezium does not keep the length of a bit string.
      case BITS -> ((String) value).replaceFirst("^0+", "");
      // These four are faster than their usual spellings. Adding 0 turns -0 into 0, as MySQL may.
      case DATE -> Long.toHexString(((LocalDate) value).toEpochDay());
      case DATETIME -> {
        LocalDateTime time = (LocalDateTime) value;
        yield time.toLocalDate().toEpochDay() + "." + time.toLocalTime().toNanoOfDay();
      }
      case INSTANT -> {
        Instant time = (Instant) value;
        yield time.getEpochSecond() + "." + time.getNano();
      }
      case FLOAT64 -> Long.toHexString(Double.doubleToLongBits((Double) value + 0.0));
      case TEXT -> padded ? ((String) value).replaceFirst("(?<! ) +\\z", "") : (String) value;
      default -> ValueText.comparable(value, common);
    };
  }

  /**
   * The row in the types that the table already has, wherever its values allow. A stream may have
   * typed a column otherwise than the source's catalog does, which is no reason to widen it.
   */
  static Row conform(Row row, List<ComparedColumn> columns, Schema usual) {
    @Nullable Object[] values = new Object[columns.size()];
    List<Column> changed = null;
    for (int i = 0; i < values.length; i++) {
      int index = row.schema().indexOf(columns.get(i).name());
      Object value = index < 0 ? null : row.value(index);
      if (value != null) {
        Column column = row.schema().columns().get(index);
        try {
          values[i] = Conversion.convert(value, column.type(), columns.get(i).storedType());
        } catch (InvalidValue e) {
          values[i] = value;
          changed = changed == null ? new ArrayList<>(usual.columns()) : changed;
          changed.set(i, column);
        }
      }
    }
    return new Row(changed == null ? usual : new Schema(changed, usual.key()), values);
  }
}
