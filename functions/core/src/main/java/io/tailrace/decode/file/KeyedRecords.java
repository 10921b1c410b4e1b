package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.dms.TopicFile;
import io.tailrace.decode.kafka.Message;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Kafka records that Confluent's sink split into a file of values and a file of keys, with the
 * records in the same order in both.
 */
final class KeyedRecords implements Iterator<Message> {
  private final TopicFile file;
  private final Iterator<String> keys;
  private final Iterator<String> values;
  private final FileProgress progress;
  private long done;

  KeyedRecords(
      TopicFile file, Iterator<String> keys, Iterator<String> values, FileProgress progress) {
    this.file = file;
    this.keys = keys;
    this.values = values;
    this.progress = progress;
    while (done < progress.resumeAt() && values.hasNext()) {
      next();
    }
  }

  @Override
  public boolean hasNext() {
    return values.hasNext() && progress.mayGoOnAfter(done);
  }

  @Override
  public Message next() {
    return new Message(
        file.topic(),
        file.partition(),
        file.offset() + done++,
        0,
        nextOf(keys),
        nextOf(values),
        List.of());
  }

  private static byte @Nullable [] nextOf(Iterator<String> lines) {
    String line = lines.hasNext() ? lines.next() : "null";
    return line.equals("null") ? null : line.getBytes(ISO_8859_1);
  }

  /** Each character is a byte, so the record's own reader gets the bytes as they were. */
  static Iterator<String> lines(InputStream content) {
    return new BufferedReader(new InputStreamReader(content, ISO_8859_1))
        .lines()
        .filter(line -> !line.isBlank())
        .iterator();
  }

  /** The records of an Avro file, as the lines that a file of JSON would have. */
  static Iterator<String> lines(AvroContainer records) {
    return Stream.generate(
            () -> {
              try {
                return records.nextAfter(0);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .takeWhile(Objects::nonNull)
        .map(record -> new String(record.toJson(), ISO_8859_1))
        .iterator();
  }
}
