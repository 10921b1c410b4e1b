package io.tailrace.decode.file;

import io.tailrace.decode.dms.UncertainTime;
import io.tailrace.model.ColumnType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Reads the times of a Parquet file that Spark wrote in its old calendar. That one is Julian before
 * October 1582, and has other offsets for most time zones before 1900.
 *
 * @param metadata the key-value pairs of the file's footer
 */
record SparkCalendar(Map<String, String> metadata) {
  private static final String KEYS = "org.apache.spark.";
  private static final Set<String> UTC = Set.of("UTC", "Etc/UTC", "GMT", "Z", "+00:00");
  private static final LocalDate FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15);
  private static final int FIRST_YEAR_OF_EQUAL_OFFSETS = 1900;
  private static final long MILLIS_PER_DAY = 86_400_000;

  /** The field itself, unless the old calendar may have shifted its values. */
  ParquetField corrected(PrimitiveType column, ParquetField field) {
    if (field.type().equals(ColumnType.DATE) && mayBeOld("3.0", "legacyDateTime")) {
      return mapped(field, value -> date((LocalDate) value));
    }
    boolean oldTimestamp =
        column.getPrimitiveTypeName() == PrimitiveTypeName.INT96
            ? mayBeOld("3.1", "legacyINT96")
            : column.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time
                && time.isAdjustedToUTC()
                && mayBeOld("3.0", "legacyDateTime");
    return oldTimestamp ? mapped(field, this::timestamp) : field;
  }

  private static ParquetField mapped(ParquetField field, UnaryOperator<Object> correction) {
    return new ParquetField(field.type(), field.value().andThen(correction));
  }

  /** Early releases state no version, and neither do other writers that copy Spark's schema. */
  private boolean mayBeOld(String firstNewVersion, String flag) {
    String version = metadata.get(KEYS + "version");
    return metadata.containsKey(KEYS + flag)
        || (version == null
            ? metadata.containsKey(KEYS + "sql.parquet.row.metadata")
            : version.matches("[0-9]\\..*") && version.compareTo(firstNewVersion) < 0);
  }

  private Object date(LocalDate stored) {
    if (!stored.isBefore(FIRST_GREGORIAN_DAY)) {
      return stored;
    } else if (!metadata.containsKey(KEYS + "version")) {
      return UncertainTime.of(stored);
    }
    Calendar old = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC));
    old.setTimeInMillis(stored.toEpochDay() * MILLIS_PER_DAY);
    int year = old.get(Calendar.YEAR);
    try {
      return LocalDate.of(
          old.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
          old.get(Calendar.MONTH) + 1,
          old.get(Calendar.DAY_OF_MONTH));
    } catch (DateTimeException onlyJulianLeapDay) {
      return UncertainTime.of(stored);
    }
  }

  /** Only UTC is known to have had the same offset in both calendars. */
  private Object timestamp(Object stored) {
    LocalDateTime time =
        stored instanceof Instant instant
            ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
            : (LocalDateTime) stored;
    if (time.getYear() >= FIRST_YEAR_OF_EQUAL_OFFSETS) {
      return stored;
    } else if (UTC.contains(metadata.getOrDefault(KEYS + "timeZone", ""))
        && date(time.toLocalDate()) instanceof LocalDate day) {
      LocalDateTime meant = time.with(day);
      return stored instanceof Instant ? meant.toInstant(ZoneOffset.UTC) : meant;
    }
    return UncertainTime.of(stored);
  }
}
