package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static io.tailrace.testing.Records.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.kafka.NotAKafkaEvent;
import io.tailrace.model.Change;
import io.tailrace.model.Json;
import io.tailrace.model.RawRecord;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Recording;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaEventsTest {
  private static final String GOOD =
      "{'topic':'t','partition':0,'offset':9,'value':'eyJpZCI6N30='}";

  @ParameterizedTest
  @ValueSource(
      strings = {"", "[]", "{}", "{'Records':[]}", "{'records':{'t-0':[", "{'records':{}} x"})
  void refusesWhatIsNoKafkaEvent(String event) {
    assertThatThrownBy(() -> decode(event))
        .isInstanceOf(NotAKafkaEvent.class)
        .hasMessageStartingWith("This is not a Kafka event: ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7",
        "{'topic':'t','value':'e30='}",
        "{'topic':'t','offset':1,'value':'not base64!'}",
        "{'topic':'t','offset':1,'value':{'id':7}}",
        "{'topic':'t','offset':1,'value':'eyJpZCI6'}",
        "{'topic':'t','offset':1,'value':'AAAAAAH/'}",
        "{'topic':'t','offset':1,'value':'ImJhcmUi'}",
        "{'topic':'t','offset':1,'value':'e30='}",
        "{'topic':'t','offset':1,'key':'eyJpZCI6','value':'eyJpZCI6N30='}"
      })
  void setsABadRecordAsideWholeAndGoesOn(String bad) {
    Decoded decoded = decode("{'records':{'t-0':[" + bad + "," + GOOD + "]}}");

    assertThat(decoded.lines()).containsExactly("INSERT id=7");
    assertThat(decoded.rejected).hasSize(1);
    RawRecord kept = decoded.rejected.get(0).kept();
    Decoded again = new Decoded();
    assertThat(new JsonLines(Rules.NONE).replay(kept, again)).isTrue();
    assertThat(again.rejected.get(0).kept().content()).isEqualTo(kept.content());
  }

  @Test
  void leavesOtherDecodersTheirKeptRecords() {
    RawRecord foreign = new RawRecord("dms-row", new byte[0]);

    assertThat(new JsonLines(Rules.NONE).replay(foreign, new Decoded())).isFalse();
  }

  @Test
  void readsAnEventHoweverItsJsonIsSpelled() {
    byte[] event = new Recording("mysql-types").events(1000).get(0);
    String pretty = "\uFEFF" + Json.MAPPER.readTree(event).toPrettyString().replace("\n", "\r\n");
    String escaped = new String(event, UTF_8).replace("/", "\\/").replace("=", "\\u003d");

    List<String> expected = Decoded.ofEvents(List.of(event)).lines();
    for (String spelling : List.of(pretty, escaped)) {
      Decoded decoded = new Decoded();
      new KafkaEvents(Rules.NONE)
          .decode(new ByteArrayInputStream(spelling.getBytes(UTF_8)), decoded);
      assertThat(decoded.lines()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"n", "na", "nam"})
  void aKnownSchemaIsRecognisedAtEveryBase64Alignment(String column) {
    String prefix =
        "{'schema':{'type':'struct','fields':[{'field':'%s','type':'int16'}]},'payload':"
            .formatted(column);
    List<String> endings = List.of("{'%s':0}}", "{'%s':1}}\n", " {'%s':2}}", "{'%s':3},'more':{}}");
    Decoded decoded =
        Decoded.of(
            IntStream.range(0, 4)
                .mapToObj(i -> record(i, null, prefix + endings.get(i).formatted(column)))
                .toArray(KafkaRecord[]::new));

    assertThat(decoded.lines())
        .isEqualTo(IntStream.range(0, 4).mapToObj(i -> "INSERT " + column + "=" + i).toList());
    assertThat(decoded.changes.stream().map(KafkaEventsTest::schema).distinct()).hasSize(1);
  }

  @Test
  void aKeyThatBreaksAfterAKnownSchemaIsStillNoticed() {
    String key = "{'schema':{'type':'struct','fields':[{'field':'id'}]},'payload':{'id':1}}";

    Decoded decoded =
        Decoded.of(record(0, key, "{'id':1}"), record(1, key.replace("1}}", ""), "{'id':1}"));

    assertThat(decoded.changes).hasSize(1);
    assertThat(decoded.messages())
        .singleElement()
        .asString()
        .contains("offset 1: its JSON is cut off");
  }

  @Test
  void moreSchemasThanTheCacheHoldsAreStillToldApart() {
    String value = "{'schema':{'type':'struct','fields':[{'field':'c%1$d','type':'int16'}]},";
    List<KafkaRecord> records = new ArrayList<>();
    for (int i = 0; i < 1400; i++) {
      records.add(record(i, null, (value + "'payload':{'c%1$d':1}}").formatted(i % 700)));
    }

    Decoded decoded = Decoded.ofEvents(List.of(KafkaRecord.event(records)));

    assertThat(decoded.changes.stream().map(change -> schema(change).toString()))
        .hasSize(1400)
        .allMatch(schema -> schema.contains("smallint"));
  }

  @Test
  void rowsThatDifferOnlyInTheirNullsShareASchema() {
    Decoded decoded =
        Decoded.of(record(0, null, "{'a':1,'b':'x'}"), record(1, null, "{'a':null,'b':'y'}"));

    assertThat(schema(decoded.changes.get(1))).isSameAs(schema(decoded.changes.get(0)));
  }

  @Test
  void refusesEndlessNestingAndWidth() {
    String wide =
        String.join(",", IntStream.range(0, 5000).mapToObj(i -> "'c" + i + "':0").toList());

    Decoded decoded =
        Decoded.of(record(0, null, "[".repeat(100_000)), record(1, null, "{" + wide + "}"));

    assertThat(decoded.messages().get(0)).contains("nested more than 200 deep");
    assertThat(decoded.messages().get(1)).contains("more than 4096 columns");
  }

  private static Object schema(Change change) {
    return ((Change.Upsert) change).row().schema();
  }

  private static Decoded decode(String event) {
    return Decoded.ofEvents(List.of(json(event).getBytes(UTF_8)));
  }
}
