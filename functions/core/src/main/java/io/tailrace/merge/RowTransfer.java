package io.tailrace.merge;

import io.tailrace.model.OwnColumn;
import io.tailrace.model.TableChange;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves the rows from before a rename into the table that later rows have made under the new name.
 *
 * @param source the place of their source among those of the new table
 */
public record RowTransfer(
    TableStore from, TableStore to, Capabilities database, int source, TableChange rename) {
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
    List<RowImage> moved = older.stream().map(this::inNewColumns).toList();
    to.insert(to.table().isKeyless() ? moved : notSuperseded(moved));
    from.delete(older);
    return new Page(page.cursor(), older.size() < page.rows().size());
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

  /** Whatever the new table has of a key from after the rename is newer. */
  private List<RowImage> notSuperseded(List<RowImage> rows) {
    Map<Key, RowImage> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.put(to.layout().keyOf(row.cells()), row));
    to.read(List.copyOf(byKey.keySet()), new int[0], Locking.NONE)
        .forEach(row -> byKey.remove(to.layout().keyOf(row.cells())));
    Map<String, byte[]> deletes =
        to.readMarkers(
            MarkerKind.DELETE, byKey.keySet().stream().map(Key::text).toList(), Locking.NONE);
    byKey
        .keySet()
        .removeIf(
            key ->
                deletes.containsKey(key.text())
                    && !rename.follows(new BinaryCodec.In(deletes.get(key.text())).position()));
    return List.copyOf(byKey.values());
  }
}
