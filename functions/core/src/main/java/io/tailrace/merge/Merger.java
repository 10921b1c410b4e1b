package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Table;
import io.tailrace.storage.ShapeHistory;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.List;

/**
 * Merges edits into one table, and moves its state along. It does what all table modes share, and
 * leaves the rest to their {@link TableWriter}s.
 */
public record Merger(TableStore store, TableState tableState, ReadSet reads) {
  /** The least that must be locked for these edits. */
  public static LockMode lockModeFor(Table table, List<Edit> edits) {
    boolean reachesOtherKeys =
        table.isKeyless()
            || table.mode() == Mode.HISTORY
            || (table.mode() == Mode.CHANGE_LOG && edits.stream().anyMatch(RepeatFilter::appliesTo))
            || needsOtherKeys(KeyChanges.withoutNeedlessLinks(edits));
    // An adopted table's collation may match keys that the source tells apart, so it is read first.
    return reachesOtherKeys ? LockMode.TABLE : table.adopted() ? LockMode.ROWS : LockMode.NONE;
  }

  private static boolean needsOtherKeys(List<Edit> edits) {
    for (Edit edit : edits) {
      if (edit.operation() == Operation.TRUNCATE || edit.mayCarryValues()) {
        return true;
      }
    }
    return false;
  }

  public void write(List<Edit> all, TableCounts counts) {
    List<Edit> edits = withoutIdleTombstones(KeyChanges.withoutNeedlessLinks(all), counts);
    int start = 0;
    for (int i = 0; i < edits.size(); i++) {
      // A row is moved on its own, since that does not fold with other changes to its keys.
      if (KeyChanges.cascades(edits.get(i), store)) {
        writeRun(edits.subList(start, i), counts);
        writeRun(edits.subList(i, i + 1), counts);
        start = i + 1;
      }
    }
    writeRun(edits.subList(start, edits.size()), counts);
  }

  private void writeRun(List<Edit> run, TableCounts counts) {
    Table table = store.table();
    List<Edit> edits = erasures().keepNew(run, counts);
    ShapeHistory shapes = tableState.shapes();
    if (table.isReady()) {
      if (table.mode() != Mode.CHANGE_LOG) {
        shapes.observe(edits, tableState.health());
        if (!table.isKeyless()) {
          new GapFinder(store, tableState).observe(edits);
        }
      }
      if (table.mode() == Mode.CHANGE_LOG && !table.isKeyless()) {
        new RepeatFilter(store, tableState, counts, DedupLog::identityOfEntry)
            .writeNew(edits, writer(counts)::write);
      } else {
        writer(counts).write(edits);
      }
    } else {
      new Truncations(store, tableState).record(edits, counts);
    }
    for (Edit edit : run) {
      tableState.watermark().advance(edit.position());
      counts.received(edit);
    }
  }

  /** Writes rows that were read from the source while the table was locked. */
  public void repair(List<Edit> edits) {
    // A repaired row keeps its position, and an unfinished truncate would go by that.
    while (tableState.removals().isTruncating()) {
      resumeTruncate();
    }
    writer(new TableCounts()).repair(edits);
    tableState.coverage().loadedBesideLog(tableState.health());
    tableState.shapes().loadedBesideLog();
    // A writer that began before the repair has read rows that are now outdated.
    tableState.nextEpoch();
  }

  /** Takes an unfinished truncate a step further. The table must be locked. */
  public void resumeTruncate() {
    new TruncateSweep(store, tableState, writer(new TableCounts())).resume();
  }

  public Erasures erasures() {
    return new Erasures(store, tableState);
  }

  private TableWriter writer(TableCounts counts) {
    if (store.table().isKeyless()) {
      return new KeylessWriter(store, tableState, counts);
    }
    return store.table().mode() == Mode.HISTORY
        ? new HistoryWriter(store, tableState, reads, counts)
        : new KeyedWriter(store, tableState, reads, counts);
  }

  /**
   * Where changes carry a log position, a tombstone only repeats a delete, unless compaction has
   * removed that delete. With nothing but tombstones so far, there is nothing to end.
   */
  private List<Edit> withoutIdleTombstones(List<Edit> all, TableCounts counts) {
    boolean mirror = store.table().mode() == Mode.MIRROR;
    boolean logged =
        tableState.watermark().hasLog()
            || (tableState.watermark().isEmpty()
                && !mirror
                && all.stream().allMatch(Edit::isTombstone))
            || all.stream().anyMatch(edit -> edit.position().log() != null);
    if (!logged) {
      return all;
    }
    List<Edit> edits = new ArrayList<>(all.size());
    for (Edit edit : all) {
      if (edit.isTombstone() && (!mirror || edit.otherKey() != null)) {
        counts.idle(edit);
      } else {
        edits.add(edit);
      }
    }
    return edits;
  }
}
