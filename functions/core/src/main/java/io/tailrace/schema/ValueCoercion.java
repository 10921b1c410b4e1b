package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fits a value to its column exactly, or says what would. */
public final class ValueCoercion {
  private ValueCoercion() {}

  /** The column could hold the value if it also held this type. */
  public static final class TooNarrow extends RuntimeException {
    private final transient ColumnType needed;

    TooNarrow(ColumnType needed) {
      super(null, null, false, false);
      this.needed = needed;
    }

    public ColumnType needed() {
      return needed;
    }
  }

  /**
   * Returns the value in the column's type.
   *
   * @throws TooNarrow if the column must be widened first
   * @throws InvalidValue if no widening helps
   */
  public static Object fit(
      Object value, ColumnType from, TableColumn column, Capabilities database) {
    ColumnType to = column.type();
    Object converted;
    try {
      converted = Conversion.convert(value, from, to);
    } catch (InvalidValue e) {
      ColumnType sent =
          from.kind() == Kind.UNTYPED && Widening.isFloat(to) ? numberType((String) value) : from;
      ColumnType joined = Widening.join(to, sent);
      boolean lastResort = joined.kind() == Kind.TEXT || joined.kind() == Kind.BYTES;
      // One stray value is no reason to turn a column that a user typed into text.
      if (joined.equals(to) || (lastResort && column.maker() == TableColumn.Maker.USER)) {
        throw e;
      }
      throw new TooNarrow(sent);
    }
    if (!Conversion.fits(converted, to)) {
      ColumnType needed = to.kind() == Kind.UNKNOWN ? from : Widening.toHold(converted, to);
      if (needed.equals(to)) {
        throw new InvalidValue("it is finer than the microseconds that the destination keeps");
      }
      throw new TooNarrow(needed);
    }
    if (converted instanceof String text) {
      checkCharacters(text);
    } else if (to.kind() == Kind.ARRAY) {
      checkCharacters(ValueText.of(converted));
    } else if (column.maker() == TableColumn.Maker.USER && Widening.isFloat(to)) {
      checkDecimalPlaces(converted, column);
    }
    ColumnType needed = database.check(converted, to);
    if (needed != null) {
      throw new TooNarrow(needed);
    }
    return converted;
  }

  /** The type that holds a number that a float would round, as if it had come in JSON. */
  private static ColumnType numberType(String text) {
    for (ColumnType type : List.of(ColumnType.FLOAT64, ColumnType.DECIMAL)) {
      try {
        ValueParser.parse(text, type);
        return type;
      } catch (InvalidValue e) {
        // The next type may hold it.
      }
    }
    return ColumnType.UNTYPED;
  }

  /** MySQL's {@code double(10,2)} and {@code float(7,2)} round without a word. */
  private static void checkDecimalPlaces(Object number, TableColumn column) {
    String sqlType = column.stored() == null ? "" : column.stored().sqlType();
    int comma = sqlType.indexOf(',');
    if (comma > 0 && ValueText.isFinite(number)) {
      int places = Integer.parseInt(sqlType.substring(comma + 1, sqlType.indexOf(')')));
      if (new BigDecimal(ValueText.canonical(number)).scale() > places) {
        throw new InvalidValue("a %s would round it".formatted(sqlType));
      }
    }
  }

  /** The closest value that the column holds, or null if none is close. */
  public static @Nullable Object nearest(
      Object value, ColumnType from, TableColumn column, Capabilities database) {
    ColumnType to = column.type();
    try {
      Object near = database.nearest(Conversion.convert(value, from, to), to);
      if (near != null && !Conversion.fits(near, to)) {
        near = toMicroseconds(near);
      }
      return near == null ? null : fit(near, to, column, database);
    } catch (InvalidValue e) {
      return null;
    }
  }

  static boolean holds(Object value, ColumnType from, ColumnType to, Capabilities database) {
    try {
      fit(
          value,
          from,
          new TableColumn("", "", to, TableColumn.Maker.TAILRACE, null, null),
          database);
      return true;
    } catch (InvalidValue | TooNarrow e) {
      return false;
    }
  }

  private static Object toMicroseconds(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : toMicroseconds(item)).toList();
    } else if (value instanceof LocalDateTime time) {
      return time.truncatedTo(ChronoUnit.MICROS);
    } else if (value instanceof Instant time) {
      return time.truncatedTo(ChronoUnit.MICROS);
    }
    return value instanceof Duration time ? time.truncatedTo(ChronoUnit.MICROS) : value;
  }

  /** Drivers would send half of a surrogate pair as a question mark. */
  private static void checkCharacters(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          throw new InvalidValue("it is not valid Unicode");
        }
        i++;
      }
    }
  }
}
