package io.tailrace.decode.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.debezium.ConnectRecord;
import io.tailrace.decode.debezium.Headers;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.TopicNames;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes Kafka records. It remembers schemas, and is for one thread at a time. */
public final class MessageDecoder {
  private record Partition(String topic, int number, int stream, @Nullable SourceTable table) {}

  private final MessageContents contents;
  private final Formats formats;
  private Partition partition = new Partition("", -1, 0, null);
  private List<Message.Header> rawHeaders = List.of();
  private Headers headers = Headers.NONE;

  public MessageDecoder(Rules rules) {
    this(rules, SchemaRegistry.NONE);
  }

  public MessageDecoder(Rules rules, SchemaRegistry registry) {
    this(new Formats(rules), registry);
  }

  /** Shares the formats of a file whose records may be Kafka records. */
  public MessageDecoder(Formats formats, SchemaRegistry registry) {
    this.formats = formats;
    contents = new MessageContents(registry);
  }

  public void decode(Message message, DecodeContext sink) {
    decode(List.of(message), sink);
  }

  /** Decodes the records of one delivery, where a later one may explain an earlier one. */
  public void decode(Iterable<Message> messages, DecodeContext sink) {
    begin();
    messages.forEach(message -> read(message, sink));
    formats.finish(sink);
  }

  void decodeEvent(InputStream event, DecodeContext sink) {
    begin();
    contents.open(event).forEachRecord(record -> read(record, sink));
    formats.finish(sink);
  }

  /** Returns false, having done nothing, for a record that another decoder kept. */
  public boolean replay(RawRecord kept, DecodeContext sink) {
    if (kept.format().equals(EventRecord.FORMAT)) {
      begin();
      read(contents.open(new ByteArrayInputStream(kept.content())).readRecord(), sink);
      formats.finish(sink);
      return true;
    } else if (kept.format().equals(Message.FORMAT)) {
      Message message = KeptOrigin.restore(kept, Message::fromDump, sink);
      if (message != null) {
        decode(message, sink);
      }
      return true;
    }
    return false;
  }

  /** Starts an event or a file. */
  public void begin() {
    formats.begin();
    contents.begin();
  }

  /** Reads one record of a delivery that {@link #begin} has started. */
  public void read(Message message, DecodeContext sink) {
    enter(message.topic(), message.partition(), message.headers());
    read(
        place(message, message.offset(), message.timestamp()),
        RawContent.of(message.key()),
        RawContent.of(message.value()),
        sink);
  }

  private void read(EventRecord record, DecodeContext sink) {
    enter(record.topic, record.partition, record.headers);
    if (record.fault != null) {
      new Unreadable(record.fault).setAside(record, null, sink);
      return;
    }
    read(place(record, record.offset, record.timestamp), record.key, record.value, sink);
  }

  private void read(
      Place place, @Nullable RawContent key, @Nullable RawContent value, DecodeContext sink) {
    if (partition.topic().startsWith("__debezium-heartbeat")) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    // A topic may carry any table, so its name is no proof that a rule excludes a broken record.
    MessageContents.Parsed parsed =
        Unreadable.attempt(
            place.origin(), null, sink, () -> contents.parse(partition.topic(), key, value, sink));
    if (parsed != null) {
      formats.read(
          new ConnectRecord(place, parsed.key(), parsed.value(), headers), LogCursor.NONE, sink);
    }
  }

  private Place place(Origin origin, long offset, long timestamp) {
    long sent = Place.scaled(timestamp, 1_000_000);
    return new Place(origin, partition.stream(), offset, sent, headers.run(), partition.table());
  }

  @SuppressWarnings("ReferenceEquality") // An event's records share one list of equal headers.
  private void enter(String topic, int number, List<Message.Header> recordHeaders) {
    if (number != partition.number() || !topic.equals(partition.topic())) {
      partition =
          new Partition(topic, number, Position.id(topic + "-" + number), TopicNames.table(topic));
    }
    if (recordHeaders != rawHeaders) {
      Fields texts = new Fields();
      // The last header of a name counts, and a lookup finds the first.
      for (int i = recordHeaders.size() - 1; i >= 0; i--) {
        Message.Header header = recordHeaders.get(i);
        byte[] value = header.value();
        if (value != null && header.name().startsWith("__")) {
          texts.add(header.name(), new String(value, UTF_8));
        }
      }
      headers = Headers.of(texts);
      contents.use(recordHeaders);
      rawHeaders = recordHeaders;
    }
  }
}
