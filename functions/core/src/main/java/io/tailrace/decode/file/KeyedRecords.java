package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.decode.dms.TopicFile;
import io.tailrace.decode.kafka.Message;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Kafka records that Confluent's sink split into a file of values and a file of keys, with one
 * record on each line of both.
 */
final class KeyedRecords implements Iterator<Message> {
  private final TopicFile file;
  private final Iterator<String> keys;
  private final Iterator<String> values;
  private final FileProgress progress;
  private long done;

  KeyedRecords(TopicFile file, InputStream keys, InputStream values, FileProgress progress) {
    this.file = file;
    this.keys = lines(keys);
    this.values = lines(values);
    this.progress = progress;
    while (done < progress.resumeAt() && this.values.hasNext()) {
      take();
    }
  }

  @Override
  public boolean hasNext() {
    return values.hasNext() && progress.mayGoOnAfter(done);
  }

  @Override
  public Message next() {
    return take();
  }

  private Message take() {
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
  private static Iterator<String> lines(InputStream content) {
    return new BufferedReader(new InputStreamReader(content, ISO_8859_1))
        .lines()
        .filter(line -> !line.isBlank())
        .iterator();
  }
}
