package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Row;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Departure;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a table that has one row per key: a mirror, a soft-delete table or a change log. */
final class KeyedWriter implements TableWriter {
  private final TableStore store;
  private final TableState tableState;
  private final ReadSet reads;
  private final TableCounts counts;
  private final RowStates states;
  private final KeyChanges keyChanges;
  private final CarriedValues carried;
  private final GapFinder gaps;
  private final Departures departures;
  private final boolean soft;

  KeyedWriter(TableStore store, TableState tableState, ReadSet reads, TableCounts counts) {
    this.store = store;
    this.tableState = tableState;
    this.reads = reads;
    this.counts = counts;
    states = new RowStates(store, tableState, reads);
    keyChanges = new KeyChanges(store, tableState, reads);
    carried = new CarriedValues(store, tableState, states, keyChanges);
    gaps = new GapFinder(store, tableState);
    departures = new Departures(store);
    soft = store.table().mode() == Mode.SOFT_DELETE;
  }

  /** In a logged stream a tombstone removes a row that is there, and otherwise means nothing. */
  @Override
  public void write(List<Edit> all) {
    boolean logged =
        tableState.watermark().hasLog()
            || all.stream().anyMatch(edit -> edit.position().log() != null);
    TruncateSweep sweep = new TruncateSweep(store, tableState, this);
    sweep.begin(new Truncations(store, tableState).record(all, counts));
    List<Edit> edits = new ArrayList<>(all.size());
    for (Edit edit : all) {
      if (edit.operation() == Operation.TRUNCATE) {
        continue;
      }
      if (!soft && tableState.isTruncated(edit.source(), edit.position())) {
        counts.stale(edit);
      } else {
        edits.add(edit);
      }
    }
    sweep.clearWayFor(edits);
    boolean movesRow = edits.size() == 1 && movesRow(edits.get(0));
    load(edits);
    List<RowImage> late = new ArrayList<>();
    for (Edit edit : edits) {
      boolean idle = logged && edit.isTombstone() && states.of(edit.rowKey()).row() == null;
      if (idle) {
        counts.idle(edit);
      } else if (!fold(edit, late)) {
        counts.stale(edit);
      }
    }
    if (movesRow) {
      moveRow(edits.get(0));
    }
    carried.passOnLate(late);
    keyChanges.store();
    departures.store();
    long missing = states.store();
    counts.missing(soft ? 0 : missing);
  }

  /** Whether a key change must update the stored row, for the rows that refer to it to follow. */
  private boolean movesRow(Edit edit) {
    if (!KeyChanges.cascades(edit, store)) {
      return false;
    }
    RowState old = states.of(KeyChanges.oldKey(edit));
    RowState target = states.of(edit.rowKey());
    states.load(List.of(old.key(), target.key()), store.layout().data());
    return old.row() != null
        && target.row() == null
        && old.isBefore(edit.position())
        && target.isBefore(edit.position());
  }

  private void moveRow(Edit edit) {
    RowState old = states.of(KeyChanges.oldKey(edit));
    old.delete(edit.position());
    store.changeKey(old.key(), edit.rowKey());
    states.of(edit.rowKey()).holdsMovedRow();
  }

  private void load(List<Edit> edits) {
    Set<Key> departing = new LinkedHashSet<>();
    Set<Key> toRead = new LinkedHashSet<>();
    List<Edit> firsts = new ArrayList<>();
    Set<Key> leaving = new LinkedHashSet<>();
    Set<Key> left = new LinkedHashSet<>();
    for (Edit edit : edits) {
      Key key = edit.rowKey();
      boolean first = states.add(key);
      if (edit.mayCarryValues()) {
        departing.add(KeyChanges.oldKey(edit));
      } else if (edit.hasNewKey()) {
        left.add(KeyChanges.oldKey(edit));
      }
      if (edit.before() != null) {
        leaving.add(key);
      }
      boolean needsStored =
          edit.isTombstone() || (first && (edit.after() == null ? soft : edit.isPartial()));
      if (needsStored || !reads.maySkip(tableState, edit.position())) {
        toRead.add(key);
      }
      if (first) {
        firsts.add(edit);
      }
    }
    states.load(departing, store.layout().data());
    states.load(leaving, store.layout().data());
    loadUnsentAddedColumns(edits);
    states.load(toRead);
    keyChanges.load(departing);
    keyChanges.load(left);
    for (Edit edit : toRead.isEmpty() ? List.<Edit>of() : edits) {
      if (Departure.mayPass(edit.position(), states.of(edit.rowKey()).position())) {
        leaving.add(edit.rowKey());
      }
    }
    departures.load(leaving);
    if (!(toRead.isEmpty() && departing.isEmpty()) && store.table().mode() != Mode.CHANGE_LOG) {
      findGaps(firsts, GapFinder.started(edits));
    }
  }

  /** A row that is older than a column has NULL there, which must not pass for the unsent value. */
  private void loadUnsentAddedColumns(List<Edit> edits) {
    int[] added = store.layout().added();
    if (added.length > 0) {
      states.load(
          edits.stream()
              .filter(edit -> lacksLargeValue(edit, added).length > 0)
              .map(Edit::rowKey)
              .toList(),
          added);
    }
  }

