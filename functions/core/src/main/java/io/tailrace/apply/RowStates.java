package io.tailrace.apply;

import io.tailrace.catalog.Markers;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Cells;
import io.tailrace.fold.Image;
import io.tailrace.fold.Key;
import io.tailrace.fold.RowState;
import io.tailrace.fold.RowState.Found;
import io.tailrace.fold.Wire;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys that a transaction touches in a keyed table: read in bulk, folded, written in bulk. */
final class RowStates {
  private final TableWork work;
  private final Map<Key, RowState> states = new LinkedHashMap<>();
  private final Set<Key> likelyNew = new HashSet<>();

  RowStates(TableWork work) {
    this.work = work;
  }

  /** The key's state, which starts as unread. */
  RowState of(Key key) {
    return states.computeIfAbsent(key, RowState::new);
  }

  boolean has(Key key) {
    return states.containsKey(key);
  }

  /** Notes that an unread key's first change is an insert, so the cheapest statement will do. */
  void expectNew(Key key) {
    likelyNew.add(key);
  }

  /** Reads and locks what is stored under the keys not read so far, with these columns' values. */
  void load(Collection<Key> keys, int... places) throws SQLException {
    Set<Key> unread = new LinkedHashSet<>();
    keys.stream().filter(key -> of(key).found() == Found.UNREAD).forEach(unread::add);
    for (Image row : work.rows().read(unread, places, Locking.FOR_UPDATE)) {
      // A user's collation may also return rows whose keys differ in case or accent.
      Key key = work.layout().keyOf(row.cells());
      if (unread.remove(key)) {
        of(key).foundRow(row);
      }
    }
    List<String> names = unread.stream().map(Key::text).toList();
    Map<String, byte[]> markers =
        work.markers().read(work.table().id(), Markers.Kind.DELETE, names, Locking.FOR_UPDATE);
    for (Key key : unread) {
      byte[] marker = markers.get(key.text());
      if (marker == null) {
        of(key).foundNothing();
      } else {
        of(key).foundMarker(new Wire.In(marker).position());
      }
    }
  }

  /** Queues the writes, and returns how many values are missing from the rows written. */
  long store() throws SQLException {
    List<@Nullable Object[]> deletes = new ArrayList<>();
    List<Image> inserts = new ArrayList<>();
    List<Image> upserts = new ArrayList<>();
    Map<String, byte[]> newMarkers = new LinkedHashMap<>();
    Map<String, byte[]> markers = new LinkedHashMap<>();
    long missing = 0;
    long lacking = 0;
    for (RowState state : states.values()) {
      if (!state.isChanged()) {
        continue;
      }
      Key key = state.key();
      Image row = state.row();
      lacking +=
          (row != null && row.stamp().missingValues() > 0 ? 1 : 0) - (state.lackedValues() ? 1 : 0);
      boolean mayBeStored = state.found() == Found.ROW || state.found() == Found.UNREAD;
      if (row == null) {
        byte[] marker = new Wire.Out().position(state.deletion()).bytes();
        (state.found() == Found.NOTHING ? newMarkers : markers).put(key.text(), marker);
        if (mayBeStored) {
          deletes.add(key.values());
        }
        // A delete cannot see a row that another writer has yet to commit.
        if (state.found() != Found.ROW) {
          work.assumptions().hasNoRow(key);
        }
        continue;
      }
      missing += row.stamp().missingValues();
      if (state.found() == Found.NOTHING) {
        work.assumptions().hasNoMarker(key);
      }
      // A row that replaces a deleted one must not keep the old one's other columns.
      boolean replaces = mayBeStored && state.wasDeleted() && leavesColumnsOut(row);
      if (replaces) {
        deletes.add(key.values());
      }
      (!mayBeStored || replaces || likelyNew.contains(key) ? inserts : upserts).add(row);
    }
    // Deletes go first and inserts last, so that a unique value is free before it is taken again.
    work.session().statements().delete(work.layout().relation(), deletes);
    work.markers().add(work.table().id(), Markers.Kind.DELETE, newMarkers);
    work.markers().put(work.table().id(), Markers.Kind.DELETE, markers);
    work.rows().upsert(upserts);
    work.rows().insert(inserts);
    if (work.table().mode() == Mode.MIRROR) {
      new GapFinder(work).lackingValues(lacking);
    }
    return missing;
  }

  private boolean leavesColumnsOut(Image row) {
    return IntStream.of(work.layout().data())
        .anyMatch(place -> Cells.isUntouched(row.cells()[place]));
  }
}
