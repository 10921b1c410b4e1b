package io.tailrace.benchmark.process;

import io.tailrace.benchmark.jvm.DebeziumSink;
import io.tailrace.benchmark.jvm.DebeziumSink.Message;
import io.tailrace.benchmark.jvm.Jvm;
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

/** A JVM that starts the sink's task, with no Connect worker around it, and commits one batch. */
public final class SinkProcess {
  /** Libraries that only Tailrace and its tests use, which the sink should not have to open. */
  private static final Pattern NOT_THE_SINKS =
      Pattern.compile(
          "/(software/amazon|com/amazonaws|org/apache/parquet|tools/jackson|org/junit|io/zonky"
              + "|ch/vorburger|net/datafaker|org/springframework|org/assertj|org/wiremock"
              + "|org/scala-lang|com/typesafe|kafka_2.13|kafka-[a-z-]*(coordinator|test|storage|metadata|raft)[a-z-]*)/");

  private record Input(DebeziumSink.Of sink, List<List<Message>> batches) implements Serializable {}

  private SinkProcess() {}

  static ProcessBuilder prepare(Path file, Map<String, String> settings, List<KafkaEvent> events)
      throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(new Input(new DebeziumSink.Of(settings, null), DebeziumSink.batches(events)));
    }
    return new ProcessBuilder(
        Jvm.launcher(),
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
      input.sink().start().run(input.batches());
    }
    // The time ends at the commit, so nothing is closed.
    Runtime.getRuntime().halt(0);
  }
}
