package io.tailrace.fuzz;

import static io.tailrace.testing.AvroBytes.apicurio;
import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.confluent;
import static io.tailrace.testing.AvroBytes.glue;
import static io.tailrace.testing.AvroBytes.glueZlib;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.avro.AvroFiles;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.testing.AvroBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class AvroFuzzTest {
  private static final String SCHEMA =
      recordOf(
          "id", "'long'",
          "name", "['null','string']",
          "price", "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
          "at", "{'type':'long','logicalType':'timestamp-micros'}",
          "tags", "{'type':'map','values':{'type':'array','items':['null','double','string']}}",
          "next", "['null','Row']");
  private static final byte[] BODY = avro(1, 1, "a", "b", 5, 1, "k", 2, 1, 0.5, 2, "v", 0, 0, 0);

  /** Odd ids are Avro and even ones JSON, so that the fuzzer need not find an id. */
  private static final SchemaRegistry REGISTRY =
      new SchemaRegistry() {
        @Override
        public boolean serves(SchemaId id) {
          return true;
        }

        @Override
        public Optional<RegisteredSchema> find(SchemaId id) {
          return id.low() == 0
              ? Optional.empty()
              : Optional.of(
                  new RegisteredSchema(
                      id.low() % 2 == 0 ? RegisteredSchema.JSON : RegisteredSchema.AVRO,
                      SCHEMA,
                      List.of()));
        }
      };

  static Stream<byte[]> framings() {
    UUID version = new UUID(1, 1);
    return Stream.of(
        BODY,
        confluent(1, BODY),
        avro(new byte[] {1}, AvroBytes.uuidBytes(version), BODY),
        apicurio(1, BODY),
        glue(version, BODY),
        glueZlib(version, BODY),
        confluent(2, json("{'id':1}").getBytes(UTF_8)));
  }

  @MethodSource("framings")
  @FuzzTest(maxDuration = "30s")
  void anyKeyValueOrHeaderIsDecodedOrSetAside(byte[] bytes) {
    if (bytes == null) {
      return;
    }
    List<Message> messages =
        List.of(
            message(null, bytes),
            message(bytes, confluent(1, BODY)),
            message(null, BODY, new Message.Header("__value_schema_id", bytes)),
            message(
                null,
                bytes,
                new Message.Header("apicurio.value.globalId", AvroBytes.longBytes(1))));
    MessageDecoder decoder = new MessageDecoder(Rules.NONE, REGISTRY);
    for (Message message : messages) {
      CountingSink sink = new CountingSink();
      decoder.decode(message, sink);
      assertThat(sink.records).isEqualTo(1);
    }
  }

  static Stream<byte[]> containers() {
    byte[] sync = new byte[16];
    return Stream.of("null", "deflate", "snappy", "zstandard", "bzip2")
        .map(
            codec ->
                avro(
                    AvroContainer.MAGIC.getBytes(UTF_8),
                    2,
                    "avro.schema",
                    SCHEMA,
                    "avro.codec",
                    codec,
                    0,
                    sync,
                    1,
                    BODY.length,
                    BODY,
                    sync));
  }

  @MethodSource("containers")
  @FuzzTest(maxDuration = "30s")
  void anyContainerIsDecodedOrRefused(byte[] file) throws IOException {
    AvroContainer records;
    try {
      records = new AvroContainer(new ByteArrayInputStream(file == null ? new byte[0] : file));
    } catch (InvalidValue | Unreadable refused) {
      return;
    }
    CountingSink sink = new CountingSink();
    new AvroFiles(new Formats(Rules.NONE))
        .decode(
            records,
            new RecordFile("f", "f", SourceTable.of("", "f"), null),
            0,
            done -> true,
            damage -> {},
            sink);
    assertThat(sink.records).isLessThanOrEqualTo(records.done());
  }

  private static Message message(byte[] key, byte[] value, Message.Header... headers) {
    return new Message("items", 0, 1, 0, key, value, List.of(headers));
  }

  /** Counts the records that are accounted for, each of which must be one that can be kept. */
  private static final class CountingSink implements DecodeContext {
    long records;

    @Override
    public void accept(Change change) {
      reject(change.origin(), null, null);
    }

    @Override
    public void reject(Origin origin, SourceTable table, Rejection rejection) {
      assertThat(origin.keep().content()).isNotEmpty();
      records++;
    }

    @Override
    public void skip(Outcome outcome) {
      records++;
    }
  }
}
