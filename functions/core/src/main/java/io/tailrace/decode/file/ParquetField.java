package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.ColumnType;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The type of a Parquet column, together with the way to read its values. */
record ParquetField(ColumnType type, Function<ColumnReader, Object> value) {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  /** {@code utcTimestamps} is the type to give timestamps that are flagged as UTC. */
  static ParquetField of(PrimitiveType column, ColumnType utcTimestamps) {
    LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
    return switch (column.getPrimitiveTypeName()) {
      case BOOLEAN -> new ParquetField(ColumnType.BOOLEAN, ColumnReader::getBoolean);
      case FLOAT -> new ParquetField(ColumnType.FLOAT32, ColumnReader::getFloat);
      case DOUBLE -> new ParquetField(ColumnType.FLOAT64, ColumnReader::getDouble);
      case INT32 -> ofNumber(logical, ColumnType.INT32, ColumnReader::getInteger, utcTimestamps);
      case INT64 -> ofNumber(logical, ColumnType.INT64, ColumnReader::getLong, utcTimestamps);
      case INT96 -> new ParquetField(ColumnType.DATETIME, in -> impalaTime(in.getBinary()));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> ofBytes(logical);
    };
  }

  private static ParquetField ofNumber(
      @Nullable LogicalTypeAnnotation logical,
      ColumnType plain,
      ToLongFunction<ColumnReader> number,
      ColumnType utcTimestamps) {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return new ParquetField(
          type(decimal), in -> BigDecimal.valueOf(number.applyAsLong(in), decimal.getScale()));
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return new ParquetField(ColumnType.DATE, in -> LocalDate.ofEpochDay(in.getInteger()));
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      ChronoUnit unit = ChronoUnit.valueOf(time.getUnit().name());
      return new ParquetField(ColumnType.TIME, in -> Duration.of(number.applyAsLong(in), unit));
    } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
      ChronoUnit unit = ChronoUnit.valueOf(time.getUnit().name());
      Function<ColumnReader, Instant> instant = in -> Instant.EPOCH.plus(in.getLong(), unit);
      return time.isAdjustedToUTC() && utcTimestamps.equals(ColumnType.INSTANT)
          ? new ParquetField(ColumnType.INSTANT, instant::apply)
          : new ParquetField(ColumnType.DATETIME, in -> wallClock(instant.apply(in)));
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      int bits = integer.getBitWidth() + (integer.isSigned() ? 0 : 1);
      if (bits > Long.SIZE) {
        return new ParquetField(
            ColumnType.UINT64, in -> new BigDecimal(Long.toUnsignedString(in.getLong())));
      } else if (bits == Integer.SIZE + 1) {
        return new ParquetField(ColumnType.INT64, in -> Integer.toUnsignedLong(in.getInteger()));
      } else if (bits <= Short.SIZE) {
        return new ParquetField(ColumnType.INT16, number::applyAsLong);
      }
    }
    return new ParquetField(plain, number::applyAsLong);
  }

  private static ParquetField ofBytes(@Nullable LogicalTypeAnnotation logical) {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return new ParquetField(
          type(decimal),
          in -> new BigDecimal(new BigInteger(in.getBinary().getBytes()), decimal.getScale()));
    } else if (logical instanceof StringLogicalTypeAnnotation
        || logical instanceof EnumLogicalTypeAnnotation) {
      // DMS writes as a string whatever Parquet has no type for, such as a UUID or JSON.
      return new ParquetField(ColumnType.UNTYPED, in -> text(in.getBinary()));
    } else if (logical instanceof JsonLogicalTypeAnnotation) {
      return new ParquetField(ColumnType.JSON, in -> text(in.getBinary()));
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return new ParquetField(ColumnType.UUID, in -> uuid(in.getBinary().toByteBuffer()));
    } else if (logical instanceof Float16LogicalTypeAnnotation) {
      return new ParquetField(ColumnType.FLOAT32, in -> halfFloat(in.getBinary()));
    }
    return new ParquetField(ColumnType.BYTES, in -> in.getBinary().getBytes());
  }

  private static ColumnType type(DecimalLogicalTypeAnnotation decimal) {
    return ColumnType.decimal(decimal.getPrecision(), decimal.getScale());
  }

  /** The quick conversion replaces bad bytes, so its result is checked when it may have. */
  private static String text(Binary value) {
    String text = value.toStringUsingUTF8();
    try {
      return text.indexOf('\ufffd') < 0
          ? text
          : UTF_8.newDecoder().decode(value.toByteBuffer()).toString();
    } catch (CharacterCodingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. */
  private static float halfFloat(Binary value) {
    short bits = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN).getShort();
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (0x400 + fraction), exponent - 25);
        };
    return bits < 0 ? -magnitude : magnitude;
  }

  private static String uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }

  private static LocalDateTime wallClock(Instant time) {
    return LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC);
  }

  private static LocalDateTime impalaTime(Binary value) {
    ByteBuffer bytes = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long nanoOfDay = bytes.getLong();
    return LocalDate.ofEpochDay(bytes.getInt() - JULIAN_DAY_OF_EPOCH)
        .atStartOfDay()
        .plusNanos(nanoOfDay);
  }
}
