package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;

/** The one rule for making a column hold more. */
public final class Widening {
  private static final List<Kind> INTEGERS =
      List.of(Kind.BOOLEAN, Kind.INT16, Kind.INT32, Kind.INT64);
  private static final List<Integer> INTEGER_DIGITS = List.of(1, 5, 10, 19);
  private static final List<Kind> MOMENTS = List.of(Kind.DATE, Kind.DATETIME, Kind.INSTANT);
  private static final int LONGEST_GROWN_TEXT = 1024;

  private Widening() {}

  /** The narrowest type that holds every value of both. Text is the last resort. */
  public static ColumnType join(ColumnType one, ColumnType other) {
    if (one.kind() == Kind.UNKNOWN
        || (one.kind() == Kind.UNTYPED && other.kind() != Kind.UNKNOWN)) {
      return forNewColumn(other);
    } else if (other.kind() == Kind.UNKNOWN || other.kind() == Kind.UNTYPED) {
      return forNewColumn(one);
    } else if (one.equals(other)) {
      return one;
    } else if (isNumber(one) && isNumber(other)) {
      return joinNumbers(one, other);
    } else if (one.kind() == other.kind()) {
      return joinSizes(one, other);
    } else if (MOMENTS.contains(one.kind()) && MOMENTS.contains(other.kind())) {
      return ColumnType.sized(
          later(MOMENTS, one, other).kind(), Math.max(one.precision(), other.precision()));
    } else if (arePair(one, other, Kind.TIME, Kind.INTERVAL)) {
      return ColumnType.INTERVAL;
    } else if (arePair(one, other, Kind.ARRAY, Kind.JSON)) {
      return ColumnType.JSON;
    }
    return isBinary(one) || isBinary(other) ? ColumnType.BYTES : ColumnType.TEXT;
  }

  /** The type in which a new column stores values of this one. */
  static ColumnType forNewColumn(ColumnType type) {
    return type.kind() == Kind.UNTYPED ? ColumnType.TEXT : type;
  }

  /** A type of the column's own kind, or of a wider number, with room for a value of that kind. */
  static ColumnType toHold(Object value, ColumnType column) {
    ColumnType needed =
        switch (column.kind()) {
          case INT16, INT32 -> ColumnType.INT64;
          case DECIMAL ->
              value instanceof BigDecimal number
                  ? ColumnType.decimal(number.precision(), number.scale())
                  : ColumnType.DECIMAL;
          case TEXT -> {
            int room = Integer.highestOneBit(((String) value).length()) * 2;
            yield ColumnType.sized(Kind.TEXT, room > LONGEST_GROWN_TEXT ? 0 : room);
          }
          case BYTES, BITS -> ColumnType.sized(column.kind(), 0);
          case TIME, DATETIME, INSTANT ->
              ColumnType.sized(column.kind(), ColumnType.MICROSECOND_DIGITS);
          case ARRAY ->
              ColumnType.arrayOf(
                  ((List<?>) value)
                      .stream()
                          .map(item -> item == null ? column.items() : toHold(item, column.items()))
                          .reduce(column.items(), Widening::join));
          case UNKNOWN,
              BOOLEAN,
              INT64,
              FLOAT32,
              FLOAT64,
              UNTYPED,
              UUID,
              JSON,
              GEOMETRY,
              DATE,
              ZONED_TIME,
              INTERVAL ->
              column;
        };
    return join(column, needed);
  }

  public static boolean isFloat(ColumnType type) {
    return type.kind() == Kind.FLOAT32 || type.kind() == Kind.FLOAT64;
  }

  static boolean isNumber(ColumnType type) {
    return INTEGERS.contains(type.kind()) || type.kind() == Kind.DECIMAL || isFloat(type);
  }

  public static boolean isBinary(ColumnType type) {
    return type.kind() == Kind.BYTES || type.kind() == Kind.GEOMETRY;
  }

  private static boolean arePair(ColumnType one, ColumnType other, Kind first, Kind second) {
    return (one.kind() == first && other.kind() == second)
        || (one.kind() == second && other.kind() == first);
  }

  private static ColumnType later(List<Kind> ladder, ColumnType one, ColumnType other) {
    return ladder.indexOf(one.kind()) >= ladder.indexOf(other.kind()) ? one : other;
  }

  private static ColumnType joinNumbers(ColumnType one, ColumnType other) {
    if (INTEGERS.contains(one.kind()) && INTEGERS.contains(other.kind())) {
      return later(INTEGERS, one, other);
    } else if (isFloat(one) || isFloat(other)) {
      boolean doubleHoldsBoth =
          List.of(one.kind(), other.kind()).stream()
              .noneMatch(kind -> kind == Kind.INT64 || kind == Kind.DECIMAL);
      return doubleHoldsBoth ? ColumnType.FLOAT64 : ColumnType.DECIMAL;
    } else if (one.equals(ColumnType.DECIMAL) || other.equals(ColumnType.DECIMAL)) {
      return ColumnType.DECIMAL;
    }
    int scale = Math.max(one.scale(), other.scale());
    return ColumnType.decimal(Math.max(wholeDigits(one), wholeDigits(other)) + scale, scale);
  }

  /** The digits before the point of an integer or a bounded decimal. */
  public static int wholeDigits(ColumnType type) {
    int rank = INTEGERS.indexOf(type.kind());
    return rank >= 0 ? INTEGER_DIGITS.get(rank) : type.precision() - type.scale();
  }

  private static ColumnType joinSizes(ColumnType one, ColumnType other) {
    Kind kind = one.kind();
    if (kind == Kind.ARRAY) {
      return ColumnType.arrayOf(join(one.items(), other.items()));
    }
    boolean unbounded =
        kind == Kind.BITS
            || ((kind == Kind.TEXT || kind == Kind.BYTES)
                && (one.precision() == 0 || other.precision() == 0));
    return ColumnType.sized(kind, unbounded ? 0 : Math.max(one.precision(), other.precision()));
  }
}
