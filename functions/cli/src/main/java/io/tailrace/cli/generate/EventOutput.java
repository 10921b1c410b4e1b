package io.tailrace.cli.generate;

import io.tailrace.cli.kafka.KafkaEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Lambda Kafka events, one to a file, with names that sort in the order of their offsets. */
record EventOutput(
    DebeziumTopic topic, UnaryOperator<ConsumerRecord<byte[], byte[]>> converter, Path folder)
    implements Output {
  /** About two full events. */
  @Override
  public int recordsPerPart() {
    return 2_000;
  }

  @Override
  public InOrder write(List<RowEvent> part) throws IOException {
    var records =
        part.stream().flatMap(event -> topic.records(event, 0).stream()).map(converter).toList();
    for (KafkaEvent event : KafkaEvent.cut(records, Integer.MAX_VALUE)) {
      String name = "offset-%012d.json".formatted(event.records().get(0).offset());
      Files.write(folder.resolve(name), event.json());
    }
    return InOrder.NOTHING;
  }
}
