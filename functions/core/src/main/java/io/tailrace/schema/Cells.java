package io.tailrace.schema;

import io.tailrace.model.Row;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rows in a table's own shape: a value, {@link Row#UNSENT} or {@link #UNTOUCHED} per column. */
public final class Cells {
  private enum Marker {
    UNTOUCHED
  }

  /** A column that is left as it is, or left to its default in a new row. */
  public static final Object UNTOUCHED = Marker.UNTOUCHED;

  private Cells() {}

  public static @Nullable Object[] untouched(int columns) {
    @Nullable Object[] cells = new Object[columns];
    Arrays.fill(cells, UNTOUCHED);
    return cells;
  }

  public static boolean isUntouched(@Nullable Object cell) {
    return cell == UNTOUCHED;
  }

  public static boolean isValue(@Nullable Object cell) {
    return !isUntouched(cell) && Row.isSent(cell);
  }

  public static boolean anyUnsent(@Nullable Object[] cells) {
    for (Object cell : cells) {
      if (!Row.isSent(cell)) {
        return true;
      }
    }
    return false;
  }

  public static boolean touchSameColumns(@Nullable Object[] one, @Nullable Object[] other) {
    for (int i = 0; i < one.length; i++) {
      if (isUntouched(one[i]) != isUntouched(other[i])) {
        return false;
      }
    }
    return true;
  }
}
