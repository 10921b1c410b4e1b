package io.tailrace.decode.debezium;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.JsonValues;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Notices that a source table has lost its primary key, after which rows with equal key columns
 * would overwrite each other. A record from before the table gained its key is harmless.
 */
final class DroppedKeys {
  /** Where an envelope with a record key stood. */
  private record KeyedAt(long time, long stream, long offset) {
    static Optional<KeyedAt> parse(String note) {
      String[] parts = note.split(" ", -1);
      return parts.length == 3
          ? Optional.of(
              new KeyedAt(
                  JsonValues.count(parts[0]),
                  JsonValues.count(parts[1]),
                  JsonValues.count(parts[2])))
          : Optional.empty();
    }

    static KeyedAt of(Position at) {
      return new KeyedAt(at.time(), Integer.toUnsignedLong(at.stream()), at.offset());
    }

    boolean follows(KeyedAt other) {
      return time == other.time
          ? stream == other.stream && offset > other.offset
          : time > other.time;
    }
  }

  /** What is known of a table's key, and the time of the change at which that was found. */
  private record Known(Optional<KeyedAt> keyed, long time) {
    boolean settles(boolean hasKey, Position position) {
      return keyed.isPresent() == hasKey
          && (hasKey || position.time() - time <= KEYLESS_FOR_MICROS);
    }
  }

  /**
   * Another process may see a key come. That marks the table, so to go unnoticed the key would have
   * to come, be repaired and go within this time of the source's. Asking costs a commit.
   */
  private static final long KEYLESS_FOR_MICROS = TimeUnit.MINUTES.toMicros(1);

  private final SchemaInterner tables;
  private final StreamNotes notes;
  private final BoundedCache<SourceTable, Known> known = new BoundedCache<>();

  DroppedKeys(SchemaInterner tables, StreamNotes notes) {
    this.tables = tables;
    this.notes = notes;
  }

  /** Takes the change of each envelope from Kafka. A process writes once for a table. */
  void check(SourceTable table, boolean hasKey, Position position, DecodeContext sink) {
    Known last = known.find(table);
    boolean settled = last != null && last.settles(hasKey, position);
    if (settled || tables.rule(table).key() != null || tables.rule(table).excluded()) {
      return;
    }
    KeyedAt here = KeyedAt.of(position);
    if (hasKey) {
      known.keep(table, new Known(Optional.of(here), here.time()), SchemaInterner.weight(table));
      String note = here.time() + " " + here.stream() + " " + here.offset();
      notes.writeOnce(Kind.KEYED_AT, StreamNotes.subject(table), note, sink);
      return;
    } else if (last == null || last.keyed().isEmpty()) {
      String note = notes.read(Kind.KEYED_AT, StreamNotes.subject(table), sink);
      last = new Known(KeyedAt.parse(note), here.time());
      known.keep(table, last, SchemaInterner.weight(table));
    }
    Optional<KeyedAt> keyed = last.keyed();
    if (keyed.isPresent()
        && !keyed.get().follows(here)
        && !RecordKeys.stored(table, sink).isEmpty()) {
      throw new Unreadable(
          Reason.BAD_KEY,
          "it has no Kafka key although earlier records of %s had one, so the source has dropped its primary key"
              .formatted(table),
          "If those columns are still unique, name them as `key` in the rules. Otherwise give the"
              + " source a new `destination` and take a new snapshot. Then run `tailrace replay`");
    }
  }
}
