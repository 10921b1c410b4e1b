package io.tailrace.decode.kafka;

import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One record of a Lambda event, filled in while it is scanned. */
final class EventRecord implements Origin {
  /** For a record that is too broken to be a {@link Message}, kept as the event had it. */
  static final String FORMAT = "kafka-event-record";

  private final int place;
  String topic = "";
  int partition;
  long offset = -1;
  long timestamp;
  @Nullable RawContent key;
  @Nullable RawContent value;
  List<Message.Header> headers = List.of();
  @Nullable InvalidValue fault;

  /** The record's JSON, if it has a fault. */
  byte @Nullable [] verbatim;

  EventRecord(int place) {
    this.place = place;
  }

  void addHeaders(List<Message.Header> more) {
    headers = headers.isEmpty() ? more : Stream.concat(headers.stream(), more.stream()).toList();
  }

  @Override
  public String describe() {
    return offset < 0 || topic.isEmpty()
        ? "the record at byte " + place + " of the event"
        : Message.describe(topic, partition, offset);
  }

  @Override
  public String topic() {
    return topic;
  }

  @Override
  public RawRecord keep() {
    if (verbatim != null) {
      return new RawRecord(FORMAT, verbatim);
    }
    return new Message(
            topic,
            partition,
            offset,
            timestamp,
            key == null ? null : key.whole(),
            value == null ? null : value.whole(),
            headers)
        .keep();
  }
}
