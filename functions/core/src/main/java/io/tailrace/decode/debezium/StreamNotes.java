package io.tailrace.decode.debezium;

import io.tailrace.decode.read.LastingNotes;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.SourceTable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What records have shown about their keys, kept in checkpoints for a later process. */
final class StreamNotes {
  /** The kinds of note. Their names are stored. */
  enum Kind {
    /** Of a table: the {@link KeyEncoding} of its single-value record keys. */
    KEY_ENCODING,
    /** Of a table: a column that its single-value record keys have failed to match. */
    UNMATCHED_COLUMN,
    /** Of a table: the time, stream and offset of an envelope that had a record key. */
    KEYED_AT,
    /** Of a table: its files hold deletes as records. */
    DELETES_IN_FILES,
    /** Of a topic: its deletes have come with made-up keys. */
    MADE_UP_KEYS,
    /** Of a topic: a table on it that the rules exclude. */
    EXCLUDED_ROWS,
    /** Of a partition: the offset of a delete whose tombstone was still to come. */
    LAST_DELETE
  }

  private record Name(Kind kind, String subject) {
    String stored() {
      return "record-keys " + kind + " " + subject;
    }
  }

  /** Cleared for each delivery, since another process may write a note and a failure loses one. */
  private final Map<Name, String> known = new HashMap<>();

  private final LastingNotes lasting = new LastingNotes();

  static String subject(SourceTable table) {
    return String.join("/", table.server(), table.database(), table.schema(), table.name());
  }

  /** The table that {@link #subject} has spelled, or null for any other text. */
  static @Nullable SourceTable table(String subject) {
    String[] parts = subject.split("/", 4);
    return parts.length < 4 ? null : new SourceTable(parts[0], parts[1], parts[2], parts[3]);
  }

  void begin() {
    known.clear();
  }

  void write(Kind kind, String subject, String value, DecodeContext sink) {
    Name name = new Name(kind, subject);
    if (!value.equals(known.put(name, value))) {
      sink.checkpoints().write(name.stored(), value);
    }
  }

  /** Like {@link #write}, for a caller that will not say it again if this delivery fails. */
  void writeOnce(Kind kind, String subject, String value, DecodeContext sink) {
    Name name = new Name(kind, subject);
    known.put(name, value);
    lasting.write(name.stored(), value, sink);
  }

  void repeatLost(DecodeContext sink) {
    lasting.repeatLost(sink);
  }

  /** The note, or an empty string. The first reading in a delivery commits the batch. */
  String read(Kind kind, String subject, DecodeContext sink) {
    return known.computeIfAbsent(
        new Name(kind, subject), name -> sink.checkpoints().read(name.stored()).orElse(""));
  }
}
