package io.tailrace.cli;

import static java.util.stream.Collectors.joining;

import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.engine.DeliveryFailed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Does what Lambda's poller does: gathers records until the batch is full or the window ends, hands
 * them over as events, and commits offsets only after each event has succeeded.
 */
final class TopicPoller {
  /** The raw bytes that fill a 6 MB event once they are in base64. */
  private static final int FULL_EVENT_BYTES = 4_400_000;

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final int batchSize;
  private final Duration window;
  private final List<TopicPartition> partitionsAtStart = new ArrayList<>();
  private volatile boolean stopped;

  TopicPoller(KafkaConsumer<byte[], byte[]> consumer, int batchSize, Duration window) {
    this.consumer = consumer;
    this.batchSize = batchSize;
    this.window = window;
  }

  void subscribe(List<String> topics) {
    Pattern wanted = Pattern.compile(topics.stream().map(TopicPoller::regex).collect(joining("|")));
    try {
      consumer.listTopics().values().stream()
          .flatMap(List::stream)
          .filter(partition -> wanted.matcher(partition.topic()).matches())
          .forEach(
              each -> partitionsAtStart.add(new TopicPartition(each.topic(), each.partition())));
    } catch (TimeoutException e) {
      throw new TimeoutException("No broker answered. Check the address, and any TLS or SASL.");
    }
    for (String topic : topics) {
      if (partitionsAtStart.stream().noneMatch(each -> each.topic().matches(regex(topic)))) {
        throw new CommandFailed("The broker has no topic " + topic + ".");
      }
    }
    consumer.subscribe(wanted);
  }

  /** Runs until stopped. A failed event comes again, however long that takes. */
  void run(Consumer<byte[]> function, Consumer<DeliveryFailed> onFailure) {
    while (!stopped) {
      for (KafkaEvent event : KafkaEvent.cut(gather(), batchSize)) {
        while (!stopped && !succeeds(event, function, onFailure)) {
          LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        }
      }
    }
  }

  /** Runs up to the offsets at which the topics end now. A failure is thrown. */
  void runToEnd(Consumer<byte[]> function) {
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitionsAtStart);
    while (!stopped && !hasReached(ends)) {
      KafkaEvent.cut(gather(), batchSize).forEach(event -> deliver(event, function));
    }
  }

  /** May be called from any thread. */
  void stop() {
    stopped = true;
  }

  private boolean hasReached(Map<TopicPartition, Long> ends) {
    return !consumer.assignment().isEmpty()
        && consumer.assignment().stream()
            .allMatch(
                partition -> consumer.position(partition) >= ends.getOrDefault(partition, 0L));
  }

  private List<ConsumerRecord<byte[], byte[]>> gather() {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    long bytes = 0;
    long end = System.nanoTime() + window.toNanos();
    do {
      for (var record : consumer.poll(Duration.ofNanos(Math.max(0, end - System.nanoTime())))) {
        records.add(record);
        bytes +=
            Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
      }
    } while (records.size() < batchSize && bytes < FULL_EVENT_BYTES && end - System.nanoTime() > 0);
    return records;
  }

  private boolean succeeds(
      KafkaEvent event, Consumer<byte[]> function, Consumer<DeliveryFailed> onFailure) {
    try {
      deliver(event, function);
      return true;
    } catch (DeliveryFailed e) {
      onFailure.accept(e);
      return false;
    }
  }

  private void deliver(KafkaEvent event, Consumer<byte[]> function) {
    function.accept(event.json());
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : event.records()) {
      next.put(
          new TopicPartition(record.topic(), record.partition()),
          new OffsetAndMetadata(record.offset() + 1));
    }
    try {
      consumer.commitSync(next);
    } catch (CommitFailedException | RebalanceInProgressException | TimeoutException ignored) {
      // At worst these records come again, and applying them twice changes nothing.
    }
  }

  private static String regex(String topic) {
    return Arrays.stream(topic.split("\\*", -1)).map(Pattern::quote).collect(joining(".*"));
  }
}
