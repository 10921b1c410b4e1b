package io.tailrace.benchmark.stream;

import io.tailrace.cli.generate.RowEvent;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns what happens to one table into Kafka records. */
interface Topic {
  List<ConsumerRecord<byte[], byte[]>> records(RowEvent event, int partition);

  /** A record at the same place as another. */
  static ConsumerRecord<byte[], byte[]> inPlaceOf(
      ConsumerRecord<byte[], byte[]> record, byte[] key, byte @Nullable [] value, Headers headers) {
    return new ConsumerRecord<>(
        record.topic(),
        record.partition(),
        record.offset(),
        record.timestamp(),
        record.timestampType(),
        key.length,
        value == null ? ConsumerRecord.NULL_SIZE : value.length,
        key,
        value,
        headers,
        Optional.empty());
  }
}
