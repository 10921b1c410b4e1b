package io.tailrace.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.broker.Broker;
import io.tailrace.system.CopyJudge;
import io.tailrace.system.PrivateServer;
import io.tailrace.system.SourceConnector;
import io.tailrace.system.SqlClient;
import io.tailrace.testing.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A source, Debezium, Kafka, the packaged jar under the runtime interface client, and the other
 * database, with each part broken in turn under a write load. {@code -Dtailrace.chain.kills=200}
 * gives the long mode; half of the kills fall in each direction.
 */
class ChainIT {
  private static final int KILLS = Integer.getInteger("tailrace.chain.kills", 24) / 2;
  private static final long SEED = Long.getLong("tailrace.chain.seed", 1);
  private static final int KILLS_BETWEEN_OTHER_FAULTS = Math.max(2, KILLS / 20);
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String COPY = "replica";

  @AutoClose private static PrivateServer mysql;
  @AutoClose private static PrivateServer postgres;

  @TempDir Path folder;

  private final Poller.Kills kills = new Poller.Kills();
  private final List<Poller> pollers = new ArrayList<>();
  private final List<Loop> loops = new ArrayList<>();
  private SourceConnector connector;

  @BeforeAll
  static void startServers() throws Exception {
    mysql = new PrivateServer(Server.MYSQL);
    postgres = new PrivateServer(Server.POSTGRES);
  }

  @Test
  void mysqlEndsEqualInPostgres() throws Exception {
    replicate(mysql, postgres);
  }

  @Test
  void postgresEndsEqualInMysql() throws Exception {
    replicate(postgres, mysql);
  }

  private void replicate(PrivateServer source, PrivateServer destination) throws Exception {
    Shop shop = new Shop(source);
    destination.create(COPY);
    try (Broker broker = new Broker(folder);
        KafkaProducer<byte[], byte[]> producer = broker.producer();
        SourceConnector debezium =
            new SourceConnector(
                source,
                folder,
                Map.of("schema.history.internal.kafka.bootstrap.servers", broker.address()),
                records -> Broker.send(producer, records))) {
      connector = debezium;
      List<String> topics =
          new ArrayList<>(
              List.of(connector.prefix(), "__debezium-heartbeat." + connector.prefix()));
      Shop.TABLES.forEach(table -> topics.add(topic(shop, table)));
      broker.create(topics);
      connector.start();
      try (Poller even = poller(broker, topics, destination, 0);
          Poller odd = poller(broker, topics, destination, 1)) {
        try (Loop first = watch(even::step);
            Loop second = watch(odd::step)) {
          await("the snapshot", () -> connector.pastSnapshot);
          breakThingsUnderLoad(shop, destination);
          shop.finish();
          await("the last change", () -> connector.hasWritten(topic(shop, "finish")));
        }
        drain(even);
        drain(odd);
      }
    }
    System.out.printf(
        "%s to %s: %d records and %d repeats; %d kills in flight and %d before the answer%n",
        source.name(),
        destination.name(),
        connector.committed.get(),
        connector.uncommitted.get(),
        kills.inFlight.get(),
        kills.beforeAnswer.get());
    assertEqualTables(source, destination);
  }

  private void breakThingsUnderLoad(Shop shop, PrivateServer destination) throws Exception {
    try (Shop.Writer one = shop.new Writer(SEED);
        Shop.Writer other = shop.new Writer(-SEED);
        Loop first = watch(one::transact);
        Loop second = watch(other::transact)) {
      while (kills.made() < KILLS) {
        killFunctions();
        shop.alter();
        crashConnector();
        killFunctions();
        destination.crashAndRestart();
      }
    }
  }

  private void killFunctions() throws Exception {
    int goal = kills.made() + KILLS_BETWEEN_OTHER_FAULTS;
    kills.wanted.release(KILLS_BETWEEN_OTHER_FAULTS);
    await("a kill", () -> kills.made() == goal);
  }

  /** It has to be streaming by then: Debezium repeats a snapshot that it did not finish. */
  private void crashConnector() throws Exception {
    long committed = connector.committed.get();
    await("streamed records", () -> connector.committed.get() > committed + 50);
    connector.stopCommitting();
    long uncommitted = connector.uncommitted.get();
    await("records to repeat", () -> connector.uncommitted.get() > uncommitted + 50);
    connector.restart();
  }

  private Poller poller(Broker broker, List<String> topics, PrivateServer destination, int half) {
    List<TopicPartition> partitions =
        Broker.partitions(topics).stream().filter(each -> each.partition() % 2 == half).toList();
    Poller poller = new Poller(broker, partitions, destination.url(COPY), kills, SEED + half);
    pollers.add(poller);
    return poller;
  }

  private void drain(Poller poller) throws Exception {
    await(
        "the end of the topics",
        () -> {
          poller.step();
          return poller.hasCaughtUp();
        });
  }

  private String topic(Shop shop, String table) {
    return String.join(".", connector.prefix(), shop.schema(), table);
  }

  private Loop watch(Loop.Step step) {
    Loop loop = new Loop(step);
    loops.add(loop);
    return loop;
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    Instant end = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      connector.checkHealth();
      for (Loop loop : loops) {
        loop.checkHealth();
      }
      assertThat(Instant.now())
          .withFailMessage(
              () ->
                  "Waited in vain for %s. The functions' last errors: %s"
                      .formatted(what, pollers.stream().map(poller -> poller.lastError).toList()))
          .isBefore(end);
      Thread.sleep(20);
    }
  }

  private static void assertEqualTables(PrivateServer source, PrivateServer destination)
      throws Exception {
    try (SqlClient original = new SqlClient(source, SourceConnector.DATABASE);
        SqlClient copy = new SqlClient(destination, COPY)) {
      assertThat(copy.query("SELECT * FROM tailrace_rejected")).isEmpty();
      CopyJudge judge = new CopyJudge(original, copy);
      List<String> faults = new ArrayList<>();
      for (String table : Shop.TABLES) {
        faults.addAll(judge.rowFaults(table));
      }
      assertThat(faults).isEmpty();
      assertThat(copy.query("SELECT id FROM orders")).hasSizeGreaterThan(100);
    }
  }
}
