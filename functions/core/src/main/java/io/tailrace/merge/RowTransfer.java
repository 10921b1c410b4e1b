package io.tailrace.merge;

import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.TableChange;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.storage.Locking;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves the rows from before a rename into the table that later rows have made under the new name.
 * What that table has taken since the rename applies to them on the way.
 *
 * @param source the place of their source among those of the new table
 */
public record RowTransfer(
    TableStore from,
    TableState fromState,
    TableStore to,
    TableState toState,
    Capabilities database,
    int source,
    TableChange rename) {
  /**
   * What one page came to.
   *
   * @param keptAny whether some row is of a later table of the old name, and stays
   */
  public record Page(List<String> cursor, boolean keptAny) {}

  /**
   * Moves the page after a cursor.
   *
   * @throws Refusal if a value does not fit its new column
   */
  public Page next(List<String> cursor) {
    RowPages.Page page = new RowPages(from).after(cursor);
    List<RowImage> older =
        page.rows().stream().filter(row -> rename.follows(row.version().position())).toList();
    List<RowImage> moved = new ArrayList<>();
    for (RowImage row : older) {
      if (!isTruncated(row.version())) {
        moved.add(inNewColumns(row));
      } else if (to.table().mode() == Mode.SOFT_DELETE) {
        RowImage flagged = inNewColumns(row);
        flagged.cells()[to.layout().place(OwnColumn.DELETED)] = true;
        moved.add(flagged);
      }
    }
    to.insert(to.table().isKeyless() ? moved : mergeWithLater(moved));
    from.delete(older);
    return new Page(page.cursor(), older.size() < page.rows().size());
  }

  /** Gives the new table's state the truncates under the old name, which old changes must meet. */
  public void handOverTruncations(TableState state) {
    Truncations truncations = new Truncations(to, state);
    fromState.truncations().stream()
        .map(Truncation::position)
        .filter(rename::follows)
        .forEach(position -> truncations.record(new Truncation(source, position)));
  }

  /** A truncation at the rename itself was for the rows of an earlier table of the new name. */
  private boolean isTruncated(RowVersion row) {
    return fromState.removals().unfinished().stream()
            .anyMatch(truncation -> truncation.covers(row.source(), row.position()))
        || toState.truncations().stream()
            .anyMatch(
                truncation ->
                    isLater(truncation.position()) && truncation.covers(source, row.position()));
  }

  private boolean isLater(Position position) {
    return Precedence.compare(rename.position(), position) < 0;
  }

  private RowImage inNewColumns(RowImage row) {
    Table table = to.table();
    @Nullable Object[] cells = Cells.untouched(table.columns().size());
    for (int place = 0; place < row.cells().length; place++) {
      TableColumn column = from.table().columns().get(place);
      String name = column.source();
      Object value = row.cells()[place];
      int there =
          name == null || name.equals(OwnColumn.ROW.columnName()) ? -1 : table.indexOf(name);
      if (there >= 0 && !Cells.isUntouched(value)) {
        cells[there] =
            value == null
                ? null
                : ColumnRewrite.fit(value, column.type(), table.columns().get(there), database);
      }
    }
    return new RowImage(cells, new RowVersion(source, row.version().position()));
  }

  /** Returns the rows whose keys the new table has not written, deleted or erased. */
  private List<RowImage> mergeWithLater(List<RowImage> rows) {
    Map<Key, RowImage> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.put(to.layout().keyOf(row.cells()), row));
    if (!toState.removals().erasedBy().isEmpty()) {
      new Erasures(to, toState)
          .erasedUpTo(List.copyOf(byKey.keySet()))
          .forEach(
              (key, newest) -> {
                if (!rename.follows(newest)) {
                  byKey.remove(key);
                }
              });
    }
    List<RowImage> filled = new ArrayList<>();
    for (RowImage later : to.read(List.copyOf(byKey.keySet()), new int[0], Locking.NONE)) {
      Key key = to.layout().keyOf(later.cells());
      RowImage earlier = byKey.remove(key);
      // A soft delete sends only the flag, and leaves the values to the row from before.
      if (earlier != null
          && to.table().mode() == Mode.SOFT_DELETE
          && isLater(later.version().position())) {
        RowState state = new RowState(key);
        state.foundRow(later);
        state.write(earlier);
        if (state.isChanged()) {
          filled.add(Objects.requireNonNull(state.row()));
        }
      }
    }
    to.upsert(filled);
    Map<Key, Position> deletes = to.readDeletes(byKey.keySet(), Locking.NONE);
    byKey.keySet().removeIf(key -> deletes.containsKey(key) && !rename.follows(deletes.get(key)));
    return List.copyOf(byKey.values());
  }
}
