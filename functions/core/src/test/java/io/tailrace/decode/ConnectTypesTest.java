package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static io.tailrace.testing.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Column;
import io.tailrace.model.Row;
import io.tailrace.model.ValueText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these tables, ~ is io.debezium., ^ is Connect's package and @ a propagated parameter. */
class ConnectTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'type':'int8' | -128 | smallint | -128
          'type':'float' | 'NaN' | real | NaN
          'type':'double' | -0.0 | double precision | -0.0
          'type':'bytes','name':'^Decimal','parameters':{'scale':'2','connect.decimal.precision':'6'} | '/x8=' | decimal(6,2) | -2.25
          'type':'bytes','name':'^Decimal','parameters':{'scale':'5'} | 12345678901234567890.12345 | decimal | 12345678901234567890.12345
          'type':'struct','name':'~data.VariableScaleDecimal' | {'scale':1,'value':'Dw=='} | decimal | 1.5
          'type':'int64','parameters':{'@type':'BIGINT UNSIGNED'} | -1 | decimal(20,0) | 18446744073709551615
          'type':'string','parameters':{'@type':'DECIMAL','@length':'12','@scale':'4'} | '0.0001' | decimal(12,4) | 0.0001
          'type':'string','parameters':{'@type':'NUMERIC','@length':'131089'} | 'NAN' | decimal | NaN
          'type':'string','parameters':{'@type':'NUMERIC'} | 'NEGATIVE_INFINITY' | decimal | -Infinity
          'type':'array','items':{'type':'string'},'parameters':{'@type':'_NUMERIC'} | ['1.50',null] | decimal[] | [1.50,null]
          'type':'string','parameters':{'@type':'VARCHAR','@length':'30'} | 'cafe' | varchar(30) | cafe
          'type':'string','parameters':{'@type':'VARCHAR','@length':'2147483647'} | 'a' | text | a
          'type':'int32','name':'~time.Date' | -354285 | date | 1000-01-01
          'type':'int32','name':'~time.Date' | -2147472692 | date | infinity
          'type':'int64','name':'~time.MicroTime' | -3020399000000 | time | -838:59:59
          'type':'int64','name':'^Timestamp' | -1 | timestamp | 1969-12-31 23:59:59.999
          'type':'int64','name':'~time.NanoTimestamp' | 1000 | timestamp | 1970-01-01 00:00:00.000001
          'type':'int64','name':'~time.Timestamp' | -9223372036832400 | timestamp | -infinity
          'type':'string','name':'~time.IsoDate' | '2024-02-29Z' | date | 2024-02-29
          'type':'string','name':'~time.IsoTime' | '08:30:00.5Z' | time | 08:30:00.5
          'type':'string','name':'~time.ZonedTimestamp' | '2024-01-01T05:30:00+05:30' | timestamptz | 2024-01-01 00:00:00+00
          'type':'string','name':'~time.ZonedTimestamp' | '-0043-03-15T00:00:00Z' | timestamptz | 0044-03-15 00:00:00+00 BC
          'type':'int64','name':'~time.MicroDuration' | -86400000000 | interval | -24:00:00
          'type':'bytes','name':'~data.Bits','parameters':{'length':'10'} | 'AgI=' | bit(10) | 1000000010
          'type':'bytes','name':'~data.Bits','parameters':{'length':'2147483647'} | 'BQ==' | varbit | 101
          'type':'struct','name':'~data.geometry.Point' | {'x':1.0,'y':2.0,'srid':4326} | geometry | 0101000020e6100000000000000000f03f0000000000000040
          'type':'struct','fields':[{'field':'d','type':'int32','name':'^Date'}] | {'d':0,'x':[1]} | json | {"d":"1970-01-01","x":[1]}
          'type':'map','keys':{'type':'int32'},'values':{'type':'string'} | [[1,'a']] | json | [[1,"a"]]
          'type':'array','items':{'type':'array','items':{'type':'int32'}} | [[1],[]] | json | [[1],[]]
          'type':'new' | 9007199254740993 | bigint | 9007199254740993
          'type':'new' | 18446744073709551615 | decimal | 18446744073709551615
          'type':'new' | 1.0E21 | double precision | 1.0E21
          'type':'new' | 0.12345678901234567891 | decimal | 0.12345678901234567891
          'type':'new' | {'a':1.10} | json | {"a":1.10}
          """)
  void readsAValueExactly(String schema, String value, String type, String text) {
    Row row = decode(schema, value).row();

    Column column = row.schema().columns().get(0);
    assertThat(column.type()).hasToString(type);
    assertThat(ValueText.of(row.value(0), column.type())).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'type':'int16' | 32768
          'type':'int64' | 'secret'
          'type':'int64' | 1e999999999
          'type':'bytes' | 'secret!'
          'type':'bytes','name':'^Decimal','parameters':{'scale':'2000000000'} | 'AQ=='
          'type':'bytes','name':'^Decimal' | ''
          'type':'int32','name':'~time.Date' | 9223372036854775807
          'type':'string','name':'~time.ZonedTimestamp' | '-secret'
          'type':'array','items':{'type':'int32'} | 'secret'
          """)
  void setsAWrongValueAsideWithoutQuotingIt(String schema, String value) {
    Decoded decoded = decode(schema, value);

    assertThat(decoded.changes).isEmpty();
    assertThat(decoded.messages().get(0))
        .contains("cdc.shop.items-0 offset 0", "the value of c")
        .doesNotContain("secret");
    assertThat(decoded.rejected.get(0).table()).hasToString("shop.items");
  }

  @Test
  void aDefaultIsNoProofOfAnyRowsValue() {
    Row row = decode("'type':'string','default':'U'", "null").row();

    assertThat(row.value(0)).isNull();
    assertThat(row.schema().columns().get(0).fill()).isNull();
  }

  private static Decoded decode(String schema, String value) {
    String field =
        schema
            .replace("~", "io.debezium.")
            .replace("^", "org.apache.kafka.connect.data.")
            .replace("@", "__debezium.source.column.");
    String wrapped = "{'schema':{'type':'struct','fields':[{'field':'c',%s}]},'payload':{'c':%s}}";
    return Decoded.of(record(0, null, json(wrapped.formatted(field, value))));
  }
}
