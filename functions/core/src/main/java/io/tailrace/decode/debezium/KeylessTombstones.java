package io.tailrace.decode.debezium;

import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.decode.read.Place;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.SourceTable;
import org.jspecify.annotations.Nullable;

/** Marks a table whose file has a tombstone with neither a key nor a delete that explains it. */
final class KeylessTombstones {
  private final StreamNotes notes;

  /** The table of the last record, if that was a flat row of a file and no delete. */
  private @Nullable SourceTable lastFlatTable;

  private boolean sawChange;

  /** A tombstone that came before any change, and is yet to be explained. */
  private @Nullable Place leading;

  KeylessTombstones(StreamNotes notes) {
    this.notes = notes;
  }

  void begin() {
    lastFlatTable = null;
    sawChange = false;
    leading = null;
  }

  void sawEnvelope() {
    lastFlatTable = null;
  }

  /**
   * Takes a flat row.
   *
   * @param table null if the row is a delete, or not from a file
   * @param flagged whether the row says if it is deleted
   */
  void sawFlat(@Nullable SourceTable table, boolean flagged, DecodeContext sink) {
    lastFlatTable = table;
    // Where rows say whether they are deleted, the tombstone's delete ended the file before.
    if (leading != null && !flagged) {
      mark(table, sink);
    }
  }

  void sawChange() {
    sawChange = true;
    leading = null;
  }

  /** Notes that a later file's first tombstone may only follow the delete that ended another. */
  void sawDeleteInFile(SourceTable table, DecodeContext sink) {
    notes.write(Kind.DELETES_IN_FILES, StreamNotes.subject(table), "true", sink);
  }

  void sawTombstone(Place place, DecodeContext sink) {
    if (!sawChange && place.origin().topic().isEmpty()) {
      leading = place;
    }
    mark(lastFlatTable, sink);
  }

  void finish(DecodeContext sink) {
    SourceTable table = leading == null ? null : leading.table();
    if (table != null
        && notes.read(Kind.DELETES_IN_FILES, StreamNotes.subject(table), sink).isEmpty()) {
      mark(table, sink);
    }
  }

  private static void mark(@Nullable SourceTable table, DecodeContext sink) {
    if (table != null) {
      sink.openGap(
          table,
          new Gap(Gap.Kind.UNKNOWN_KEY, "tombstone", "a file has a tombstone without its key"));
    }
  }
}
