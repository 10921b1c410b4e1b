package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.dms.TopicFile;
import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.model.Rejection.Reason;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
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
    if (!keys.hasNext()) {
      throw new UnreadableFile(
          Reason.UNREADABLE,
          "it has more records than its file of keys. Run `tailrace replay` when that is whole.");
    }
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
    String line = lines.next();
    return line.equals("null") ? null : line.getBytes(ISO_8859_1);
  }

  /** Each character is a byte, so the record's own reader gets the bytes as they were. */
  static Iterator<String> lines(InputStream content) {
    LineLimit limited = new LineLimit(content);
    return new BufferedReader(new InputStreamReader(limited, ISO_8859_1))
        .lines()
        .peek(line -> limited.sinceLastLine = 0)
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

  /** Refuses a line before it can exhaust the memory. */
  private static final class LineLimit extends ProxyInputStream {
    private long sinceLastLine;

    LineLimit(InputStream content) {
      super(content);
    }

    @Override
    protected void afterRead(int count) {
      sinceLastLine += count;
      if (sinceLastLine > RecordSize.MAX_READABLE_BYTES) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "it or its file of keys has a line of over %d MB. Run `tailrace replay` with more memory."
                .formatted(RecordSize.MAX_READABLE_BYTES >> 20));
      }
    }
  }
}
