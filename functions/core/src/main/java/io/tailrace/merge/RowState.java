package io.tailrace.merge;

import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.storage.ColumnVersion;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key of a table, with a batch's changes folded onto what is stored. The newest change decides
 * whether the row exists, and the newest change that sent a column decides its value, so the order
 * of arrival makes no difference.
 */
public final class RowState {
  /** What the database had under the key when the batch began. */
  public enum Found {
    /** Not read, because the batch is newer than anything stored. */
    UNREAD,
    ROW,
    MARKER,
    NOTHING
  }

  private final Key key;
  private Found found = Found.UNREAD;
  private @Nullable RowImage row;
  private Position deletion = Position.NONE;
  private boolean changed;
  private boolean lackedValues;
  private boolean deleted;
  private boolean likelyNew;
  private boolean rowExpected;

  public RowState(Key key) {
    this.key = key;
  }

  public void foundRow(RowImage stored) {
    found = Found.ROW;
    lackedValues = stored.version().missingValues() > 0;
    row = stored;
  }

  public void foundMarker(Position position) {
    found = Found.MARKER;
    deletion = position;
  }

  /** The stored row of another key has been given this one. */
  void holdsMovedRow() {
    found = Found.ROW;
  }

  public void foundNothing() {
    found = Found.NOTHING;
  }

  /** Notes that an unread key's first change is an insert, so the cheapest statement will do. */
  void expectNew() {
    likelyNew = true;
  }

  boolean isLikelyNew() {
    return likelyNew;
  }

  /** Notes that an unread key's first change was to a row, which must then be stored. */
  void expectRow() {
    rowExpected = true;
  }

  boolean isRowExpected() {
    return rowExpected;
  }

  /** Folds in an insert or update, and says whether it was the newest change so far. */
  public boolean write(RowImage arriving) {
    RowImage current = row;
    if (!isNewest(arriving.version().position())) {
      if (current != null) {
        fillFromLate(current, arriving);
      }
      return false;
    }
    boolean whole = arriving.version().older().isEmpty() && !Cells.anyUnsent(arriving.cells());
    row = whole && current == null ? arriving : overlay(current, arriving);
    changed = true;
    return true;
  }

  /** Folds in a delete, and says whether it was the newest change so far. */
  public boolean delete(Position position) {
    if (!isNewest(position)) {
      return false;
    }
    row = null;
    deletion = position;
    changed = true;
    deleted = true;
    return true;
  }

  /** Takes a value that a key change brought here, and that has arrived late under the old key. */
  public void inherit(Position keyChange, int column, @Nullable Object value) {
    RowImage current = row;
    if (current != null && current.version().columnVersion(column).isInheritedAt(keyChange)) {
      set(
          current,
          column,
          value,
          new ColumnVersion(current.version().columnVersion(column).position(), true, false));
    }
  }

  /** Takes note that the source has values at these places, so that a NULL there is not its own. */
  public void missesIfNull(int[] columns) {
    for (int column : columns) {
      RowImage current = row;
      if (current != null && current.cells()[column] == null) {
        ColumnVersion held = current.version().columnVersion(column);
        set(current, column, null, new ColumnVersion(held.position(), held.inherited(), true));
      }
    }
  }

  /** Forgets a delete that has turned out to be another row's. */
  public void undelete(Position position) {
    if (row == null && Precedence.sameChange(position, deletion)) {
      deletion = Position.NONE;
    }
  }

  /** The position of the newest change here. */
  public Position position() {
    return row == null ? deletion : row.version().position();
  }

  /** Whether every change here came before this one, which is not a repeat of the last. */
  boolean isBefore(Position position) {
    return isNewest(position)
        && (position().equals(Position.NONE) || !Precedence.sameChange(position, position()));
  }

  private boolean isNewest(Position position) {
    Position newest = position();
    return newest.equals(Position.NONE) || Precedence.supersedes(position, newest);
  }

  private static RowImage overlay(@Nullable RowImage current, RowImage arriving) {
    @Nullable Object[] cells = arriving.cells().clone();
    RowVersion version = arriving.version();
    Map<Integer, ColumnVersion> older = new HashMap<>(version.older());
    for (int column = 0; column < cells.length; column++) {
      if (!Row.isSent(cells[column])) {
        cells[column] = current == null ? null : current.cells()[column];
        older.put(
            column,
            current == null ? ColumnVersion.MISSING : current.version().columnVersion(column));
      } else if (current != null && keepsStored(column, current, arriving)) {
        cells[column] = current.cells()[column];
        if (older.containsKey(column)) {
          older.put(column, current.version().columnVersion(column));
        }
      }
    }
    return new RowImage(
        cells, new RowVersion(version.source(), version.position(), version.width(), older));
  }

  /** A key change that is repeated after its old values were pruned must not blank the new row. */
  private static boolean keepsStored(int column, RowImage current, RowImage arriving) {
    ColumnVersion offered = arriving.version().older().get(column);
    return Cells.isUntouched(arriving.cells()[column])
        || (offered != null
            && offered.missing()
            && current.version().columnVersion(column).isInheritedAt(offered.position()));
  }

  private void fillFromLate(RowImage stored, RowImage late) {
    RowVersion version = stored.version();
    if (version.older().isEmpty() && version.width() == 0) {
      return;
    }
    RowImage current = stored;
    for (int column = 0; column < late.cells().length; column++) {
      ColumnVersion offered = late.version().columnVersion(column);
      ColumnVersion held = version.columnVersion(column);
      boolean fromLastChange = held.equals(ColumnVersion.of(version.position()));
      if (Cells.isValue(late.cells()[column]) && !fromLastChange && offered.replaces(held)) {
        current = set(current, column, late.cells()[column], offered);
      }
    }
  }

  private RowImage set(
      RowImage current, int column, @Nullable Object value, ColumnVersion columnVersion) {
    @Nullable Object[] cells = current.cells().clone();
    cells[column] = value;
    RowImage next = new RowImage(cells, current.version().with(column, columnVersion));
    row = next;
    changed = true;
    return next;
  }

  public Key key() {
    return key;
  }

  public Found found() {
    return found;
  }

  /** The row as it now stands, or null if there is none. */
  public @Nullable RowImage row() {
    return row;
  }

  /** The position of the delete, when there is no row. */
  public Position deletion() {
    return deletion;
  }

  /** Whether the stored row had a value that the source had not sent. */
  public boolean lackedValues() {
    return lackedValues;
  }

  public boolean isChanged() {
    return changed;
  }

  /** Whether the batch deleted the row, even if it then inserted another. */
  public boolean wasDeleted() {
    return deleted;
  }
}
