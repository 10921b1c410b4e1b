package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where things lie in the rows of a table. */
public final class TableLayout {
  private final Table table;

  private final int[] key;
  private final int[] rowKey;
  private final int[] data;
  private final int[] added;
  private final int position;

  public TableLayout(Table table) {
    this.table = table;

    key = places(table.isReady() ? table.key() : null);
    rowKey = places(table.isReady() ? table.rowKey() : null);
    data = IntStream.range(0, width()).filter(i -> table.columns().get(i).isData()).toArray();
    position = table.indexOf(OwnColumn.POSITION);
    added = IntStream.of(data).filter(place -> place > position).toArray();
  }

  private int[] places(@Nullable List<String> names) {
    return names == null ? new int[0] : names.stream().mapToInt(table::indexOf).toArray();
  }

  public Table table() {
    return table;
  }

  public int width() {
    return table.columns().size();
  }

  /** The places of the source's key. */
  public int[] key() {
    return key;
  }

  /** The places of the columns that identify one stored row. */
  public int[] rowKey() {
    return rowKey;
  }

  /** The places of the columns that hold the source's values. */
  public int[] data() {
    return data;
  }

  /** The places of the source's columns that came after the table was made. */
  public int[] added() {
    return added;
  }

  public int position() {
    return position;
  }

  public int place(OwnColumn column) {
    return table.indexOf(column);
  }

  public List<ColumnType> types() {
    return table.columns().stream().map(TableColumn::type).toList();
  }

  public List<ColumnType> keyTypes() {
    return IntStream.of(key).mapToObj(place -> table.columns().get(place).type()).toList();
  }

  public List<ColumnType> rowKeyTypes() {
    return IntStream.of(rowKey).mapToObj(place -> table.columns().get(place).type()).toList();
  }

  /** A row's key as text, which can be stored to go on after that row. */
  public List<String> cursorAt(@Nullable Object[] cells) {
    return IntStream.of(rowKey)
        .mapToObj(
            place ->
                ValueText.of(
                    Objects.requireNonNull(cells[place]), table.columns().get(place).type()))
        .toList();
  }

  /** The row key that a cursor stands for, or null for the empty one before the first row. */
  public @Nullable Object @Nullable [] rowKeyAt(List<String> cursor) {
    List<ColumnType> types = rowKeyTypes();
    return cursor.isEmpty()
        ? null
        : IntStream.range(0, types.size())
            .mapToObj(i -> ValueParser.parseStored(cursor.get(i), types.get(i)))
            .toArray();
  }

  public Key keyOf(@Nullable Object[] cells) {
    return new Key(pick(cells, key));
  }

  /** A row of {@link Cells} with only these places filled. */
  public @Nullable Object[] spread(@Nullable Object[] values, int[] places) {
    @Nullable Object[] cells = Cells.untouched(width());
    for (int i = 0; i < places.length; i++) {
      cells[places[i]] = values[i];
    }
    return cells;
  }

  public static @Nullable Object[] pick(@Nullable Object[] cells, int[] places) {
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < places.length; i++) {
      values[i] = cells[places[i]];
    }
    return values;
  }

  /** The places of both, each once. */
  public static int[] both(int[] first, int... second) {
    return IntStream.concat(IntStream.of(first), IntStream.of(second)).distinct().toArray();
  }
}
