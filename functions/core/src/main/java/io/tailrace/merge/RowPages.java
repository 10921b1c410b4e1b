package io.tailrace.merge;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.RowImage;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table a page at a time, from a cursor that can be stored between invocations. */
public record RowPages(TableStore store) {
  private static final int ROWS = 5000;

  /** Rows with all their values. The cursor is empty after the last page. */
  public record Page(List<RowImage> rows, List<String> cursor) {}

  /** The page after a cursor, which is empty at the start. */
  public Page after(List<String> cursor) {
    TableLayout layout = store.layout();
    int[] key = layout.rowKey();
    List<ColumnType> types = layout.types();
    @Nullable Object[] last =
        IntStream.range(0, cursor.size())
            .mapToObj(i -> ValueParser.parse(cursor.get(i), types.get(key[i])))
            .toArray();
    int[] all =
        IntStream.range(0, layout.width())
            .filter(place -> isWritten(layout.table().columns().get(place)))
            .toArray();
    List<RowImage> rows = store.page(all, cursor.isEmpty() ? null : last, rowsPerPage(types));
    if (rows.size() < rowsPerPage(types)) {
      return new Page(rows, List.of());
    }
    @Nullable Object[] cells = rows.get(rows.size() - 1).cells();
    return new Page(
        rows,
        IntStream.of(key)
            .mapToObj(place -> ValueText.of(Objects.requireNonNull(cells[place]), types.get(place)))
            .toList());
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
