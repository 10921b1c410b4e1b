package io.tailrace.chain;

import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.confluent;
import static io.tailrace.testing.AvroBytes.recordOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.broker.Broker;
import io.tailrace.cli.ExitStatus;
import io.tailrace.cli.Tailrace;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.DebeziumTopic;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.Orders;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code tailrace consume} against a real broker. Each test has its own topic and group. */
class ConsumeIT {
  private static final FakeTable ORDERS = Orders.table(1);
  private static final Workload WORKLOAD = new Workload(1, 500, 2_000, Workload.Mix.USUAL);

  @TempDir static Path folder;
  @AutoClose private static Broker broker;

  private final DebeziumTopic debezium =
      new DebeziumTopic(ORDERS, DebeziumSource.MYSQL, WORKLOAD.rows());
  private final Map<Long, List<String>> model = new HashMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private final StringWriter output = new StringWriter();

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new Broker(folder);
  }

  @OnEachServer
  void aSecondRunGoesOnWhereTheFirstStopped(Server server) throws Exception {
    try (TestDatabase database = server.newDatabase()) {
      String topic = newTopic(database);
      produce(topic, WORKLOAD.loadBetween(0, WORKLOAD.rows()));
      produce(topic, WORKLOAD.changesBetween(0, 1_000));
      assertConsumed(topic, database);

      produce(topic, WORKLOAD.changesBetween(1_000, 2_000));
      assertConsumed(topic, database);
    }
  }

  @Test
  void whatWasCommittedIsNotReadAgain() throws Exception {
    try (TestDatabase first = Server.POSTGRES.newDatabase();
        TestDatabase second = Server.POSTGRES.newDatabase()) {
      String topic = newTopic(first);
      produce(topic, WORKLOAD.loadBetween(0, 100));
      assertConsumed(topic, first);

      model.clear();
      produce(topic, WORKLOAD.loadBetween(100, 200));
      assertConsumed(topic, second);
    }
  }

  @Test
  void aBatchThatFailedIsReadAgain() throws Exception {
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      String topic = newTopic(database);
      produce(topic, WORKLOAD.loadBetween(0, 100));

      String missing = database.url().replaceFirst("/\\w+\\?", "/no_such_database?");
      assertThat(consume(topic, missing)).as("%s", output).isEqualTo(ExitStatus.FAILED);
      assertConsumed(topic, database);
    }
  }

  @Test
  void readsAvroThroughItsRegistry() throws Exception {
    try (TestDatabase database = Server.POSTGRES.newDatabase();
        RegistryStub registry = new RegistryStub();
        var producer = broker.producer()) {
      String topic = newTopic(database);
      byte[] key = confluent(registry.register(recordOf("id", "'long'")), avro(7));
      byte[] row =
          confluent(
              registry.register(recordOf("id", "'long'", "status", "'string'")), avro(7, "paid"));
      Broker.send(producer, List.of(new ProducerRecord<>(topic, key, row)));
      settings.put("TAILRACE_SCHEMA_REGISTRY_URL", registry.url());

      assertThat(consume(topic, database.url())).as("%s", output).isEqualTo(ExitStatus.OK);
      assertThat(database.rows("SELECT id, status FROM orders"))
          .containsExactly(List.of("7", "paid"));
    }
  }

  private static String newTopic(TestDatabase database) throws Exception {
    String topic = database.name() + ".shop.orders";
    broker.create(List.of(topic));
    return topic;
  }

  private void produce(String topic, List<RowEvent> events) throws InterruptedException {
    try (var producer = broker.producer()) {
      Broker.send(
          producer,
          events.stream()
              .flatMap(event -> debezium.records(event, 0).stream())
              .map(record -> new ProducerRecord<>(topic, record.key(), record.value()))
              .toList());
    }
    for (RowEvent event : events) {
      event
          .after(ORDERS)
          .map(row -> List.of(row.get(0), row.get(2), row.get(7)))
          .ifPresentOrElse(
              row -> model.put(event.id(), row.stream().map(String::valueOf).toList()),
              () -> model.remove(event.id()));
    }
  }

  private void assertConsumed(String topic, TestDatabase database) {
    assertThat(consume(topic, database.url())).as("%s", output).isEqualTo(ExitStatus.OK);
    assertThat(database.rows("SELECT id, status, total FROM orders"))
        .containsExactlyInAnyOrderElementsOf(model.values());
  }

  private int consume(String topic, String url) {
    PrintWriter printer = new PrintWriter(output);
    return new Tailrace(settings, InputStream.nullInputStream(), folder.resolve("state"))
        .run(
            printer,
            printer,
            "consume",
            topic.replace("orders", "*"),
            "--bootstrap-servers=" + broker.address(),
            "--group=" + topic,
            "--batch-size=300",
            "--until-caught-up",
            "--to=" + url);
  }
}
