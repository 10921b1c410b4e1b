package io.tailrace.decode;

import static io.tailrace.testing.AvroBytes.apicurio;
import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.confluent;
import static io.tailrace.testing.AvroBytes.glue;
import static io.tailrace.testing.AvroBytes.glueZlib;
import static io.tailrace.testing.AvroBytes.longBytes;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.AvroBytes.uuidBytes;
import static io.tailrace.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.kafka.Message.Header;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaId.Kind;
import io.tailrace.rules.Rules;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FramingsTest {
  /** As a long, these bytes are also the framing of schema 1 around a valid number. */
  private static final long LOOKS_FRAMED = 0x01_80_80_01L;

  private final FramedTopic topic = new FramedTopic();
  private final int key = topic.register(recordOf("id", "'long'"));
  private final int row = topic.register(recordOf("id", "'long'", "name", "'string'"));

  @Test
  void oneTopicMixesEveryFramingWithPlainJson() {
    UUID uuid = new UUID(9, row);
    byte[] body = avro(1, "a");
    byte[] text = json("{'id':1,'name':'a'}").getBytes(UTF_8);
    int jsonSchema = topic.register("JSON", json("{'type':'object'}"));
    Decoded decoded =
        topic.decode(
            topic.message(null, text),
            topic.message(null, confluent(row, body)),
            topic.message(null, confluent(row, body)),
            topic.message(null, avro(new byte[] {1}, uuidBytes(uuid), body)),
            topic.message(
                null,
                body,
                new Header("__value_schema_id", confluent(99, avro())),
                new Header("__value_schema_id", confluent(row, avro()))),
            topic.message(null, apicurio(row, body)),
            topic.message(null, body, new Header("apicurio.value.globalId", longBytes(row))),
            topic.message(
                null,
                text,
                new Header("apicurio.value.contentId", longBytes(row)),
                new Header("apicurio.value.encoding", "JSON".getBytes(UTF_8))),
            topic.message(null, glue(uuid, body)),
            topic.message(null, glueZlib(uuid, body)),
            topic.message(null, confluent(jsonSchema, text)),
            topic.message(null, glueZlib(new UUID(9, jsonSchema), text)),
            topic.message(null, text));
    assertThat(decoded.messages()).isEmpty();
    assertThat(decoded.lines()).hasSize(13).containsOnly("INSERT id=1 name=a");
    assertThat(topic.fetched)
        .doesNotHaveDuplicates()
        .extracting(SchemaId::kind)
        .containsOnly(Kind.values());
  }

  @Test
  void aConvertersJsonSchemaGivesTheTypes() {
    int described =
        topic.register(
            "JSON",
            json(
                "{'type':'object','properties':{'day':{'connect.index':0,'oneOf':[{'type':'null'},{'type':'integer','title':'io.debezium.time.Date','connect.type':'int32'}]}}}"));
    int connect =
        topic.register(
            "KCONNECT",
            json(
                "{'type':'struct','fields':[{'field':'day','type':'int32','name':'io.debezium.time.Date'}]}"));
    Decoded decoded =
        topic.decode(
            topic.message(null, confluent(described, json("{'day':1}").getBytes(UTF_8))),
            topic.message(
                null,
                json("{'schemaId':%d,'payload':{'day':1}}".formatted(connect)).getBytes(UTF_8)));
    assertThat(decoded.lines()).containsExactly("INSERT day=1970-01-02", "INSERT day=1970-01-02");
  }

  @Test
  void aTriggersSchemaMetadataStandsForThePrefixAndIsKept() {
    String record =
        "{'topic':'t','offset':%d,'valueSchemaMetadata':{'dataFormat':'AVRO','schemaId':'%d'},'value':'%s','headers':[]}";
    Base64.Encoder base64 = Base64.getEncoder();
    String event =
        json(
            "{'records':{'t-0':[%s,%s]}}"
                .formatted(
                    record.formatted(0, row, base64.encodeToString(avro(1, "a"))),
                    record.formatted(
                        1, row, base64.encodeToString(json("{'id':2}").getBytes(UTF_8)))));
    Decoded decoded = new Decoded();
    new KafkaEvents(Rules.NONE).decode(event.getBytes(UTF_8), decoded);
    new MessageDecoder(Rules.NONE, topic).replay(decoded.rejected.get(0).kept(), decoded);
    assertThat(decoded.lines()).containsExactly("INSERT id=2", "INSERT id=1 name=a");
  }

  @Test
  void protobufAndAZlibBombAreRefusedByName() {
    int protobuf = topic.register("PROTOBUF", "message Row {}");
    Decoded decoded =
        topic.decode(
            topic.message(null, confluent(protobuf, new byte[] {0, 8, 1})),
            topic.message(null, glueZlib(new UUID(9, row), new byte[RecordSize.MAX_BYTES + 1])));
    assertThat(decoded.messages())
        .satisfiesExactly(
            first -> assertThat(first).contains("it is Protobuf", "NULL"),
            second -> assertThat(second).contains("longer than"));
  }

  @Test
  void anUnknownIdIsAskedForOnceInADeliveryAndAgainInTheNext() {
    Message early = topic.message(null, confluent(3, avro(5)));
    assertThat(topic.decode(early, early).messages())
        .hasSize(2)
        .allMatch(why -> why.contains("lacks its schema 3"));
    assertThat(topic.fetched).hasSize(1);
    topic.register(recordOf("n", "'int'"));
    assertThat(topic.decode(early).lines()).containsExactly("INSERT n=5");
  }

  @Test
  void anAvroKeyAsLongAsALongIsStillAvro() {
    byte[] framed = confluent(key, avro(8192));
    assertThat(framed).isEqualTo(longBytes(LOOKS_FRAMED));
    assertThat(
            topic
                .decode(
                    topic.message(framed, confluent(row, avro(8192, "a"))),
                    topic.message(framed, null))
                .lines())
        .containsExactly("INSERT id=8192 name=a", "TOMBSTONE id=8192");
  }

  @Test
  void aLongThatLooksFramedIsStillALong() {
    byte[] plain = longBytes(LOOKS_FRAMED);
    assertThat(
            topic
                .decode(
                    topic.message(plain, confluent(row, avro(LOOKS_FRAMED, "a"))),
                    topic.message(plain, null))
                .lines())
        .containsExactly("INSERT id=25198593 name=a", "TOMBSTONE id=25198593");
  }

  @Test
  void withoutARegistryATombstoneIsSetAsideWithItsRow() {
    byte[] framed = confluent(key, avro(8192));
    Decoded decoded = new Decoded();
    new MessageDecoder(Rules.NONE)
        .decode(
            List.of(
                topic.message(confluent(key, avro(1)), null),
                topic.message(framed, confluent(row, avro(8192, "a"))),
                topic.message(framed, null)),
            decoded);
    assertThat(decoded.messages())
        .hasSize(3)
        .allMatch(why -> why.contains("TAILRACE_SCHEMA_REGISTRY_URL"));
  }

  @Test
  void aKeyMayBeASingleAvroValue() {
    byte[] single = confluent(topic.register("\"long\""), avro(7));
    assertThat(
            topic
                .decode(
                    topic.message(single, confluent(row, avro(7, "a"))),
                    topic.message(single, null))
                .lines())
        .containsExactly("INSERT id=7 name=a", "TOMBSTONE id=7");
  }
}
