package io.tailrace.chain;

import io.tailrace.broker.Broker;
import io.tailrace.cli.kafka.KafkaEvent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** One of Lambda's pollers. It sends each event again until it hears of a success. */
final class Poller implements AutoCloseable {
  private static final int BATCH = 200;
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  final MortalFunction function;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Queue<KafkaEvent> waiting = new ArrayDeque<>();
  private final Map<TopicPartition, Long> nextOffsets = new ConcurrentHashMap<>();

  Poller(Broker broker, List<TopicPartition> partitions, MortalFunction function) {
    this.function = function;
    partitions.forEach(partition -> nextOffsets.put(partition, 0L));
    consumer = broker.consumer();
    consumer.assign(partitions);
  }

  void step() {
    if (waiting.isEmpty()) {
      waiting.addAll(KafkaEvent.cut(consumer.poll(Duration.ofMillis(100)), BATCH));
    } else if (function.invoke(waiting.element().json(), TIMEOUT)) {
      for (ConsumerRecord<byte[], byte[]> record : waiting.remove().records()) {
        nextOffsets.put(
            new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
      }
    }
  }

  /** How many records before these offsets its function has yet to take. Any thread may ask. */
  long backlog(Map<TopicPartition, Long> offsets) {
    return nextOffsets.entrySet().stream()
        .mapToLong(next -> Math.max(0, offsets.get(next.getKey()) - next.getValue()))
        .sum();
  }

  @Override
  public void close() {
    consumer.close();
  }
}
