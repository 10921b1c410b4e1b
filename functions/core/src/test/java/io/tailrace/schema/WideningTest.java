package io.tailrace.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WideningTest {
  /** Each type with a value at its edge. */
  private static final List<Map.Entry<ColumnType, String>> SAMPLES =
      List.of(
          sample("boolean", "true"),
          sample("smallint", "-32768"),
          sample("integer", "2147483647"),
          sample("bigint", "-9223372036854775808"),
          sample("decimal(4,3)", "9.999"),
          sample("decimal(30,0)", "9".repeat(30)),
          sample("decimal", "0." + "1".repeat(90)),
          sample("real", "3.4028235E38"),
          sample("double precision", "2.2250738585072014E-308"),
          sample("varchar(2)", "😀é"),
          sample("text", "007"),
          sample("uuid", "123e4567-e89b-42d3-a456-426614174000"),
          sample("json", "{\"a\":1.10}"),
          sample("bit(3)", "011"),
          sample("bit(5)", "00011"),
          sample("bytea", "00ff"),
          sample("date", "0044-03-15 BC"),
          sample("time", "-838:59:59.000001"),
          sample("timetz", "12:00:00+05:30"),
          sample("interval", "1 year"),
          sample("timestamp(3)", "9999-12-31 23:59:59.999"),
          sample("timestamptz", "infinity"),
          sample("integer[]", "[1,null]"),
          sample("text[]", "[\"a\\\"b\"]"));

  private static Map.Entry<ColumnType, String> sample(String type, String value) {
    return Map.entry(TypeNames.parse(type).orElseThrow(), value);
  }

  @Test
  void namesAndValuesReadBackAsWritten() {
    for (var sample : SAMPLES) {
      ColumnType type = sample.getKey();
      assertThat(TypeNames.parse(type.toString())).contains(type);
      assertThat(ValueText.of(ValueParser.parse(sample.getValue(), type), type))
          .isEqualTo(sample.getValue());
    }
  }

  @Test
  void everyPairJoinsToOneTypeThatHoldsBothAndNeverNarrows() {
    for (var one : SAMPLES) {
      for (var other : SAMPLES) {
        ColumnType from = one.getKey();
        ColumnType joined = Widening.join(from, other.getKey());
        String pair = from + " and " + other.getKey();
        assertThat(Widening.join(other.getKey(), from)).as(pair).isEqualTo(joined);
        assertThat(Widening.join(joined, from)).as(pair).isEqualTo(joined);
        Object value = ValueParser.parse(one.getValue(), from);
        Object widened = Conversion.convert(value, from, joined);
        assertThat(Conversion.fits(widened, joined)).as(pair).isTrue();
        if (joined.kind() != ColumnType.Kind.BYTES && joined.kind() != ColumnType.Kind.ARRAY) {
          assertThat(ValueText.canonical(Conversion.convert(widened, joined, from)))
              .as(pair)
              .isEqualTo(ValueText.canonical(value));
        }
      }
    }
  }
}
