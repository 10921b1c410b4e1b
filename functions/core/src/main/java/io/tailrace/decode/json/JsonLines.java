package io.tailrace.decode.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.connect.ContentReader;
import io.tailrace.decode.debezium.ConnectRecord;
import io.tailrace.decode.debezium.Headers;
import io.tailrace.decode.format.FileRecord;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.json.JsonFrames.Frame;
import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.decode.wal2json.OpenTransaction;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** Decodes a stream of JSON records of any size. It is for one thread at a time. */
public final class JsonLines {
  /** Stands for a record that is too long to keep, by the record's number in its file. */
  public interface References {
    RawRecord to(long number);
  }

  private static final Pattern CONSOLE_LINE =
      Pattern.compile("\\S\\t(\\{\"|null$)|\\} ?[-|:;=#>,]{0,4} ?(\\{\"|null$)");

  private final ContentReader contents = new ContentReader();
  private final Formats formats;
  private final MessageDecoder messages;

  public JsonLines(Rules rules) {
    this(rules, SchemaRegistry.NONE);
  }

  /** The registry serves the Kafka records in a dump of a topic. */
  public JsonLines(Rules rules, SchemaRegistry registry) {
    this(new Formats(rules), registry);
  }

  public JsonLines(Formats formats, SchemaRegistry registry) {
    this.formats = formats;
    messages = new MessageDecoder(formats, registry);
  }

  /** Decodes the whole stream, whose name is also its {@link RecordFile#identity}. */
  public void decode(InputStream in, String name, @Nullable SourceTable table, DecodeContext sink) {
    decode(in, new RecordFile(name, name, table, null), 0, done -> true, sink);
  }

  /** Decodes a stream that cannot be read again, so nothing can refer to its records. */
  public boolean decode(
      InputStream in, RecordFile file, long skip, LongPredicate goOn, DecodeContext sink) {
    return decode(in, file, null, skip, goOn, sink);
  }

  /**
   * Decodes the stream from where an earlier call stopped, and leaves it open.
   *
   * @param skip the count at which that call stopped, or 0
   * @param goOn is told how many records are done before each further one, and may say stop. A long
   *     wal2json transaction counts as many records.
   * @return whether the end was reached
   * @throws UncheckedIOException if the stream fails
   */
  public boolean decode(
      InputStream in,
      RecordFile file,
      @Nullable References references,
      long skip,
      LongPredicate goOn,
      DecodeContext sink) {
    return new Pass(file, references, RecordSize.MAX_BYTES, sink).decode(in, skip, goOn);
  }

  /** Decodes one record that was too long to keep, with as much memory as there is. */
  public void decodeLong(
      InputStream in, RecordFile file, References references, long number, DecodeContext sink) {
    new Pass(file, references, RecordSize.MAX_READABLE_BYTES, sink)
        .decode(in, number - 1, done -> false);
  }

  /** Reads a set-aside record of a file again, or a Kafka record, which a file may hold too. */
  public boolean replay(RawRecord kept, DecodeContext sink) {
    if (!kept.format().equals(FileRecord.FORMAT)) {
      return messages.replay(kept, sink);
    }
    FileRecord record = KeptOrigin.restore(kept, FileRecord::fromKept, sink);
    if (record != null) {
      messages.begin();
      read(record, record.place(), sink);
      formats.finish(sink);
    }
    return true;
  }

  private void read(FileRecord record, Place place, DecodeContext sink) {
    Origin origin = place.origin();
    // A file may hold any table, so its name is no proof that a rule excludes a broken record.
    ConnectValue value = Unreadable.attempt(origin, null, sink, () -> parse(record.json().get()));
    if (value == null) {
      return;
    }
    Unreadable refusal = value.payload() instanceof Fields json ? LambdaEvents.refusal(json) : null;
    if (refusal != null) {
      refusal.setAside(origin, null, sink);
    } else if (value.payload() instanceof Fields dump && Message.isDump(dump)) {
      Message message = Unreadable.attempt(origin, null, sink, () -> Message.fromDump(dump));
      if (message != null) {
        messages.read(message, sink);
      }
    } else {
      formats.read(
          new ConnectRecord(place, ConnectValue.NULL, value, Headers.NONE),
          record.progress(),
          sink);
    }
  }

  private ConnectValue parse(byte[] json) {
    try {
      return contents.read(json);
    } catch (InvalidValue e) {
      if (CONSOLE_LINE.matcher(new String(json, ISO_8859_1)).find() && !isBrokenObject(json)) {
        throw new Unreadable(
            Reason.UNREADABLE,
            "it has a key or other text before its value, as kafka-console-consumer prints them",
            "Dump the topic with `kcat -J`, which keeps keys and offsets, and apply that");
      }
      throw e;
    }
  }

  /** A console's key is whole, so a fault inside the first object has another cause. */
  private static boolean isBrokenObject(byte[] json) {
    try (JsonParser parser = JsonValues.open(json, 0, json.length)) {
      parser.nextToken();
      parser.skipChildren();
      return false;
    } catch (JacksonException e) {
      return json[0] == '{';
    }
  }

  /** One reading of a stream. */
  private final class Pass {
    private final RecordFile file;
    private final @Nullable References references;
    private final int maxBytes;
    private final DecodeContext sink;

    Pass(RecordFile file, @Nullable References references, int maxBytes, DecodeContext sink) {
      this.file = file;
      this.references = references;
      this.maxBytes = maxBytes;
      this.sink = sink;
    }

    boolean decode(InputStream in, long skip, LongPredicate goOn) {
      messages.begin();
      try {
        JsonFrames frames = new JsonFrames(in, maxBytes);
        OpenTransaction transaction = new OpenTransaction();
        long done = 0;
        Frame frame = frames.next();
        for (; frame != null && (done <= skip || goOn.test(done)); frame = frames.next()) {
          LogCursor progress =
              frame.firstChange() > 0
                  ? new LogCursor(0, frame.firstChange())
                  : transaction.advance(frame.json());
          if (++done > skip) {
            take(frame, done, progress);
          }
        }
        formats.finish(sink);
        return frame == null;
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot read " + file.name() + ": " + e.getMessage(), e);
      }
    }

    private void take(Frame frame, long number, LogCursor progress) {
      FileRecord record =
          file.record(number, () -> file.name() + " line " + frame.line(), progress, frame::json);
      Place place =
          references != null && frame.size() > RecordSize.MAX_BYTES
              ? record.keptAs(references.to(number))
              : record.place();
      if (frame.isCut()) {
        tooLong(frame).setAside(place.origin(), null, sink);
      } else {
        read(record, place, sink);
      }
    }

    private Unreadable tooLong(Frame frame) {
      String why = "it is longer than %d MB".formatted(maxBytes >> 20);
      // The JVM does not let a program use quite all of its heap.
      long heapGigabytes = 1 + frame.size() * (RecordSize.HEAP_PER_BYTE + 2) / FileUtils.ONE_GB;
      return references == null
          ? new Unreadable(
              Reason.UNREADABLE,
              why + " and came from a pipe, so only its start is kept",
              "Write the stream to a file and apply that")
          : new Unreadable(
              Reason.UNREADABLE,
              why + ", so only its place is kept",
              "Leave the file where it is, and run `JAVA_OPTS=-Xmx%dg tailrace replay`"
                  .formatted(heapGigabytes));
    }
  }
}
