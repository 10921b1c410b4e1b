package io.tailrace.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import org.postgresql.util.ByteConverter;

/**
 * The types whose values are sent as PostgreSQL stores them, which spares both sides the text. The
 * driver does that for single parameters, but neither for COPY nor for arrays of most types.
 */
enum BinaryForm {
  BOOL(Oid.BOOL, Oid.BOOL_ARRAY),
  INT2(Oid.INT2, Oid.INT2_ARRAY),
  INT4(Oid.INT4, Oid.INT4_ARRAY),
  INT8(Oid.INT8, Oid.INT8_ARRAY),
  FLOAT4(Oid.FLOAT4, Oid.FLOAT4_ARRAY),
  FLOAT8(Oid.FLOAT8, Oid.FLOAT8_ARRAY),
  NUMERIC(Oid.NUMERIC, Oid.NUMERIC_ARRAY),
  DATE(Oid.DATE, Oid.DATE_ARRAY),
  TIME(Oid.TIME, Oid.TIME_ARRAY),
  TIMESTAMP(Oid.TIMESTAMP, Oid.TIMESTAMP_ARRAY),
  TIMESTAMPTZ(Oid.TIMESTAMPTZ, Oid.TIMESTAMPTZ_ARRAY),
  UUID(Oid.UUID, Oid.UUID_ARRAY),
  BYTEA(Oid.BYTEA, Oid.BYTEA_ARRAY),
  TEXT(Oid.TEXT, Oid.TEXT_ARRAY),
  JSONB(Oid.JSONB, Oid.JSONB_ARRAY);

  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final long EPOCH_SECOND = EPOCH_DAY * 86_400;

  /** Past the last timestamp and before the first, yet no overflow in microseconds. */
  private static final long BEYOND_SECONDS = Long.MAX_VALUE / 1_000_000 - 1;

  /** So many digits, and three zeros to fill their last group, still fit a long. */
  private static final int SHORT_NUMBER = 15;

  private static final int GROUP = 10_000;
  private static final int NEGATIVE = 0x4000;

  // A numeric without digits says what it is in its sign.
  private static final long NAN = 0xC000_0000L;
  private static final long INFINITY = 0xD000_0000L;
  private static final long MINUS_INFINITY = 0xF000_0000L;

  final int oid;
  final int arrayOid;
  final String arrayType = name().toLowerCase(Locale.ROOT) + "[]";

  BinaryForm(int oid, int arrayOid) {
    this.oid = oid;
    this.arrayOid = arrayOid;
  }

  /** The form of a type without its size, as we or the database's catalog name it. */
  static Optional<BinaryForm> of(String sqlType) {
    return Optional.ofNullable(
        switch (sqlType) {
          case "boolean" -> BOOL;
          case "smallint" -> INT2;
          case "integer" -> INT4;
          case "bigint" -> INT8;
          case "real" -> FLOAT4;
          case "double precision" -> FLOAT8;
          case "numeric" -> NUMERIC;
          case "date" -> DATE;
          case "time without time zone" -> TIME;
          case "timestamp without time zone" -> TIMESTAMP;
          case "timestamp with time zone", "timestamptz" -> TIMESTAMPTZ;
          case "uuid" -> UUID;
          case "bytea" -> BYTEA;
          case "text", "varchar", "character varying", "bpchar", "json" -> TEXT;
          case "jsonb" -> JSONB;
          default -> null;
        });
  }

  boolean isReadBy(int type) {
    return type == oid
        || (this == TEXT && (type == Oid.VARCHAR || type == Oid.BPCHAR || type == Oid.JSON));
  }

  /** Writes a value's length, and then the value. */
  BinaryOutput write(@Nullable Object value, BinaryOutput out) {
    if (value == null) {
      return out.int32(BinaryOutput.NULL);
    }
    return switch (this) {
      case BOOL -> out.int32(1).int8((Boolean) value ? 1 : 0);
      case INT2 -> out.int32(2).int16(((Long) value).intValue());
      case INT4 -> out.int32(4).int32(((Long) value).intValue());
      case INT8 -> out.int32(8).int64((Long) value);
      case FLOAT4 -> out.int32(4).int32(Float.floatToIntBits((Float) value));
      case FLOAT8 -> out.int32(8).int64(Double.doubleToLongBits((Double) value));
      case NUMERIC ->
          value instanceof BigDecimal number
              ? numeric(number, out)
              : out.int32(8).int64(notFinite((Double) value));
      case DATE -> out.int32(4).int32(days((LocalDate) value));
      case TIME -> out.int32(8).int64(((Duration) value).toNanos() / 1000);
      case TIMESTAMP, TIMESTAMPTZ -> out.int32(8).int64(micros(value));
      case UUID -> out.sized(HexFormat.of().parseHex(((String) value).replace("-", "")));
      case BYTEA -> out.sized((byte[]) value);
      case TEXT -> out.sized(((String) value).getBytes(UTF_8));
      // The first byte is the version of the format.
      case JSONB -> out.sized(("\1" + value).getBytes(UTF_8));
    };
  }

  /** The driver's conversion of an everyday number would make a fifth of a load's garbage. */
  private static BinaryOutput numeric(BigDecimal number, BinaryOutput out) {
    int scale = number.scale();
    if (scale < 0 || number.precision() > SHORT_NUMBER) {
      return out.sized(ByteConverter.numeric(number));
    }
    // The digits go in groups of four, which are counted from the decimal point.
    int fractionGroups = (scale + 3) / 4;
    long digits = number.abs().scaleByPowerOfTen(4 * fractionGroups).longValue();
    int groups = 1;
    long firstGroup = 1;
    for (; digits / firstGroup >= GROUP; firstGroup *= GROUP) {
      groups++;
    }
    out.int32(8 + 2 * groups).int16(groups).int16(groups - 1 - fractionGroups);
    out.int16(number.signum() < 0 ? NEGATIVE : 0).int16(scale);
    for (long group = firstGroup; group > 0; group /= GROUP) {
      out.int16((int) (digits / group % GROUP));
    }
    return out;
  }

  private static long notFinite(double number) {
    return Double.isNaN(number) ? NAN : number > 0 ? INFINITY : MINUS_INFINITY;
  }

  /** A date that is out of range stays so, for the server to refuse. */
  private static int days(LocalDate date) {
    int limit = ValueText.isFinite(date) ? 1 : 0;
    long days = date.toEpochDay() - EPOCH_DAY;
    return (int) Math.max(Integer.MIN_VALUE + limit, Math.min(Integer.MAX_VALUE - limit, days));
  }

  private static long micros(Object value) {
    Instant time =
        value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
    long seconds = time.getEpochSecond() - EPOCH_SECOND;
    if (!ValueText.isFinite(value)) {
      return seconds > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    }
    return Math.max(-BEYOND_SECONDS, Math.min(BEYOND_SECONDS, seconds)) * 1_000_000
        + time.getNano() / 1000;
  }
}