  /** Those of these places that hold a placeholder, which stands for a value and never for NULL. */
  private static int[] lacksLargeValue(Edit edit, int[] places) {
    @Nullable Object[] after = edit.after();
    return after == null || edit.isOpenEnded()
        ? new int[0]
        : IntStream.of(places).filter(place -> !Row.isSent(after[place])).toArray();
  }

  private void findGaps(List<Edit> firsts, Set<Key> started) {
    for (Edit edit : firsts) {
      RowState state = states.of(edit.rowKey());
      RowImage row = state.row();
      if (row != null) {
        gaps.foundRow(edit, row.version());
      } else if (state.found() == RowState.Found.NOTHING) {
        gaps.foundNothing(edit, started);
      }
    }
  }

  /** Folds an edit into its key's state, and says whether it was the newest change there. */
  private boolean fold(Edit edit, List<RowImage> late) {
    RowState state = states.of(edit.rowKey());
    if (state.found() == RowState.Found.UNREAD) {
      reads.isNewest(edit.position());
      if (!state.isChanged() && edit.after() != null && isLikelyNew(edit)) {
        state.expectNew();
      } else if (!state.isChanged() && gaps.needsRowCounted(edit)) {
        state.expectRow();
      }
    }
    KeyChange keyChange = edit.mayCarryValues() ? carried.depart(edit) : null;
    if (edit.after() == null) {
      return departures.spares(edit, state) || remove(state, edit.source(), edit.position());
    } else if (keyChange != null) {
      remove(states.of(KeyChanges.oldKey(edit)), edit.source(), edit.position());
    } else if (edit.hasNewKey()) {
      keyChanges.arrived(edit);
    }
    RowImage image =
        keyChange == null ? RowImage.of(edit) : RowImage.of(edit).inheriting(keyChange);
    boolean newest = write(state, withDefaultsForMissing(image, state.row()));
    if (newest && keyChange == null && store.layout().added().length > 0) {
      state.missesIfNull(lacksLargeValue(edit, store.layout().added()));
    }
    if (!newest && keyChange == null) {
      late.add(image);
    } else if (!newest) {
      // Inherited values can still be bettered within this batch, so they cannot wait.
      carried.passOnLate(List.of(image));
    }
    for (Truncation truncation : soft ? tableState.truncations() : List.<Truncation>of()) {
      if (truncation.covers(edit.source(), edit.position())) {
        remove(state, edit.source(), truncation.position());
      }
    }
    return newest;
  }

  /** A flat record in a topic counts as an insert even when it is an update. */
  private static boolean isLikelyNew(Edit edit) {
    return edit.operation() == Operation.INSERT
        ? edit.position().log() != null || edit.routed().original().origin().topic().isEmpty()
        : edit.operation() != Operation.UPDATE;
  }

  /**
   * A row that comes after a later departure from its key is either the one that left, or stays.
   */
  private boolean write(RowState state, RowImage image) {
    Departure departure = departures.after(state.key(), image);
    if (departure == null) {
      return state.write(image);
    } else if (departure.spares(image)) {
      state.undelete(departure.position());
      return state.write(image);
    }
    departures.put(state.key(), departure.settledUpTo(image.version().position()));
    boolean newest = state.write(image);
    if (newest) {
      remove(state, image.version().source(), departure.position());
    }
    return false;
  }

  /** A change from before a column was added shows that the row got that column's default. */
  private RowImage withDefaultsForMissing(RowImage arriving, @Nullable RowImage row) {
    return row == null || row.version().missingValues() == 0
        ? arriving
        : arriving.withDefaults(
            store.layout(), place -> row.version().columnVersion(place).missing());
  }

  /** A soft delete is an update that sends only the flag, so late changes still fill the row. */
  private boolean remove(RowState state, int source, Position position) {
    if (!soft) {
      return state.delete(position);
    }
    TableLayout layout = store.layout();
    @Nullable Object[] cells = layout.spread(state.key().values(), layout.key());
    for (int place : layout.data()) {
      cells[place] = Cells.isUntouched(cells[place]) ? Row.UNSENT : cells[place];
    }
    cells[layout.place(OwnColumn.DELETED)] = true;
    return state.write(
        new RowImage(cells, new RowVersion(source, position, layout.width(), Map.of())));
  }

  @Override
  public void truncate(List<RowImage> rows, Truncation truncation) {
    if (soft) {
      markDeleted(rows, truncation);
      return;
    }
    if (tableState.health().has(Gap.Kind.MISSING_VALUE)) {
      gaps.lackingValues(-rows.stream().filter(row -> row.version().missingValues() > 0).count());
    }
    store.delete(rows);
  }

  private void markDeleted(List<RowImage> rows, Truncation truncation) {
    RowStates page = new RowStates(store, tableState, reads);
    for (RowImage row : rows) {
      RowState state = page.of(store.layout().keyOf(row.cells()));
      state.foundRow(row);
      remove(state, truncation.source(), truncation.position());
    }
    page.store();
  }

  @Override
  public void repair(List<Edit> edits) {
    new KeyedRepair(store, states).write(edits);
  }
}
