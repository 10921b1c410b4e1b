package io.tailrace.system;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.tailrace.model.Json;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Debezium with the settings in infra/debezium, serialising as a Connect worker would. */
public final class SourceConnector implements AutoCloseable {
  /** The database that those settings name. */
  public static final String DATABASE = "shop";

  /** A table that is added to it, whose rows show how far the connector has read. */
  public static final String MARKS = "sync_marks";

  /** Takes the place of the worker's producer. */
  public interface Output {
    void send(List<ProducerRecord<byte[], byte[]>> records) throws InterruptedException;
  }

  public final AtomicLong committed = new AtomicLong();
  public final AtomicLong uncommitted = new AtomicLong();

  private final Properties settings = new Properties();
  private final Output output;
  private final SqlClient session;
  private final Set<String> marksWritten = ConcurrentHashMap.newKeySet();
  private volatile boolean pastSnapshot;
  private final Converter keys;
  private final Converter values;
  private final SimpleHeaderConverter headers = new SimpleHeaderConverter();
  private DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
  private CompletableFuture<Void> ended;
  private volatile boolean committing;

  public SourceConnector(
      PrivateServer source, Path folder, Map<String, String> overrides, Output output)
      throws ClassNotFoundException, SQLException {
    this.output = output;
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
                        .replace(variables + "_PASSWORD}", "")));
    settings.put("database.port", String.valueOf(source.port));
    settings.put("name", source.name());
    settings.put("offset.storage.file.filename", folder.resolve("offsets").toString());
    settings.put("offset.flush.interval.ms", "0");
    settings.putAll(overrides);
    keys = converter("key.converter");
    values = converter("value.converter");
    session = new SqlClient(source, DATABASE);
    session.execute("CREATE TABLE " + MARKS + " (mark varchar(36) PRIMARY KEY)");
    // A snapshot's end shows only in its last row, so it must have one.
    addMark();
  }

  /** The source's name in events, and the topic of its DDL. */
  public String prefix() {
    return settings.getProperty("topic.prefix");
  }

  public String topic(String table) {
    return String.join(".", prefix(), session.isPostgres() ? "public" : DATABASE, table);
  }

  /** Starts the connector, and returns when it has written its snapshot. */
  public void takeSnapshot() throws Exception {
    start();
    Patience.await("Debezium's snapshot", () -> pastSnapshot, this::checkHealth);
  }

  /** Returns when all that the source has committed is written. */
  public void catchUp() throws Exception {
    String mark = addMark();
    Patience.await("Debezium to catch up", () -> marksWritten.contains(mark), this::checkHealth);
  }

  private String addMark() throws SQLException {
    String mark = UUID.randomUUID().toString();
    session.execute("INSERT INTO " + MARKS + " VALUES ('" + mark + "')");
    return mark;
  }

  private void start() {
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
  public void stopCommitting() {
    committing = false;
  }

  public void restart() throws IOException {
    stop();
    start();
  }

  /** Throws what has stopped the connector, if anything has. */
  public void checkHealth() {
    ended.getNow(null);
  }

  @Override
  public void close() throws IOException, SQLException {
    try (session) {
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
    output.send(batch.stream().map(event -> convert(event.record())).toList());
    boolean commit = committing;
    if (commit) {
      for (RecordChangeEvent<SourceRecord> event : batch) {
        committer.markProcessed(event);
      }
      committer.markBatchFinished();
    }
    (commit ? committed : uncommitted).addAndGet(batch.size());
    for (RecordChangeEvent<SourceRecord> event : batch) {
      if (event.record().topic().endsWith(MARKS) && event.record().key() instanceof Struct key) {
        marksWritten.add(key.getString("mark"));
      }
      if (event.record().value() instanceof Struct value
          && value.schema().field("op") != null
          && "last".equals(value.getStruct("source").get("snapshot"))) {
        pastSnapshot = true;
      }
    }
  }

  private ProducerRecord<byte[], byte[]> convert(SourceRecord record) {
    String topic = record.topic();
    RecordHeaders converted = new RecordHeaders();
    for (var header : record.headers()) {
      byte[] text = headers.fromConnectHeader(topic, header.key(), header.schema(), header.value());
      converted.add(header.key(), text);
    }
    byte[] key = keys.fromConnectData(topic, converted, record.keySchema(), record.key());
    byte[] value = values.fromConnectData(topic, converted, record.valueSchema(), record.value());
    return new ProducerRecord<>(topic, record.kafkaPartition(), key, value, converted);
  }

  private Converter converter(String setting) throws ClassNotFoundException {
    Converter converter = Utils.newInstance(settings.getProperty(setting), Converter.class);
    converter.configure(
        Utils.entriesWithPrefix(Utils.propsToMap(settings), setting + "."),
        setting.startsWith("key"));
    return converter;
  }
}
