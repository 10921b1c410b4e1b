package io.tailrace.rules;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** What a number counts when it stands for a time: since 1970, or since midnight. */
public enum EpochUnit {
  DAYS(ChronoUnit.DAYS),
  SECONDS(ChronoUnit.SECONDS),
  MILLISECONDS(ChronoUnit.MILLIS),
  MICROSECONDS(ChronoUnit.MICROS),
  NANOSECONDS(ChronoUnit.NANOS);

  private static final BigDecimal NANOS_PER_SECOND = BigDecimal.valueOf(1_000_000_000);

  private final BigDecimal nanos;

  EpochUnit(ChronoUnit unit) {
    nanos = BigDecimal.valueOf(unit.getDuration().toNanos());
  }

  /** So many units as a value of a date or time type. */
  Object read(BigDecimal count, ColumnType type) {
    try {
      BigDecimal[] parts = count.multiply(nanos).divideAndRemainder(NANOS_PER_SECOND);
      Duration length = Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValueExact());
      return switch (type.kind()) {
        case TIME, INTERVAL -> Conversion.convert(length, ColumnType.TIME, type);
        default -> Conversion.convert(Instant.EPOCH.plus(length), ColumnType.INSTANT, type);
      };
    } catch (ArithmeticException | DateTimeException e) {
      throw new InvalidValue("in its `epoch_unit` it is out of range, or finer than nanoseconds");
    }
  }
}
