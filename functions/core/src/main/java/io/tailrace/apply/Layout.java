package io.tailrace.apply;

import io.tailrace.dialect.Field;
import io.tailrace.dialect.Relation;
import io.tailrace.evolve.Existing;
import io.tailrace.evolve.Table;
import io.tailrace.evolve.TableColumn;
import io.tailrace.fold.Cells;
import io.tailrace.fold.Key;
import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where things lie in the rows of a table that is ready to be written. */
final class Layout {
  private final Table table;
  private final List<Field> fields;
  private final int[] key;
  private final int[] rowKey;
  private final int[] data;
  private final int[] added;
  private final int position;
  private final Relation relation;

  Layout(Table table) {
    this.table = table;
    fields = table.columns().stream().map(Field::of).toList();
    key = Objects.requireNonNull(table.key()).stream().mapToInt(table::indexOf).toArray();
    rowKey = table.rowKey().stream().mapToInt(table::indexOf).toArray();
    data = IntStream.range(0, fields.size()).filter(i -> table.columns().get(i).isData()).toArray();
    position = table.indexOf(OwnColumn.POSITION);
    added = IntStream.of(data).filter(place -> place > position).toArray();
    List<Field> rowKeyFields = fields(rowKey);
    String index =
        table
            .uniqueIndexOn(rowKeyFields.stream().map(Field::name).toList())
            .map(Existing.Index::name)
            .orElse("");
    relation = new Relation(table.name(), rowKeyFields, index);
  }

  int width() {
    return fields.size();
  }

  /** The places of the source's key. */
  int[] key() {
    return key;
  }

  /** The places of the columns that identify one stored row. */
  int[] rowKey() {
    return rowKey;
  }

  /** The places of the columns that hold the source's values. */
  int[] data() {
    return data;
  }

  /** The places of the source's columns that came after the table was made. */
  int[] added() {
    return added;
  }

  int position() {
    return position;
  }

  int place(OwnColumn column) {
    return table.indexOf(column);
  }

  /** The table, with its rows found by {@link #rowKey}. */
  Relation relation() {
    return relation;
  }

  /** The table, with its rows found by other indexed columns. */
  Relation relationBy(int... places) {
    return new Relation(table.name(), fields(places), "");
  }

  List<Field> fields(int... places) {
    return IntStream.of(places).mapToObj(fields::get).toList();
  }

  List<ColumnType> types() {
    return table.columns().stream().map(TableColumn::type).toList();
  }

  List<ColumnType> keyTypes() {
    return fields(key).stream().map(Field::type).toList();
  }

  Key keyOf(@Nullable Object[] cells) {
    return new Key(pick(cells, key));
  }

  /** A row of {@link Cells} with only these places filled. */
  @Nullable Object[] spread(@Nullable Object[] values, int[] places) {
    @Nullable Object[] cells = Cells.untouched(width());
    for (int i = 0; i < places.length; i++) {
      cells[places[i]] = values[i];
    }
    return cells;
  }

  static @Nullable Object[] pick(@Nullable Object[] cells, int[] places) {
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < places.length; i++) {
      values[i] = cells[places[i]];
    }
    return values;
  }

  /** The places of both, each once. */
  static int[] both(int[] first, int... second) {
    return IntStream.concat(IntStream.of(first), IntStream.of(second)).distinct().toArray();
  }
}
