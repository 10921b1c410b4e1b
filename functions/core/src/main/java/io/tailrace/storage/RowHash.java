package io.tailrace.storage;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.model.Interval;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Cells;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableLayout;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the equal rows of a keyless table. A column that holds what old rows read is left out, so
 * adding a column changes no hash.
 */
public final class RowHash {
  private final List<TableColumn> columns;
  private final @Nullable Object[] model;
  private final int[] places;
  private final @Nullable String[] fills;

  /** Hashes over the columns that this row has. */
  public RowHash(TableLayout layout, @Nullable Object[] row) {
    columns = layout.table().columns();
    model = row;
    int origin = layout.place(OwnColumn.ORIGIN);
    int[] data = origin < 0 ? layout.data() : TableLayout.both(layout.data(), origin);
    places = IntStream.of(data).filter(place -> !Cells.isUntouched(row[place])).toArray();
    fills = new String[places.length];
    for (int i = 0; i < places.length; i++) {
      TableColumn column = columns.get(places[i]);
      fills[i] = text(column.fillValue().orElse(null), column);
    }
  }

  public boolean suits(@Nullable Object[] row) {
    return Cells.touchSameColumns(model, row);
  }

  public int[] places() {
    return places;
  }

  /** Differs when the columns or their types do. It is never 0. */
  public long shape() {
    Digest digest = new Digest();
    IntStream.of(places)
        .forEach(place -> digest.add((long) place).add(form(columns.get(place).type())));
    return digest.number() | 1;
  }

  /** The first release hashed an interval as it was sent, so its hashes must be made again. */
  private static String form(ColumnType type) {
    return type.equals(ColumnType.INTERVAL) ? "respelled interval" : type.toString();
  }

  public String of(@Nullable Object[] row) {
    Digest digest = new Digest();
    for (int i = 0; i < places.length; i++) {
      String text = text(row[places[i]], columns.get(places[i]));
      if (!Objects.equals(text, fills[i])) {
        digest.add((long) places[i]).add(text);
      }
    }
    return digest.hex(OwnColumn.HASH.column().type().precision());
  }

  private static @Nullable String text(@Nullable Object value, TableColumn column) {
    if (value == null || !Cells.isValue(value)) {
      return null;
    }
    return column.type().kind() == ColumnType.Kind.INTERVAL
        ? Interval.respelled((String) value)
        : ValueText.comparable(value, column.type());
  }
}
