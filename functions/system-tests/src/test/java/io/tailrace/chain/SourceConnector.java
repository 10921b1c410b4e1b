package io.tailrace.chain;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.tailrace.broker.Broker;
import io.tailrace.model.Json;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Debezium with the settings in infra/debezium, writing to Kafka as a Connect worker would. */
final class SourceConnector implements AutoCloseable {
  final AtomicLong committed = new AtomicLong();
  final AtomicLong uncommitted = new AtomicLong();
  volatile boolean pastSnapshot;

  private final Properties settings = new Properties();
  private final KafkaProducer<byte[], byte[]> producer;
  private final JsonConverter keys = new JsonConverter();
  private final JsonConverter values = new JsonConverter();
  private final SimpleHeaderConverter headers = new SimpleHeaderConverter();
  private final Set<String> topicsWritten = ConcurrentHashMap.newKeySet();
  private DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
  private CompletableFuture<Void> ended;
  private volatile boolean committing;

  SourceConnector(PrivateServer source, Broker broker, Path folder) {
    String variables = "${env:" + source.name().toUpperCase(Locale.ROOT);
    Json.MAPPER
        .readTree(Repository.file("infra/debezium/" + source.name() + ".json"))
        .get("config")
        .forEachEntry(
            (name, value) ->
                settings.put(
                    name,
                    value
                        .asString()
                        .replace(variables + "_HOST}", "127.0.0.1")
                        .replace(variables + "_USER}", source.user())
                        .replace(variables + "_PASSWORD}", "")
                        .replace("${env:BOOTSTRAP_SERVERS}", broker.address())));
    settings.put("database.port", String.valueOf(source.port));
    settings.put("name", source.name());
    settings.put("offset.storage.file.filename", folder.resolve("offsets").toString());
    settings.put("offset.flush.interval.ms", "0");
    keys.configure(under("key.converter."), true);
    values.configure(under("value.converter."), false);
    producer = broker.producer();
  }

  String topic(String schema, String table) {
    return String.join(".", settings.getProperty("topic.prefix"), schema, table);
  }

  /** The topics for the source's DDL and for heartbeats. */
  List<String> ownTopics() {
    String prefix = settings.getProperty("topic.prefix");
    return List.of(prefix, "__debezium-heartbeat." + prefix);
  }

  void start() {
    CompletableFuture<Void> end = new CompletableFuture<>();
    ended = end;
    committing = true;
    engine =
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
            .using(settings)
            .notifying(this::write)
            .using(
                (success, message, error) -> {
                  if (success) {
                    end.complete(null);
                  } else {
                    end.completeExceptionally(new IllegalStateException(message, error));
                  }
                })
            .build();
    new Thread(engine, "debezium").start();
  }

  /** As after a crash, what is written from now on will be written again at the next start. */
  void stopCommitting() {
    committing = false;
  }

  void restart() throws IOException {
    stop();
    start();
  }

  boolean hasWritten(String topic) {
    return topicsWritten.contains(topic);
  }

  /** Throws what has stopped the connector, if anything has. */
  void checkHealth() {
    ended.getNow(null);
  }

  @Override
  public void close() throws IOException {
    try (producer) {
      if (engine != null) {
        stop();
      }
    }
  }

  private void stop() throws IOException {
    if (!ended.isDone()) {
      engine.close();
    }
    ended.join();
  }

  private void write(
      List<RecordChangeEvent<SourceRecord>> batch,
      RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
      throws InterruptedException {
    Broker.send(producer, batch.stream().map(event -> convert(event.record())).toList());
    boolean commit = committing;
    if (commit) {
      for (RecordChangeEvent<SourceRecord> event : batch) {
        committer.markProcessed(event);
      }
      committer.markBatchFinished();
    }
    (commit ? committed : uncommitted).addAndGet(batch.size());
    for (RecordChangeEvent<SourceRecord> event : batch) {
      topicsWritten.add(event.record().topic());
      if (event.record().value() instanceof Struct value
          && value.schema().field("op") != null
          && "last".equals(value.getStruct("source").get("snapshot"))) {
        pastSnapshot = true;
      }
    }
  }

  private ProducerRecord<byte[], byte[]> convert(SourceRecord record) {
    String topic = record.topic();
    ProducerRecord<byte[], byte[]> converted =
        new ProducerRecord<>(
            topic,
            record.kafkaPartition(),
            keys.fromConnectData(topic, record.keySchema(), record.key()),
            values.fromConnectData(topic, record.valueSchema(), record.value()));
    for (var header : record.headers()) {
      byte[] text = headers.fromConnectHeader(topic, header.key(), header.schema(), header.value());
      converted.headers().add(header.key(), text);
    }
    return converted;
  }

  private Map<String, String> under(String prefix) {
    Map<String, String> found = new HashMap<>();
    settings.stringPropertyNames().stream()
        .filter(name -> name.startsWith(prefix))
        .forEach(name -> found.put(name.substring(prefix.length()), settings.getProperty(name)));
    return found;
  }
}
