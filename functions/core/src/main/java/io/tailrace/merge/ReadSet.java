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
import java.util.function.BooleanSupplier;

/**
 * What a transaction took for true of one table without a lock to keep it so. A key that has no row
 * cannot be locked, so these are checked at the commit if another writer has committed meanwhile.
 */
public final class ReadSet {
  private final LockMode lockMode;
  private final boolean skipsReads;
  private final BooleanSupplier probes;
  private final List<Position> unread = new ArrayList<>();
  private final List<String> withoutMarker = new ArrayList<>();
  private final List<Key> withoutRow = new ArrayList<>();

  /**
   * Starts a transaction's reads of a table.
   *
   * @param skipsReads whether a change past the watermark may be written without reading its key
   * @param probes say whether to read such a key all the same, to see that its row is there
   */
  public ReadSet(LockMode lockMode, boolean skipsReads, BooleanSupplier probes) {
    this.skipsReads = skipsReads;
    this.lockMode = lockMode;
    this.probes = probes;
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

  boolean takeProbe() {
    return probes.getAsBoolean();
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
