package io.tailrace.cli;

import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.confluent;
import static io.tailrace.testing.AvroBytes.longBytes;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.Records.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.Orders;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroCommandsTest {
  private static final Path SAMPLE = Repository.file("events/kafka-avro.json");
  private static final String SAMPLE_REGISTRY = "file:" + Repository.file("events/registry");

  private final RegistryStub registry = new RegistryStub();
  private final int key = registry.register(recordOf("id", "'long'"));
  private final int row = registry.register(recordOf("id", "'long'", "name", "'string'"));

  @TempDir Path folder;
  private long offset;

  @AfterEach
  void stop() {
    registry.close();
  }

  @OnEachServer
  void whatWasSetAsideWithoutARegistryIsShownAndReplayedWithOne(Server server) throws IOException {
    Path event = event(item(1, "one"), item(2, "two"), record(confluent(key, avro(2)), null));
    try (TestDatabase database = server.newDatabase()) {
      Cli plain = new Cli(folder).with("TAILRACE_DESTINATION_URL", database.url());
      assertThat(plain.run("apply", event).status()).isEqualTo(ExitStatus.SET_ASIDE);
      String first = plain.run("rejected", "--format=json").json().get(0).path("id").asString();
      assertThat(plain.run("rejected", "show", first).err()).contains(SchemaRegistries.URL);

      assertThat(cli(database).run("rejected", "show", first).out())
          .contains(json("{'key':{'id':1},'value':{'id':1,'name':'one'}}"));
      assertThat(cli(database).run("replay").status()).isZero();
      assertThat(database.values("SELECT name FROM items")).containsExactly("one");
      assertThat(database.values("SELECT id FROM tailrace_rejected")).isEmpty();
    }
  }

  @OnEachServer
  void aFailingRegistrySetsNothingAsideAndLosesNothingInAReplay(Server server) throws IOException {
    try (TestDatabase database = server.newDatabase()) {
      Path later = event(record(confluent(key, avro(2)), confluent(3, avro(2, "two", 5))));
      assertThat(cli(database).run("apply", later).status()).isEqualTo(ExitStatus.SET_ASIDE);
      registry.register(recordOf("id", "'long'", "name", "'string'", "stock", "'int'"));
      Path event = event(item(1, "one"));

      registry.failWith(503);
      Cli.Result failed = cli(database).run("apply", event);
      assertThat(failed.status()).isEqualTo(ExitStatus.FAILED);
      assertThat(failed.err()).contains("status 503");
      assertThat(cli(database).run("replay").status()).isEqualTo(ExitStatus.FAILED);
      assertThat(database.values("SELECT id FROM tailrace_rejected")).hasSize(1);

      registry.recover();
      assertThat(cli(database).run("apply", event).status()).isZero();
      assertThat(cli(database).run("replay").status()).isZero();
      assertThat(database.values("SELECT name FROM items")).containsExactlyInAnyOrder("one", "two");
    }
  }

  @OnEachServer
  void aLaterRunKnowsThatATombstonesKeyIsALong(Server server) throws IOException {
    long looksFramed = 0x01_80_80_01L;
    try (TestDatabase database = server.newDatabase()) {
      cli(database)
          .run(
              "apply",
              event(
                  record(longBytes(8192), confluent(row, avro(8192, "stays"))),
                  record(longBytes(looksFramed), confluent(row, avro(looksFramed, "goes")))));
      assertThat(cli(database).run("apply", event(record(longBytes(looksFramed), null))).status())
          .isZero();
      assertThat(database.values("SELECT name FROM items")).containsExactly("stays");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "card, card",
    "card_number, card_u005fnumber",
    "card no, card_no",
    "'*card', the_card"
  })
  void masksHoldAlsoForAdjustedNamesAndInsideUnions(String mask, String field) throws IOException {
    int wide =
        registry.register(
            recordOf(
                "id",
                "'long'",
                field,
                "'string'",
                "owner",
                "['long',{'type':'record','name':'Person','fields':[{'name':'ssn','type':'string'}]}]"));
    byte[] body = avro(1, "hidden-card", 1, "hidden-ssn");
    Path rules =
        Files.writeString(
            folder.resolve("rules.yaml"),
            "tables: [{source: 'shop.*', mask: {'%s': redact, owner.ssn: redact}}]"
                .formatted(mask));
    Path event =
        event(
            record(confluent(key, avro(1)), confluent(wide, body)),
            record(null, confluent(99, body)));
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      Cli.Result result = cli(database).run("apply", event, "--rules", rules);
      assertThat(result.status()).as(result.err()).isEqualTo(ExitStatus.SET_ASIDE);
      assertThat(database.values("SELECT id FROM tailrace_rejected WHERE content IS NOT NULL"))
          .isEmpty();
      if (mask.contains(" ")) {
        assertThat(database.values("SELECT id FROM tailrace_rejected")).hasSize(2);
      } else {
        assertThat(database.rows("SELECT %s, owner ->> 'ssn' FROM items".formatted(field)))
            .containsExactly(List.of("***", "***"));
      }
    }
  }

  @OnEachServer
  void generatedAvroGivesTheRowsThatJsonDoes(Server server) {
    Set<List<List<String>>> results = new HashSet<>();
    for (String format : List.of("debezium", "debezium-avro", "avro")) {
      Path out = folder.resolve(format);
      try (TestDatabase database = server.newDatabase()) {
        Cli cli = cli(database).with(SchemaRegistries.URL, "file:" + out.resolve("registry"));
        cli.run("generate", out, "--format", format, "--rows", 20, "--changes", 40);
        Cli.Result applied =
            cli.run("apply", out.resolve("data"), "--rules", out.resolve("rules.yaml"));
        assertThat(applied.status()).as(applied.err()).isZero();
        String columns =
            String.join(
                ", ", Orders.table(1).fields().stream().map(GeneratedColumn::name).toList());
        results.add(database.rows("SELECT %s FROM orders ORDER BY 1".formatted(columns)));
      }
    }
    assertThat(results).hasSize(1).allSatisfy(rows -> assertThat(rows).hasSizeGreaterThan(20));
  }

  @Test
  void theSampleIsAnalyzedWithItsFolderOfSchemas() {
    Cli.Result result =
        new Cli(folder).with(SchemaRegistries.URL, SAMPLE_REGISTRY).run("analyze", SAMPLE);
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).contains("orders");
  }

  private Cli cli(TestDatabase database) {
    return new Cli(folder)
        .with("TAILRACE_DESTINATION_URL", database.url())
        .with(SchemaRegistries.URL, registry.url());
  }

  private ConsumerRecord<byte[], byte[]> item(long id, String name) {
    return record(confluent(key, avro(id)), confluent(row, avro(id, name)));
  }

  private ConsumerRecord<byte[], byte[]> record(byte[] keyBytes, byte[] value) {
    return new ConsumerRecord<>("cdc.shop.items", 0, offset++, keyBytes, value);
  }

  @SafeVarargs
  private Path event(ConsumerRecord<byte[], byte[]>... records) throws IOException {
    return Files.write(
        folder.resolve(offset + ".json"), KafkaEvent.cut(List.of(records), 100).get(0).json());
  }
}
