package io.tailrace.merge;

import io.tailrace.merge.RowState.Found;
import io.tailrace.model.Position;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys that a transaction touches in a keyed table: read in bulk, folded, written in bulk. */
final class RowStates {
  private final TableStore store;
  private final TableState tableState;
  private final ReadSet reads;

  private final Map<Key, RowState> states = new LinkedHashMap<>();

  RowStates(TableStore store, TableState tableState, ReadSet reads) {
    this.store = store;
    this.tableState = tableState;
    this.reads = reads;
  }

  /** The key's state, which starts as unread. */
  RowState of(Key key) {
    return states.computeIfAbsent(key, RowState::new);
  }

  /** Starts the key's state, and says whether it had none. */
  boolean add(Key key) {
    int before = states.size();
    of(key);
    return states.size() > before;
  }

  /** Reads and locks what is stored under the keys not read so far, with these columns' values. */
  void load(Collection<Key> keys, int... places) {
    if (keys.isEmpty()) {
      return;
    }
    Set<Key> unread = new LinkedHashSet<>();
    keys.stream().filter(key -> of(key).found() == Found.UNREAD).forEach(unread::add);
    for (RowImage row : store.read(unread, places, Locking.FOR_UPDATE)) {
      // A user's collation may also return rows whose keys differ in case or accent.
      Key key = store.layout().keyOf(row.cells());
      if (unread.remove(key)) {
        of(key).foundRow(row);
      }
    }
    Map<Key, Position> deletes = store.readDeletes(unread, Locking.FOR_UPDATE);
    for (Key key : unread) {
      Position deleted = deletes.get(key);
      if (deleted == null) {
        of(key).foundNothing();
      } else {
        of(key).foundMarker(deleted);
      }
    }
  }

  /** Queues the writes, and returns how many values are missing from the rows written. */
  long store() {
    List<RowState> deletes = new ArrayList<>();
    List<RowImage> inserts = new ArrayList<>();
    List<RowState> upserts = new ArrayList<>();
    Map<String, byte[]> newMarkers = new LinkedHashMap<>();
    Map<String, byte[]> markers = new LinkedHashMap<>();
    long missing = 0;
    long lacking = 0;
    for (RowState state : states.values()) {
      if (!state.isChanged()) {
        continue;
      }
      Key key = state.key();
      RowImage row = state.row();
      lacking +=
          (row != null && row.version().missingValues() > 0 ? 1 : 0)
              - (state.lackedValues() ? 1 : 0);
      boolean mayBeStored = state.found() == Found.ROW || state.found() == Found.UNREAD;
      if (row == null) {
        byte[] marker = new BinaryCodec.Out().position(state.deletion()).bytes();
        (state.found() == Found.NOTHING ? newMarkers : markers).put(key.text(), marker);
        if (mayBeStored) {
          deletes.add(state);
        }
        // A delete cannot see a row that another writer has yet to commit.
        if (state.found() != Found.ROW) {
          reads.hasNoRow(key);
        }
        continue;
      }
      missing += row.version().missingValues();
      if (state.found() == Found.NOTHING) {
        reads.hasNoMarker(key);
      }
      // A row that replaces a deleted one must not keep the old one's other columns.
      boolean replaces = mayBeStored && state.wasDeleted() && leavesColumnsOut(row);
      if (replaces) {
        deletes.add(state);
      }
      if (!mayBeStored || replaces || state.isLikelyNew()) {
        inserts.add(row);
      } else {
        upserts.add(state);
      }
    }
    // Deletes go first and inserts last, so that a unique value is free before it is taken again.
    delete(deletes);
    store.addMarkers(MarkerKind.DELETE, newMarkers);
    store.putMarkers(MarkerKind.DELETE, markers);
    upsert(upserts);
    store.insert(inserts);
    if (store.table().mode() == Mode.MIRROR) {
      new GapFinder(store, tableState).lackingValues(lacking);
    }
    return missing;
  }

  private void delete(List<RowState> deleted) {
    List<@Nullable Object[]> keys = new ArrayList<>(deleted.size());
    deleted.forEach(state -> keys.add(state.key().values()));
    reads.expectRows(expectedRows(deleted), store.deleteKeys(keys));
  }

  private void upsert(List<RowState> written) {
    List<RowImage> rows = new ArrayList<>(written.size());
    written.forEach(state -> rows.add(Objects.requireNonNull(state.row())));
    int expected = expectedRows(written);
    if (expected > 0) {
      reads.expectRows(expected, store.upsertCounting(rows));
    } else {
      store.upsert(rows);
    }
  }

  /** How many of these keys must have a row, or 0 if the count could show nothing new. */
  private static int expectedRows(List<RowState> written) {
    int unread = 0;
    int found = 0;
    for (RowState state : written) {
      unread += state.isRowExpected() ? 1 : 0;
      found += state.found() == Found.ROW ? 1 : 0;
    }
    return unread == 0 ? 0 : unread + found;
  }

  private boolean leavesColumnsOut(RowImage row) {
    return IntStream.of(store.layout().data())
        .anyMatch(place -> Cells.isUntouched(row.cells()[place]));
  }
}
