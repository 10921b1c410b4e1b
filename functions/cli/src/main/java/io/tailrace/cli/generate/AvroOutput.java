package io.tailrace.cli.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Avro container files of Debezium's envelopes, named as Kafka Connect's S3 sink names them. */
record AvroOutput(DebeziumTopic topic, AvroEncoder encoder, long loadedRows, Path folder)
    implements Output {
  /** The library would draw one at random, and the same seed must give the same bytes. */
  private static final String SYNC_MARKER = "tailrace-orders.";

  @Override
  public int recordsPerPart() {
    return 10_000;
  }

  @Override
  public InOrder write(List<RowEvent> part) throws IOException {
    RowEvent first = part.get(0);
    ConsumerRecord<byte[], byte[]> sample = topic.records(first, 0).get(0);
    long offset = first.sequence() + (first.kind() == RowEvent.Kind.LOAD ? 0 : loadedRows);
    Path file =
        folder.resolve(String.format(Locale.ROOT, "%s+0+%010d.avro", sample.topic(), offset));
    try (OutputStream out = Files.newOutputStream(file);
        DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.create(encoder.encode(sample.value()).schema(), out, SYNC_MARKER.getBytes(UTF_8));
      for (RowEvent event : part) {
        writer.appendEncoded(
            ByteBuffer.wrap(encoder.encode(topic.records(event, 0).get(0).value()).body()));
      }
    }
    return InOrder.NOTHING;
  }
}
