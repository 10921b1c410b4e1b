package io.tailrace.storage;

import io.tailrace.model.Row;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Edit;
import io.tailrace.schema.TableLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A row as one change leaves it.
 *
 * @param cells as {@link Cells}; never changed once here
 */
public record RowImage(@Nullable Object[] cells, RowVersion version) {
  public static RowImage of(Edit edit) {
    @Nullable Object[] cells = Objects.requireNonNull(edit.after());
    int width = edit.isOpenEnded() ? cells.length : 0;
    return new RowImage(cells, new RowVersion(edit.source(), edit.position(), width, Map.of()));
  }

  /** This image of a key change's new row, with its unsent values taken from the old row. */
  public RowImage inheriting(KeyChange keyChange) {
    @Nullable Object[] whole = cells.clone();
    Map<Integer, ColumnVersion> older = new HashMap<>();
    for (int column = 0; column < whole.length; column++) {
      if (!Row.isSent(whole[column])) {
        whole[column] = keyChange.value(column);
        older.put(column, new ColumnVersion(version.position(), true, !keyChange.has(column)));
      }
    }
    return new RowImage(
        whole, new RowVersion(version.source(), version.position(), version.width(), older));
  }

  /** Gives the chosen columns that it lacks the values that rows from before them read. */
  public RowImage withDefaults(TableLayout layout, IntPredicate chosen) {
    @Nullable Object[] whole = cells.clone();
    for (int place : layout.data()) {
      if (Cells.isUntouched(whole[place]) && chosen.test(place)) {
        whole[place] = layout.table().columns().get(place).fillValue().orElse(null);
      }
    }
    return new RowImage(whole, version);
  }
}
