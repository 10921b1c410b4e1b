package io.tailrace.merge;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Locking;
import io.tailrace.storage.Removals;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Applies truncations to the stored rows. A transaction takes a limited number of rows, and leaves
 * its place in the table's state, so a large table is finished by later ones.
 */
record TruncateSweep(TableStore store, TableState tableState, TableWriter writer) {
  private static final int PAGE = 2000;
  private static final int ROWS_PER_TRANSACTION = 20_000;

  void begin(List<Truncation> truncations) {
    List<Truncation> rest = new ArrayList<>();
    for (Truncation truncation : truncations) {
      if (emptiesAtOnce(truncation)) {
        store.deleteAll();
      } else {
        rest.add(truncation);
      }
    }
    if (!rest.isEmpty()) {
      tableState.removals().begin(rest);
      resume();
    }
  }

  private boolean emptiesAtOnce(Truncation truncation) {
    return store.table().mode() == Mode.MIRROR
        && takesForeignRows(truncation)
        && tableState.watermark().isBefore(truncation.position())
        && !tableState.health().has(Gap.Kind.MISSING_VALUE)
        && (!store.search().hasMoreThan(ROWS_PER_TRANSACTION) || store.refersToItself());
  }

  /** Takes the next rows. The caller holds the table lock. */
  void resume() {
    TableLayout layout = store.layout();
    Removals removals = tableState.removals();
    List<ColumnType> types = layout.rowKeyTypes();
    tableState.nextEpoch();
    for (int rows = 0; rows < ROWS_PER_TRANSACTION && removals.isTruncating(); rows += PAGE) {
      List<RowImage> page = store.page(places(), layout.rowKeyAt(removals.cursor(types)), PAGE);
      apply(page);
      if (page.size() == PAGE) {
        removals.reached(layout.cursorAt(page.get(PAGE - 1).cells()), types);
      } else {
        finish();
      }
    }
  }

  private void finish() {
    // No page holds a row that has a NULL in its key.
    if (store.table().mode() == Mode.MIRROR
        && store.table().adopted()
        && tableState.removals().unfinished().stream().anyMatch(this::takesForeignRows)) {
      store.deleteForeign();
    }
    tableState.removals().finish();
  }

  /** Takes the rows of these edits out of turn, so that no edit builds on a truncated row. */
  void clearWayFor(List<Edit> edits) {
    if (tableState.removals().isTruncating()) {
      Set<Key> keys = new LinkedHashSet<>();
      for (Edit edit : edits) {
        keys.add(edit.rowKey());
        Optional.ofNullable(edit.otherKey()).ifPresent(keys::add);
      }
      apply(store.read(keys, places(), Locking.FOR_UPDATE));
    }
  }

  private int[] places() {
    TableLayout layout = store.layout();
    return store.table().mode() == Mode.HISTORY
        ? new int[] {layout.place(OwnColumn.VALID_FROM), layout.place(OwnColumn.VALID_TO)}
        : new int[0];
  }

  private void apply(List<RowImage> rows) {
    List<RowImage> left = rows;
    for (Truncation truncation : tableState.removals().unfinished()) {
      Map<Boolean, List<RowImage>> covered =
          left.stream().collect(Collectors.partitioningBy(row -> covers(truncation, row)));
      List<RowImage> taken = covered.getOrDefault(true, List.of());
      if (store.table().isKeyless()
          && truncation.position().isSnapshot()
          && (!taken.isEmpty() || left.stream().anyMatch(TruncateSweep::isForeign))) {
        tableState.health().open(KeylessSnapshots.REPLACED);
      }
      writer.truncate(taken, truncation);
      // In the other modes a truncated row stays, and the next truncation must see it.
      if (store.table().mode() == Mode.MIRROR) {
        left = covered.getOrDefault(false, List.of());
      } else if (store.table().mode() == Mode.SOFT_DELETE && !taken.isEmpty()) {
        left = reread(left);
      }
    }
  }

  private List<RowImage> reread(List<RowImage> rows) {
    return tableState.removals().unfinished().size() == 1
        ? rows
        : store.read(
            rows.stream().map(row -> store.layout().keyOf(row.cells())).toList(),
            places(),
            Locking.NONE);
  }

  private boolean covers(Truncation truncation, RowImage row) {
    return isForeign(row)
        ? takesForeignRows(truncation)
        : truncation.covers(row.version().source(), row.version().position());
  }

  /** A row that someone else wrote goes with a real truncate of the table's only source. */
  private boolean takesForeignRows(Truncation truncation) {
    return !truncation.position().isSnapshot() && store.table().sources().size() == 1;
  }

  private static boolean isForeign(RowImage row) {
    return row.version().source() == RowVersion.FOREIGN.source();
  }
}
