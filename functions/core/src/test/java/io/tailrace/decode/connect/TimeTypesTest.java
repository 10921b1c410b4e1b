package io.tailrace.decode.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.json.JsonValues;
import io.tailrace.model.ValueText;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Date | {"year":1,"month":2,"day":3} | 0001-02-03
          Time | {"hour":24,"minute":0,"second":0,"nanos":0} | 24:00:00
          TimestampPrecision6SourceColumn_at | {"specialValue":"NEGATIVE_INFINITY"} | -infinity
          ZonedTime | {"hour":1,"minute":2,"second":3,"offsetSeconds":-1800} | 01:02:03-00:30
          ZonedTimestamp | {"specialValue":"POSITIVE_INFINITY"} | infinity
          Duration | {"hours":-1,"minutes":-2,"seconds":0,"nanos":-5000} | -01:02:00.000005
          """)
  void readsStructuredTimes(String name, String json, String text) {
    ConnectType type = TimeTypes.named("io.debezium.time.Structured" + name);
    assertThat(ValueText.of(type.read(JsonValues.parse(json)))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "9999-12-31T23:59:59.9999999, true",
    "0001-01-01T00:00:00, true",
    "2500-06-01T08:00:00.1234567, true",
    "2026-06-01T08:00:00.1234567, true",
    "9999-12-31T23:59:59.999999999, false",
    "2026-06-01T08:00:00.123456784, false"
  })
  void undoesTheOverflowOfNanoseconds(LocalDateTime time, boolean fromSqlServer) {
    LocalDateTime epoch = LocalDate.EPOCH.atStartOfDay();
    Duration since = Duration.between(epoch, time);
    long wrapped = since.toSeconds() * 1_000_000_000L + since.toNanosPart();
    assertThat(TimeTypes.unwrapped(epoch.plusNanos(wrapped), fromSqlServer)).isEqualTo(time);
  }
}
