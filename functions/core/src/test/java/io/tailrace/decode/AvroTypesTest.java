package io.tailrace.decode;

import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.AvroBytes.sized;
import static io.tailrace.testing.AvroBytes.uuidBytes;
import static io.tailrace.testing.Records.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Row;
import io.tailrace.model.ValueText;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AvroTypesTest {
  private final FramedTopic topic = new FramedTopic();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'type':'int','logicalType':'date'}                      | 19000            | DATE     | 2022-01-08
      {'type':'int','logicalType':'time-millis'}               | 1500             | TIME     | 00:00:01.5
      {'type':'long','logicalType':'time-micros'}              | 1500             | TIME     | 00:00:00.0015
      {'type':'long','logicalType':'timestamp-millis'}         | -1               | INSTANT  | 1969-12-31 23:59:59.999
      {'type':'long','logicalType':'timestamp-micros'}         | 1                | INSTANT  | 1970-01-01 00:00:00.000001
      {'type':'long','logicalType':'local-timestamp-nanos'}    | 1                | DATETIME | 1970-01-01 00:00:00.000000001
      {'type':'long','logicalType':'date'}                     | 7                | INT64    | 7
      {'type':'long','logicalType':'made-up'}                  | 7                | INT64    | 7
      {'type':'int','connect.type':'int16'}                    | 7                | INT16    | 7
      {'type':'long','connect.name':'io.debezium.time.MicroTimestamp'} | 1        | DATETIME | 1970-01-01 00:00:00.000001
      {'type':'enum','name':'Size','symbols':['S','M']}        | 1                | TEXT     | M
      """)
  void aNumberMeansWhatItsSchemaSays(String type, long number, ColumnType.Kind kind, String text) {
    Row row = topic.decode(recordOf("v", type), avro(number)).row();
    assertThat(row.schema().columns().get(0).type().kind()).isEqualTo(kind);
    assertThat(ValueText.of(row.value(0)).replace('T', ' ')).startsWith(text);
  }

  @Test
  void binaryLogicalTypesArriveExactly() {
    UUID id = UUID.fromString("123e4567-e89b-42d3-a456-426614174000");
    Row row =
        topic
            .decode(
                recordOf(
                    "price", "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
                    "round",
                        "{'type':'fixed','name':'F','size':1,'logicalType':'decimal','precision':2,'scale':-3}",
                    "any", "{'type':'bytes','logicalType':'big-decimal'}",
                    "id", "{'type':'fixed','name':'U','size':16,'logicalType':'uuid'}",
                    "wait", "{'type':'fixed','name':'D','size':12,'logicalType':'duration'}",
                    "ratio", "'double'"),
                avro(
                    sized(new byte[] {-1, 0}),
                    new byte[] {7},
                    sized(avro(sized(new byte[] {15}), 1)),
                    uuidBytes(id),
                    new byte[] {1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0},
                    Double.NaN))
            .row();
    assertThat(row.schema().columns().get(0).type()).isEqualTo(ColumnType.decimal(9, 2));
    assertThat(IntStream.range(0, 6).mapToObj(i -> ValueText.of(row.value(i))))
        .containsExactly("-2.56", "7000", "1.5", id.toString(), "P1M2DT0.003S", "NaN");
  }

  @Test
  void nestedValuesAreJsonWithoutTheNamesOfBranches() {
    String date = "{'type':'int','logicalType':'date'}";
    Row row =
        topic
            .decode(
                recordOf(
                    "either",
                        "['null','string',{'type':'record','name':'Day','fields':[{'name':'on','type':%s}]}]"
                            .formatted(date),
                    "map", "{'type':'map','values':['long','null']}",
                    "pairs",
                        "{'type':'array','items':{'type':'record','name':'MapEntry','fields':[{'name':'key','type':'int'},{'name':'value','type':'string'}]}}",
                    "list",
                        "{'type':'record','name':'Node','fields':[{'name':'next','type':['null','Node']}]}"),
                avro(2, 1, -2, 7, "a", 0, 5, "b", 1, 0, 1, 4, "x", 0, 1, 0))
            .row();
    assertThat(IntStream.range(0, 4).mapToObj(row::value))
        .containsExactly(
            json("{'on':'1970-01-02'}"),
            json("{'a':5,'b':null}"),
            json("[[4,'x']]"),
            json("{'next':{'next':null}}"));
  }

  @Test
  void aUnionAtTheTopIsTheRecordOfItsBranch() {
    assertThat(topic.decode("[\"null\"," + recordOf("n", "'int'") + "]", avro(1, 5)).lines())
        .containsExactly("INSERT n=5");
  }

  static Stream<Arguments> damage() {
    return Stream.of(
        Arguments.of("'string'", avro(Integer.MAX_VALUE - 16), "damaged"),
        Arguments.of("'bytes'", avro(-5), "damaged"),
        Arguments.of("'string'", sized(new byte[] {'a', -1}), "damaged"),
        Arguments.of("'boolean'", new byte[] {2}, "damaged"),
        Arguments.of("'long'", avro(1, 1), "damaged"),
        Arguments.of("'long'", new byte[] {-1}, "damaged"),
        Arguments.of("['null','long']", avro(2), "damaged"),
        Arguments.of("{'type':'array','items':'null'}", avro(Long.MAX_VALUE), "1000000 values"),
        Arguments.of("{'type':'map','values':'null'}", avro(Long.MIN_VALUE, 0), "1000000 values"),
        Arguments.of(
            "{'type':'array','items':{'type':'record','name':'N','fields':[{'name':'%s','type':'null'}]}}"
                .formatted("n".repeat(9000)),
            avro(400_000, 0),
            "longer than"),
        Arguments.of("{'type':'fixed','name':'F','size':2000000000}", avro(1), "longer than"),
        Arguments.of("'Row'", avro(1), "nested"),
        Arguments.of("'Unknown'", avro(1), "not valid Avro"),
        Arguments.of(doubling(30), avro(1), "more than 50000 types"));
  }

  private static String doubling(int level) {
    return level == 0
        ? "{'type':'fixed','name':'L0','size':1}"
        : "{'type':'record','name':'L%d','fields':[{'name':'a','type':%s},{'name':'b','type':'L%d'}]}"
            .formatted(level, doubling(level - 1), level - 1);
  }

  @ParameterizedTest(name = "{index}: {2}")
  @MethodSource("damage")
  void damageIsSetAsideBeforeItCostsMemory(String type, byte[] body, String why) {
    Decoded decoded = topic.decode(recordOf("v", type), body);
    assertThat(decoded.changes).isEmpty();
    assertThat(decoded.messages()).singleElement().asString().contains(why);
  }

  @Test
  void aReplacementCharacterThatWasSentStays() {
    assertThat(topic.decode(recordOf("v", "'string'"), avro("a\uFFFD")).row().value(0))
        .isEqualTo("a\uFFFD");
  }
}
