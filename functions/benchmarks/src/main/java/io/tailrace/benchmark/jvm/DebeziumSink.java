package io.tailrace.benchmark.jvm;

import io.apicurio.registry.utils.converter.AvroConverter;
import io.debezium.connector.jdbc.JdbcSinkConnectorTask;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/** One task of the Debezium JDBC sink, fed batches as a Kafka Connect worker feeds it. */
public final class DebeziumSink implements Program<List<List<DebeziumSink.Message>>> {
  private final Converter keys;
  private final Converter values;
  private final JdbcSinkConnectorTask task = new JdbcSinkConnectorTask();

  /** A Kafka record, without what the sink does not read. */
  public record Message(String topic, long offset, byte[] key, byte[] value)
      implements Serializable {}

  /** With the URL of a schema registry it reads Avro, and otherwise JSON. */
  public record Of(Map<String, String> settings, @Nullable String registry)
      implements Starter<List<List<Message>>> {
    @Override
    public DebeziumSink start() {
      return new DebeziumSink(settings, registry);
    }
  }

  private DebeziumSink(Map<String, String> settings, @Nullable String registry) {
    // Hibernate would print its start-up notes.
    LogManager.getLogManager().reset();
    keys = converter(registry, true);
    values = converter(registry, false);
    task.start(settings);
  }

  private static Converter converter(@Nullable String registry, boolean forKeys) {
    Converter converter = registry == null ? new JsonConverter() : new AvroConverter<>();
    converter.configure(
        registry == null
            ? Map.of()
            : Map.of(
                "apicurio.registry.url", registry + "/apis/registry/v2",
                "apicurio.registry.as-confluent", "true",
                "apicurio.registry.use-id", "globalId",
                "apicurio.registry.headers.enabled", "false"),
        forKeys);
    return converter;
  }

  /** The tuned settings, for a database that is reached at {@code url}. */
  public static Map<String, String> settings(TestDatabase database, String url) {
    boolean postgres = database.server() == Server.POSTGRES;
    Map<String, String> settings = new HashMap<>();
    settings.put("name", database.name());
    // The sink finds tables by name, and must not see those of the other contenders.
    settings.put(
        "connection.url",
        url
            + PlainTables.batchRewriting(database.server())
            + (postgres ? "" : "&nullDatabaseMeansCurrent=true"));
    settings.put(
        "collection.name.format", (postgres ? database.name() + "." : "") + "${source.table}");
    settings.put("connection.username", url.replaceFirst(".*[?&]user=([^&]*).*", "$1"));
    settings.put("connection.password", "");
    settings.put("connection.pool.min_size", "1");
    settings.put("insert.mode", "upsert");
    settings.put("primary.key.mode", "record_key");
    settings.put("delete.enabled", "true");
    settings.put("schema.evolution", "basic");
    settings.put("use.reduction.buffer", "true");
    settings.put("batch.size", "5000");
    return settings;
  }

  /** A batch for each event. */
  public static List<List<Message>> batches(List<KafkaEvent> events) {
    return events.stream()
        .map(
            event ->
                event.records().stream()
                    .map(r -> new Message(r.topic(), r.offset(), r.key(), r.value()))
                    .toList())
        .toList();
  }

  @Override
  public void run(List<List<Message>> batches) {
    batches.forEach(this::put);
  }

  private void put(List<Message> batch) {
    List<SinkRecord> records = new ArrayList<>(batch.size());
    for (Message message : batch) {
      SchemaAndValue key = keys.toConnectData(message.topic(), message.key());
      SchemaAndValue value =
          message.value() == null
              ? SchemaAndValue.NULL
              : values.toConnectData(message.topic(), message.value());
      records.add(
          new SinkRecord(
              message.topic(),
              0,
              key.schema(),
              key.value(),
              value.schema(),
              value.value(),
              message.offset()));
    }
    task.put(records);
    // The task keeps a failure for the next call.
    if (task.getLastProcessingException() != null) {
      throw new IllegalStateException("The sink failed.", task.getLastProcessingException());
    }
  }

  @Override
  public void close() {
    task.stop();
  }
}
