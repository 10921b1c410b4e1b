package io.tailrace.merge;

import io.tailrace.model.ColumnType;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.RowImage;
import java.util.List;
import java.util.stream.IntStream;

/** Reads a table a page at a time, from a cursor that can be stored between invocations. */
record RowPages(TableStore store) {
  private static final int ROWS = 5000;

  /** Rows with all their values. The cursor is empty after the last page. */
  record Page(List<RowImage> rows, List<String> cursor) {}

  /** The page after a cursor, which is empty at the start. */
  Page after(List<String> cursor) {
    TableLayout layout = store.layout();
    int most = rowsPerPage(layout.types());
    int[] all =
        IntStream.range(0, layout.width())
            .filter(place -> isWritten(layout.table().columns().get(place)))
            .toArray();
    List<RowImage> rows = store.page(all, layout.rowKeyAt(cursor), most);
    return new Page(
        rows, rows.size() < most ? List.of() : layout.cursorAt(rows.get(most - 1).cells()));
  }

  private static boolean isWritten(TableColumn column) {
    return column.stored() != null && !column.isComputed();
  }

  /** Fewer where a value has no bound, since a page is held in memory whole. */
  private static int rowsPerPage(List<ColumnType> types) {
    long unbounded =
        types.stream()
            .filter(
                type ->
                    type.equals(ColumnType.TEXT)
                        || type.equals(ColumnType.JSON)
                        || type.equals(ColumnType.BYTES))
            .count();
    // The row's position is one of them.
    return unbounded > 1 ? ROWS / 10 : ROWS;
  }
}
