package io.tailrace.chain;

import io.tailrace.broker.Broker;
import io.tailrace.lambda.KafkaHandler;
import io.tailrace.system.Patience;
import io.tailrace.system.PrivateServer;
import io.tailrace.system.SourceConnector;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;

/** Debezium, Kafka and two pollers with their functions, and the ways to break them. */
final class Chain implements AutoCloseable {
  static final long SEED = Long.getLong("tailrace.chain.seed", 1);
  private static final int POLLERS = 2;

  // The first invocation is mostly class loading, so its length says little about the next.
  final Kills kills = new Kills(2);

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<Loop> loops = new ArrayList<>();
  private final List<Poller> pollers = new ArrayList<>();
  private final List<MortalFunction> functions = new ArrayList<>();
  private final List<TopicPartition> partitions = new ArrayList<>();
  private SourceConnector connector;
  private KafkaConsumer<byte[], byte[]> observer;

  /** Returns when the snapshot is in Kafka. */
  void start(
      PrivateServer source,
      Map<String, String> connectorSettings,
      Map<String, String> functionSettings,
      Path folder)
      throws Exception {
    Broker broker = own(new Broker(folder));
    KafkaProducer<byte[], byte[]> producer = own(broker.producer());
    observer = own(broker.consumer());
    Map<String, String> settings = new HashMap<>(connectorSettings);
    settings.put("schema.history.internal.kafka.bootstrap.servers", broker.address());
    connector =
        own(
            new SourceConnector(
                source, folder, settings, records -> Broker.send(producer, records)));

    // The first topic has the source's DDL.
    List<String> topics = new ArrayList<>(List.of(name(), "__debezium-heartbeat." + name()));
    topics.add(connector.topic(SourceConnector.MARKS));
    Shop.TABLES.forEach(table -> topics.add(connector.topic(table)));
    broker.create(topics);
    partitions.addAll(Broker.partitions(topics));
    for (int i = 0; i < POLLERS; i++) {
      int share = i;
      List<TopicPartition> assigned =
          partitions.stream().filter(each -> each.partition() % POLLERS == share).toList();
      MortalFunction function = function(KafkaHandler.class.getName(), functionSettings, kills);
      Poller poller = own(new Poller(broker, assigned, function));
      pollers.add(poller);
      own(watch(poller::step));
    }
    connector.takeSnapshot();
  }

  /** The source's name in events. */
  String name() {
    return connector.prefix();
  }

  MortalFunction function(String handler, Map<String, String> settings, Kills group) {
    MortalFunction function =
        own(new MortalFunction(handler, settings, group, SEED + functions.size()));
    functions.add(function);
    return function;
  }

  /** Repeats a step in the background. If it fails, so does any wait. */
  Loop watch(Loop.Step step) {
    Loop loop = new Loop(step);
    loops.add(loop);
    return loop;
  }

  void kill(int times) throws Exception {
    kills.want(times);
    await("a kill", kills::areAllMade);
  }

  /** It has to be streaming by then: Debezium repeats a snapshot that it did not finish. */
  void crashConnector() throws Exception {
    long committed = connector.committed.get();
    await("streamed records", () -> connector.committed.get() > committed + 50);
    connector.stopCommitting();
    long uncommitted = connector.uncommitted.get();
    await("records to repeat", () -> connector.uncommitted.get() > uncommitted + 50);
    connector.restart();
  }

  int failedInvocations() {
    return pollers.stream().mapToInt(poller -> poller.function.errors.get()).sum();
  }

  /** Returns when the functions have taken all that the source has committed by now. */
  void catchUp() throws Exception {
    connector.catchUp();
    Map<TopicPartition, Long> ends = observer.endOffsets(partitions);
    // On a busy machine the backlog can be long, so only a standstill is a failure.
    for (long left = backlog(ends); left > 0; left = backlog(ends)) {
      long before = left;
      await("the functions", () -> backlog(ends) < before);
    }
  }

  private long backlog(Map<TopicPartition, Long> ends) {
    return pollers.stream().mapToLong(poller -> poller.backlog(ends)).sum();
  }

  void await(String what, Callable<Boolean> condition) throws Exception {
    try {
      Patience.await(what, condition, this::checkHealth);
    } catch (TimeoutException e) {
      throw new AssertionError(e.getMessage() + ". " + functions, e);
    }
  }

  private void checkHealth() throws Exception {
    connector.checkHealth();
    for (Loop loop : loops) {
      loop.checkHealth();
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  @Override
  public String toString() {
    return "%s records and %s repeats; %s"
        .formatted(connector.committed, connector.uncommitted, kills);
  }

  @Override
  public void close() throws Exception {
    if (!parts.isEmpty()) {
      try (Chain rest = this) {
        parts.pop().close();
      }
    }
  }
}
