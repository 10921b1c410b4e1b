package io.tailrace.sql;

import io.tailrace.schema.Cells;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.RowImage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows that one statement can write. Nearly always that is all of a batch's. Where records leave
 * out different fields, NULL stands for "left out", so that they need not go one by one.
 *
 * @param places the columns of the statement, with the row's version last
 * @param keptIfNull those of them in which a NULL must leave a stored value as it is
 */
record RowGroup(int[] places, int[] keptIfNull, List<@Nullable Object[]> values) {
  private record Columns(BitSet written, BitSet keptIfNull) {}

  /** With {@code updates}, some rows may exist, and a NULL that was sent must then be written. */
  static List<RowGroup> of(TableLayout layout, List<RowImage> rows, boolean updates) {
    if (rows.isEmpty()) {
      return List.of();
    }
    @Nullable Object[] first = rows.get(0).cells();
    if (rows.stream().allMatch(row -> Cells.touchSameColumns(first, row.cells()))) {
      RowGroup all = empty(layout, columnsOf(first, new BitSet(), updates));
      rows.forEach(all::add);
      return List.of(all);
    }
    BitSet sparse = sparseColumns(layout, rows);
    Map<Columns, RowGroup> groups = new LinkedHashMap<>();
    for (RowImage row : rows) {
      groups
          .computeIfAbsent(
              columnsOf(row.cells(), sparse, updates), columns -> empty(layout, columns))
          .add(row);
    }
    return List.copyOf(groups.values());
  }

  private static RowGroup empty(TableLayout layout, Columns columns) {
    return new RowGroup(
        TableLayout.both(columns.written().stream().toArray(), layout.position()),
        columns.keptIfNull().stream().toArray(),
        new ArrayList<>());
  }

  private void add(RowImage row) {
    @Nullable Object[] picked = new Object[places.length];
    for (int i = 0; i < places.length - 1; i++) {
      Object cell = row.cells()[places[i]];
      picked[i] = Cells.isUntouched(cell) ? null : cell;
    }
    picked[places.length - 1] = row.version().encode();
    values.add(picked);
  }

  private static Columns columnsOf(@Nullable Object[] cells, BitSet sparse, boolean updates) {
    Columns columns = new Columns(new BitSet(cells.length), new BitSet(cells.length));
    for (int place = 0; place < cells.length; place++) {
      if (sparse.get(place) || !Cells.isUntouched(cells[place])) {
        columns.written().set(place);
      }
      if (updates && sparse.get(place) && cells[place] != null) {
        columns.keptIfNull().set(place);
      }
    }
    return columns;
  }

  /** The columns that only some rows touch, and that a new row would have NULL in if left out. */
  private static BitSet sparseColumns(TableLayout layout, List<RowImage> rows) {
    BitSet sparse = new BitSet();
    @Nullable Object[] first = rows.get(0).cells();
    for (RowImage row : rows) {
      for (int place : layout.data()) {
        if (Cells.isUntouched(first[place]) != Cells.isUntouched(row.cells()[place])) {
          sparse.set(place);
        }
      }
    }
    for (int place : layout.data()) {
      if (!isNullUnlessGiven(layout.table(), place)) {
        sparse.clear(place);
      }
    }
    return sparse;
  }

  /** A user's own table may fill a column in ways that its description does not show. */
  private static boolean isNullUnlessGiven(Table table, int place) {
    TableColumn column = table.columns().get(place);
    return !table.adopted()
        && column.maker() == TableColumn.Maker.TAILRACE
        && column.acceptsNull()
        && !column.fillsItself()
        && column.fill() == null;
  }
}
