package io.tailrace.merge;

import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.schema.Key;
import io.tailrace.storage.HighWatermark;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * What a transaction took for true of one table without a lock to keep it so. A key that has no row
 * cannot be locked, so these are checked at the commit if another writer has committed meanwhile.
 */
public final class ReadSet {
  private final LockMode lockMode;
  private final boolean skipsReads;
  private final List<Position> unread = new ArrayList<>();
  private final List<String> withoutMarker = new ArrayList<>();
  private final List<Key> withoutRow = new ArrayList<>();
  private final List<RowCount> counts = new ArrayList<>();

  /** How many rows a write should meet, and the server's word on how many it met. */
  private record RowCount(int expected, IntSupplier met) {}

  /**
   * Starts a transaction's reads of a table.
   *
   * @param skipsReads whether a change past the watermark may be written without reading its key
   */
  public ReadSet(LockMode lockMode, boolean skipsReads) {
    this.skipsReads = skipsReads;
    this.lockMode = lockMode;
  }

  public boolean locksTable() {
    return lockMode == LockMode.TABLE;
  }

  /** Whether a change may be written without reading its key. */
  boolean maySkip(TableState state, Position position) {
    // A row with a missing value must be read, to see that it no longer has one.
    return skipsReads
        && !state.health().has(Gap.Kind.MISSING_VALUE)
        && state.watermark().isBefore(position);
  }

  /** A change was written without reading its key, as being newer than anything stored. */
  void isNewest(Position position) {
    unread.add(position);
  }

  /** A row was inserted under a key that no one had deleted. */
  void hasNoMarker(Key key) {
    withoutMarker.add(key.text());
  }

  /** A key was deleted with no row of its own to lock. */
  void hasNoRow(Key key) {
    withoutRow.add(key);
  }

  /** A write was queued for keys of which this many should have a row. */
  void expectRows(int expected, IntSupplier met) {
    counts.add(new RowCount(expected, met));
  }

  /** Whether a write met fewer rows than it should have. It is known after the flush. */
  public boolean missedRows() {
    return counts.stream().anyMatch(count -> count.met().getAsInt() < count.expected());
  }

  public boolean anyUnread() {
    return !unread.isEmpty();
  }

  /**
   * Checks it all against what other writers have committed. The caller holds the table lock.
   *
   * @throws WriteConflict if something no longer holds
   */
  public void check(TableStore store, HighWatermark latest) {
    if (!unread.stream().allMatch(latest::isBefore)) {
      throw new WriteConflict(LockMode.ROWS);
    }
    if (!store.readMarkers(MarkerKind.DELETE, withoutMarker, Locking.NONE).isEmpty()
        || !store.read(withoutRow, new int[0], Locking.NONE).isEmpty()) {
      throw new WriteConflict(LockMode.TABLE);
    }
  }
}
