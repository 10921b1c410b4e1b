package io.tailrace.migrations;

import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.system.PrivateServer;
import io.tailrace.system.SourceConnector;
import io.tailrace.system.SqlClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Utils;

/** A source database with Debezium reading it. Its topics are held in memory. */
final class MigratingSource implements AutoCloseable {
  private static final int PARTITIONS = 4;
  private static final Pattern DDL = Pattern.compile("(?i)\\b(alter|drop)\\b");
  private static final Pattern WRITE = Pattern.compile("(?i)\\b(insert|update|delete|truncate)\\b");

  final SqlClient session;

  private final SourceConnector connector;
  private final Path folder;
  private final Queue<ProducerRecord<byte[], byte[]>> sent = new ConcurrentLinkedQueue<>();
  private final Map<String, List<ConsumerRecord<byte[], byte[]>>> undelivered = new TreeMap<>();
  private final Map<TopicPartition, Long> nextOffsets = new HashMap<>();
  private boolean streaming;
  private boolean hasUnreadRows;
  private int filesWritten;

  MigratingSource(PrivateServer server, Path folder) throws Exception {
    this.folder = folder;
    server.create(SourceConnector.DATABASE);
    session = new SqlClient(server, SourceConnector.DATABASE);
    connector =
        new SourceConnector(
            server,
            folder,
            Map.of(
                "schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory",
                "schema.history.internal.file.filename", folder.resolve("history").toString(),
                "poll.interval.ms", "20"),
            sent::addAll);
  }

  String name() {
    return connector.prefix();
  }

  void takeSnapshot() throws Exception {
    connector.takeSnapshot();
    streaming = true;
  }

  /** PostgreSQL's connector reads keys from the live catalog, so DDL waits for it to catch up. */
  void execute(String sql) throws Exception {
    if (session.isPostgres() && hasUnreadRows && DDL.matcher(sql).find()) {
      catchUp();
    }
    session.execute(sql);
    hasUnreadRows |= streaming && WRITE.matcher(sql).find();
  }

  /** Writes what is new as Lambda events, a file for each topic, in the order of delivery. */
  List<Path> newEvents(DdlDelivery ddl) throws Exception {
    catchUp();
    while (!sent.isEmpty()) {
      append(sent.remove());
    }
    Comparator<String> ddlLast = Comparator.comparing(name()::equals);
    List<String> topics = new ArrayList<>(undelivered.keySet());
    topics.sort(ddl == DdlDelivery.LAST ? ddlLast : ddlLast.reversed());
    List<Path> files = new ArrayList<>();
    for (String topic : topics) {
      for (KafkaEvent event : KafkaEvent.cut(undelivered.remove(topic), Integer.MAX_VALUE)) {
        Path file = folder.resolve("%04d-%s.json".formatted(filesWritten++, topic));
        files.add(Files.write(file, event.json()));
      }
    }
    return files;
  }

  private void catchUp() throws Exception {
    connector.catchUp();
    hasUnreadRows = false;
  }

  private void append(ProducerRecord<byte[], byte[]> record) {
    int hash = record.key() == null ? 0 : Utils.toPositive(Utils.murmur2(record.key()));
    int partition = record.partition() == null ? hash % PARTITIONS : record.partition();
    long offset =
        nextOffsets.merge(new TopicPartition(record.topic(), partition), 1L, Long::sum) - 1;
    undelivered
        .computeIfAbsent(record.topic(), unused -> new ArrayList<>())
        .add(
            new ConsumerRecord<>(
                record.topic(),
                partition,
                offset,
                System.currentTimeMillis(),
                TimestampType.CREATE_TIME,
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                record.key(),
                record.value(),
                record.headers(),
                Optional.empty()));
  }

  @Override
  public void close() throws IOException, SQLException {
    try (session) {
      connector.close();
    }
  }
}
