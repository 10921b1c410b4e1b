package io.tailrace.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;

/** A Kafka broker in this JVM. Kafka's own test kit would listen on every interface. */
public final class Broker implements AutoCloseable {
  private static final int PARTITIONS = 4;

  private final String address = "127.0.0.1:" + freePort();
  private final KafkaRaftServer server;

  public Broker(Path folder) throws IOException {
    String controller = "127.0.0.1:" + freePort();
    Path file =
        Files.writeString(
            folder.resolve("broker.properties"),
            """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            group.initial.rebalance.delay.ms=0
            """
                .formatted(address, controller, folder.resolve("kafka")));
    StorageTool.execute(
        new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()},
        new PrintStream(OutputStream.nullOutputStream()));
    Properties settings = new Properties();
    try (var text = Files.newBufferedReader(file)) {
      settings.load(text);
    }
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public String address() {
    return address;
  }

  public void create(Collection<String> topics) throws ExecutionException, InterruptedException {
    List<NewTopic> wanted =
        topics.stream().map(name -> new NewTopic(name, PARTITIONS, (short) 1)).toList();
    try (Admin admin = Admin.create(client())) {
      admin.createTopics(wanted).all().get();
    }
    // A producer that starts before the partitions have a leader can lose its first batch.
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      consumer.endOffsets(partitions(topics));
    }
  }

  public static List<TopicPartition> partitions(Collection<String> topics) {
    return topics.stream()
        .flatMap(name -> IntStream.range(0, PARTITIONS).mapToObj(i -> new TopicPartition(name, i)))
        .toList();
  }

  /** Returns when the broker has all of them. */
  public static void send(
      KafkaProducer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records)
      throws InterruptedException {
    try {
      for (Future<?> acknowledgement : records.stream().map(producer::send).toList()) {
        acknowledgement.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  public KafkaProducer<byte[], byte[]> producer() {
    return new KafkaProducer<>(client(), new ByteArraySerializer(), new ByteArraySerializer());
  }

  public KafkaConsumer<byte[], byte[]> consumer() {
    return new KafkaConsumer<>(client(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private Map<String, Object> client() {
    return Map.of(
        "bootstrap.servers",
        address,
        "auto.offset.reset",
        "earliest",
        "allow.auto.create.topics",
        "false");
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
