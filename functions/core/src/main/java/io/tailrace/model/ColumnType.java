package io.tailrace.model;

import org.jspecify.annotations.Nullable;

/**
 * A column's type, apart from any database.
 *
 * @param precision digits of a decimal, characters of text, bytes of binary, bits of a bit string;
 *     0 means unbounded. For times it is the number of fractional digits.
 * @param scale the fractional digits of a bounded decimal
 * @param element the type of an array's elements, which is never an array itself
 */
public record ColumnType(Kind kind, int precision, int scale, @Nullable ColumnType element) {
  /** The kinds of value, each with the one Java class that carries it in a {@link Row}. */
  public enum Kind {
    /** Only null has been seen so far. */
    UNKNOWN,
    /** {@code Boolean}. */
    BOOLEAN,
    /** {@code Long}. */
    INT16,
    /** {@code Long}. */
    INT32,
    /** {@code Long}. */
    INT64,
    /** {@code BigDecimal}, or {@code Double} for NaN and the infinities. */
    DECIMAL,
    /** {@code Float}. */
    FLOAT32,
    /** {@code Double}. */
    FLOAT64,
    /** {@code String}. */
    TEXT,
    /** {@code String} from a format without types: parsed as its column's type, else text. */
    UNTYPED,
    /** {@code String} in lower case with hyphens. */
    UUID,
    /** {@code String} of JSON. */
    JSON,
    /** {@code String} of 0 and 1, the most significant bit first. */
    BITS,
    /** {@code byte[]}. */
    BYTES,
    /** {@code byte[]} of extended WKB, as {@link Ewkb} writes it. */
    GEOMETRY,
    /** {@code LocalDate}; MAX and MIN are the infinities. */
    DATE,
    /** {@code Duration} since midnight, which may be negative or longer than a day. */
    TIME,
    /** {@code String}: a time of day with its offset. */
    ZONED_TIME,
    /** {@code String} that PostgreSQL reads as an interval. */
    INTERVAL,
    /** {@code LocalDateTime}; MAX and MIN are the infinities. */
    DATETIME,
    /** {@code Instant}; MAX and MIN are the infinities. */
    INSTANT,
    /** {@code List} of the element type's values, nulls included. */
    ARRAY;

    public boolean isInteger() {
      return this == INT16 || this == INT32 || this == INT64;
    }
  }

  /** The finest fraction of a second that the destinations store. */
  public static final int MICROSECOND_DIGITS = 6;

  public static final ColumnType UNKNOWN = of(Kind.UNKNOWN);
  public static final ColumnType BOOLEAN = of(Kind.BOOLEAN);
  public static final ColumnType INT16 = of(Kind.INT16);
  public static final ColumnType INT32 = of(Kind.INT32);
  public static final ColumnType INT64 = of(Kind.INT64);
  public static final ColumnType UINT64 = decimal(20, 0);
  public static final ColumnType DECIMAL = of(Kind.DECIMAL);
  public static final ColumnType FLOAT32 = of(Kind.FLOAT32);
  public static final ColumnType FLOAT64 = of(Kind.FLOAT64);
  public static final ColumnType TEXT = of(Kind.TEXT);
  public static final ColumnType UNTYPED = of(Kind.UNTYPED);
  public static final ColumnType UUID = of(Kind.UUID);
  public static final ColumnType JSON = of(Kind.JSON);
  public static final ColumnType BITS = of(Kind.BITS);
  public static final ColumnType BYTES = of(Kind.BYTES);
  public static final ColumnType GEOMETRY = of(Kind.GEOMETRY);
  public static final ColumnType DATE = of(Kind.DATE);
  public static final ColumnType TIME = sized(Kind.TIME, MICROSECOND_DIGITS);
  public static final ColumnType ZONED_TIME = of(Kind.ZONED_TIME);
  public static final ColumnType INTERVAL = of(Kind.INTERVAL);
  public static final ColumnType DATETIME = sized(Kind.DATETIME, MICROSECOND_DIGITS);
  public static final ColumnType INSTANT = sized(Kind.INSTANT, MICROSECOND_DIGITS);

  private static ColumnType of(Kind kind) {
    return sized(kind, 0);
  }

  public static ColumnType sized(Kind kind, int precision) {
    return new ColumnType(kind, precision, 0, null);
  }

  /** A negative scale, or one beyond the precision, becomes the plain type that holds the same. */
  public static ColumnType decimal(int precision, int scale) {
    if (precision <= 0) {
      return of(Kind.DECIMAL);
    }
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return new ColumnType(Kind.DECIMAL, digits, Math.max(scale, 0), null);
  }

  public static ColumnType arrayOf(ColumnType element) {
    return new ColumnType(Kind.ARRAY, 0, 0, element);
  }

  /** The element type of an array. */
  public ColumnType items() {
    return element == null ? TEXT : element;
  }

  /** The name that {@link TypeNames#parse} reads back. */
  @Override
  public String toString() {
    return TypeNames.format(this);
  }
}
