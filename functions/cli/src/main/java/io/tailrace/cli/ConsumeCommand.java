package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Report;
import io.tailrace.lambda.FunctionRuntime;
import io.tailrace.lambda.KafkaHandler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "consume",
    description = "Run the Kafka handler on topics of a real broker, as Lambda would.")
final class ConsumeCommand implements Callable<Integer> {
  private static final int LARGEST_BATCH = 10_000;
  private static final int SECONDS_TO_FINISH = 10;

  @Parameters(
      paramLabel = "TOPIC",
      arity = "1..*",
      description = "A topic's name, in which * stands for any text.")
  private List<String> topics;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "Default: those of --consumer-config, else localhost:9092.")
  private @Nullable String brokers;

  @Option(
      names = "--group",
      paramLabel = "ID",
      description =
          "The consumer group, which remembers the offsets. Never use a deployed function's."
              + " Default: tailrace-consume.")
  private @Nullable String group;

  @Option(
      names = "--consumer-config",
      paramLabel = "FILE",
      description = "Kafka consumer properties, for SASL or TLS.")
  private @Nullable Path config;

  @Option(
      names = "--batch-size",
      paramLabel = "RECORDS",
      description = "The most records in an event. Default: ${DEFAULT-VALUE}.")
  private int batchSize = LARGEST_BATCH;

  @Option(
      names = "--window",
      paramLabel = "MILLIS",
      description = "How long to gather records for an event. Default: ${DEFAULT-VALUE}.")
  private int windowMillis = 500;

  @Option(
      names = "--until-caught-up",
      description = "Stop at the end of the topics, and at the first failure.")
  private boolean untilCaughtUp;

  @Mixin private DestinationOptions options;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws IOException {
    if (batchSize < 1 || batchSize > LARGEST_BATCH || windowMillis < 1) {
      throw new InvalidSetting("--batch-size must be 1 to 10000, and --window at least 1.");
    }
    Properties properties = consumerProperties();
    Report total = new Report();
    CompletableFuture<Void> finished = new CompletableFuture<>();
    try (CommandDestination destination = options.open();
        KafkaHandler handler =
            new KafkaHandler(new FunctionRuntime(destination.settings(), terminal.out()::println));
        KafkaConsumer<byte[], byte[]> consumer =
            new KafkaConsumer<>(
                properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      TopicPoller poller = new TopicPoller(consumer, batchSize, Duration.ofMillis(windowMillis));
      poller.subscribe(topics);
      stopOnSignal(poller, finished);
      Consumer<byte[]> function =
          event -> total.add(handler.apply(new ByteArrayInputStream(event), null));
      if (untilCaughtUp) {
        poller.runToEnd(function);
      } else {
        poller.run(function, this::reportRetry);
      }
      ReportView.of(total).print(terminal, Format.TABLE);
      return ExitStatus.of(total);
    } catch (KafkaException e) {
      throw new CommandFailed(
          "Kafka at %s: %s"
              .formatted(
                  properties.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG),
                  (e.getCause() == null ? e : e.getCause()).getMessage()));
    } finally {
      finished.complete(null);
    }
  }

  private void reportRetry(DeliveryFailed failure) {
    terminal.err().println(TerminalText.lines(failure.getMessage() + " Trying the batch again."));
  }

  /**
   * On Ctrl-C, finishes the batch in hand and leaves the group, so that a new run starts at once.
   */
  private static void stopOnSignal(TopicPoller poller, CompletableFuture<Void> finished) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  poller.stop();
                  finished.completeOnTimeout(null, SECONDS_TO_FINISH, TimeUnit.SECONDS).join();
                }));
  }

  private Properties consumerProperties() throws IOException {
    Properties properties = new Properties();
    properties.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
    properties.put(ConsumerConfig.GROUP_ID_CONFIG, "tailrace-consume");
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, "15000");
    // Debezium makes a topic for each new table, and the default would notice after five minutes.
    properties.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, "5000");
    if (config != null) {
      try (InputStream text = BOMInputStream.builder().setPath(config).get()) {
        properties.load(text);
      }
    }
    if (brokers != null) {
      properties.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, brokers);
    }
    if (group != null) {
      properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
    }
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, String.valueOf(batchSize));
    return properties;
  }
}
