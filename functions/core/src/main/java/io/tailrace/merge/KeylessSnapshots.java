package io.tailrace.merge;

import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Precedence;
import io.tailrace.schema.Edit;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Empties a keyless table for each new snapshot, whose rows cannot be matched with the old ones. No
 * record says whether a snapshot is whole, so one that replaces rows marks the table.
 */
final class KeylessSnapshots {
  static final Gap OVERLAP =
      gap("overlap", "A streamed row equals one that a snapshot read later, and may be that row.");
  static final Gap REPLACED =
      gap("", "A snapshot came over earlier rows, and does not say whether it read them all.");
  private static final Gap INCREMENTAL =
      gap(
          "incremental",
          "An incremental snapshot cannot say which rows it replaces. Give the table a key.");
  private static final Gap PAUSED =
      gap("pause", "A snapshot with no first row paused, and may have begun again.");

  private static final long LONGEST_PAUSE_MICROS = TimeUnit.SECONDS.toMicros(10);

  /** A snapshot's row, with the run that a stored position forgets. */
  private record Read(Position position, int run) {}

  private final TableStore store;
  private final TableState tableState;

  private final Truncations truncations;
  private final Map<Integer, Read> latest = new HashMap<>();

  KeylessSnapshots(TableStore store, TableState tableState) {
    this.store = store;
    this.tableState = tableState;

    truncations = new Truncations(store, tableState);
  }

  private static Gap gap(String subject, String detail) {
    return new Gap(Gap.Kind.NEW_SNAPSHOT, subject, detail);
  }

  /**
   * Whether an insert may bring a row that the table has. A blocking snapshot reads newer rows than
   * its position says, and the stream then sends them too.
   */
  static boolean mayBeStored(TableState tableState, int source, Position position) {
    if (position.isRead()) {
      return position.phase() == Phase.INCREMENTAL;
    }
    for (Truncation truncation : tableState.truncations()) {
      if (truncation.source() == source
          && truncation.position().isSnapshot()
          && position.log() != null
          && position.time() <= truncation.position().clock()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the snapshots that these edits begin, whose earlier rows must go. */
  List<Truncation> observe(List<Edit> edits) {
    List<Truncation> before = List.copyOf(tableState.truncations());
    for (Edit edit : edits) {
      if (edit.position().isSnapshot()) {
        observe(edit.source(), new Read(edit.position(), edit.position().run()));
      } else if (edit.position().isRead()) {
        tableState.health().open(INCREMENTAL);
      }
    }
    Map<String, byte[]> markers = new HashMap<>();
    latest.forEach(
        (source, row) ->
            markers.put(
                marker(source),
                new BinaryCodec.Out().position(row.position()).number(row.run()).bytes()));
    store.putMarkers(MarkerKind.ROW_COUNTS, markers);
    for (Truncation start : tableState.truncations()) {
      if (start.position().isSnapshot()
          && edits.stream().anyMatch(edit -> start.covers(edit.source(), edit.position()))) {
        tableState.health().open(REPLACED);
      }
    }
    return tableState.truncations().stream()
        .filter(start -> start.position().isSnapshot() && !before.contains(start))
        .toList();
  }

  /** Snapshots at one place are told apart by their first rows, their last rows or their runs. */
  private void observe(int source, Read row) {
    Read last = latest(source);
    Position position = row.position();
    if (truncations.record(new Truncation(source, position))
        && position.phase() == Phase.FIRST_ROW) {
      tableState.health().close(PAUSED);
    }
    boolean later = last == null || Precedence.compare(last.position(), position) < 0;
    boolean earlier = last != null && !later && Precedence.compare(position, last.position()) < 0;
    if (last != null
        && (later || earlier)
        && Truncation.mayBeOneSnapshot(last.position(), position)) {
      separate(source, later ? last : row, later ? row : last);
    }
    boolean replaces = later || (!earlier && position.phase() == Phase.LAST_ROW);
    latest.put(source, last == null || replaces ? row : last);
  }

  private void separate(int source, Read first, Read second) {
    boolean otherRun = first.run() != 0 && second.run() != 0 && first.run() != second.run();
    List<Truncation> known = tableState.truncations();
    if (otherRun || first.position().phase() == Phase.LAST_ROW) {
      if (truncations.record(Truncation.after(source, first.position()))) {
        // This one removes what was streamed between the two.
        known.add(new Truncation(source, second.position()));
      }
    } else if (first.run() == 0
        && second.position().clock() - first.position().clock() > LONGEST_PAUSE_MICROS
        && known.stream().noneMatch(start -> start.source() == source && start.isFirstRow())) {
      tableState.health().open(PAUSED);
    }
  }

  /** Once the marker has expired, the row that began the snapshot stands in for its latest. */
  private @Nullable Read latest(int source) {
    if (latest.containsKey(source)) {
      return latest.get(source);
    }
    byte[] stored =
        store
            .readMarkers(MarkerKind.ROW_COUNTS, List.of(marker(source)), Locking.NONE)
            .get(marker(source));
    if (stored != null) {
      BinaryCodec.In in = new BinaryCodec.In(stored);
      return new Read(in.position(), in.count());
    }
    return tableState.truncations().stream()
        .filter(start -> start.source() == source && start.position().isSnapshot())
        .reduce((one, next) -> next)
        .map(start -> new Read(start.position(), 0))
        .orElse(null);
  }

  private static String marker(int source) {
    return "snapshot " + source;
  }
}
