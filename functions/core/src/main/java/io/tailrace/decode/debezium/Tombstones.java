package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.decode.read.Place;
import io.tailrace.model.DecodeContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Tells a tombstone that only follows its delete from one that must remove a row itself. */
final class Tombstones {
  private record Deleted(String topic, long offset, ConnectValue key, boolean worthNoting) {}

  private final StreamNotes notes;
  private Map<Integer, Deleted> lastByStream = new HashMap<>();

  /** The deletes that ended the last delivery, if that was committed. */
  private Map<Integer, Deleted> committed = Map.of();

  private Map<Integer, Deleted> before = Map.of();

  Tombstones(StreamNotes notes) {
    this.notes = notes;
  }

  /** Forgets the last delivery, unless it is known not to have been cut short. */
  void begin() {
    lastByStream = new HashMap<>();
    before = committed;
    committed = Map.of();
  }

  /**
   * Takes a delete, whether it was read or set aside.
   *
   * @param worthNoting whether its tombstone might not find the row by itself
   */
  void sawDelete(ConnectRecord record, boolean worthNoting) {
    Place place = record.place();
    lastByStream.put(
        place.stream(),
        new Deleted(place.origin().topic(), place.offset(), record.key(), worthNoting));
  }

  /** Whether the record before it was its delete. */
  boolean followsDelete(ConnectRecord tombstone) {
    int stream = tombstone.place().stream();
    Deleted last =
        lastByStream.containsKey(stream) ? lastByStream.remove(stream) : before.get(stream);
    return last != null
        && last.offset() + 1 == tombstone.place().offset()
        && Objects.equals(last.key().payload(), tombstone.key().payload());
  }

  /** Whether an earlier delivery ended with the delete before it. */
  boolean followsNotedDelete(ConnectRecord tombstone, DecodeContext sink) {
    Place place = tombstone.place();
    return notes
        .read(Kind.LAST_DELETE, subject(place.origin().topic(), place.stream()), sink)
        .equals(Long.toString(place.offset() - 1));
  }

  void finish(DecodeContext sink) {
    Map<Integer, Deleted> unanswered = lastByStream;
    sink.whenCommitted(() -> committed = unanswered);
    lastByStream.forEach(
        (stream, last) -> {
          if (last.worthNoting() && last.key().payload() != null) {
            String offset = Long.toString(last.offset());
            notes.write(Kind.LAST_DELETE, subject(last.topic(), stream), offset, sink);
          }
        });
  }

  private static String subject(String topic, int stream) {
    return topic + "/" + stream;
  }
}
