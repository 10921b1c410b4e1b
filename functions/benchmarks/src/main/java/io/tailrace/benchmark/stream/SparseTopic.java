package io.tailrace.benchmark.stream;

import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.model.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Plain JSON objects that leave out each null and, in an update, half of the unchanged values. A
 * delete is a tombstone.
 */
record SparseTopic(FakeTable table, Topic debezium) implements Topic {
  @Override
  public List<ConsumerRecord<byte[], byte[]>> records(RowEvent event, int partition) {
    return List.of(
        Topic.inPlaceOf(
            debezium.records(event, partition).get(0),
            Json.MAPPER.writeValueAsBytes(Map.of("id", event.id())),
            event.after(table).map(row -> value(row, event)).orElse(null),
            new RecordHeaders()));
  }

  private byte[] value(List<@Nullable Object> row, RowEvent event) {
    SplittableRandom random = new SplittableRandom(event.sequence());
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < row.size(); i++) {
      GeneratedColumn column = table.fields().get(i);
      Object value = row.get(i);
      boolean unchanged =
          event.kind() == RowEvent.Kind.UPDATE && column.role() == GeneratedColumn.Role.OPTIONAL;
      if (value != null && !(unchanged && random.nextBoolean())) {
        fields.put(column.name(), value);
      }
    }
    return Json.MAPPER.writeValueAsBytes(fields);
  }
}
