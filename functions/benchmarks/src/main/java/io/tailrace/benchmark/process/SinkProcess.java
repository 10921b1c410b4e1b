package io.tailrace.benchmark.process;

import io.tailrace.benchmark.stream.DebeziumSink;
import io.tailrace.cli.kafka.KafkaEvent;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A JVM that starts the sink's task, with no Connect worker around it, and commits one batch. */
public final class SinkProcess {
  /** Libraries that only Tailrace and its tests use, which the sink should not have to open. */
  private static final Pattern NOT_THE_SINKS =
      Pattern.compile(
          "/(software/amazon|com/amazonaws|org/apache/parquet|tools/jackson|org/junit|io/zonky"
              + "|ch/vorburger|net/datafaker|org/springframework|org/assertj|org/wiremock"
              + "|org/scala-lang|com/typesafe|kafka_2.13|kafka-[a-z-]*(coordinator|test|storage|metadata|raft)[a-z-]*)/");

  private record Message(String topic, long offset, byte[] key, byte[] value)
      implements Serializable {}

  private record Input(Map<String, String> settings, List<Message> batch) implements Serializable {}

  private SinkProcess() {}

  static ProcessBuilder prepare(Path file, Map<String, String> settings, List<KafkaEvent> events)
      throws IOException {
    List<Message> batch =
        events.stream()
            .flatMap(event -> event.records().stream())
            .map(r -> new Message(r.topic(), r.offset(), r.key(), r.value()))
            .toList();
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(new Input(settings, batch));
    }
    return new ProcessBuilder(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:+UseSerialGC",
        "-cp",
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(NOT_THE_SINKS.asPredicate().negate())
            .collect(Collectors.joining(File.pathSeparator)),
        SinkProcess.class.getName(),
        file.toString());
  }

  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(Files.newInputStream(Path.of(arguments[0])))) {
      Input input = (Input) in.readObject();
      new DebeziumSink(input.settings())
          .put(
              input.batch().stream()
                  .map(m -> new ConsumerRecord<>(m.topic(), 0, m.offset(), m.key(), m.value()))
                  .toList());
    }
    // The time ends at the commit, so nothing is closed.
    Runtime.getRuntime().halt(0);
  }
}
