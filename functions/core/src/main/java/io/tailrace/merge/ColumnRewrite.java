package io.tailrace.merge;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.TableChange;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.ValueCoercion;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives one source's rows from before a statement the values that the statement gave them there.
 */
public record ColumnRewrite(TableStore store, Capabilities database, int source, TableChange step) {
  /** What one page came to. A vacated column is in use if a later row has a value in it. */
  public record Page(List<String> cursor, boolean inUse) {}

  /**
   * Rewrites the page after a cursor.
   *
   * @param transfers the columns whose values move, each with where to. They all move at once.
   * @param vacated those of them that are left NULL
   * @throws Refusal if a value does not fit its new column
   */
  public Page next(
      List<String> cursor,
      Map<String, String> transfers,
      List<Column> constants,
      Set<String> vacated) {
    Table table = store.table();
    RowPages.Page page = new RowPages(store).after(cursor);
    List<RowImage> rewritten = new ArrayList<>();
    boolean inUse = false;

    for (RowImage row : page.rows()) {
      if (!isOlder(row.version())) {
        inUse |= vacated.stream().anyMatch(name -> row.cells()[table.indexOf(name)] != null);

        continue;
      }
      @Nullable Object[] cells = row.cells().clone();
      vacated.forEach(name -> cells[table.indexOf(name)] = null);
      transfers.forEach(
          (former, present) -> {
            int place = table.indexOf(former);
            put(cells, present, row.cells()[place], table.columns().get(place).type());
          });
      constants.forEach(column -> put(cells, column.name(), column.fill(), column.type()));
      rewritten.add(new RowImage(cells, row.version()));
    }
    store.upsert(rewritten);
    return new Page(page.cursor(), inUse);
  }

  private boolean isOlder(RowVersion version) {
    return version.source() == source && step.follows(version.position());
  }

  private void put(@Nullable Object[] cells, String name, @Nullable Object value, ColumnType type) {
    int place = store.table().indexOf(name);
    cells[place] =
        value == null ? null : fit(value, type, store.table().columns().get(place), database);
  }

  static Object fit(Object value, ColumnType type, TableColumn column, Capabilities database) {
    try {
      return ValueCoercion.fit(value, type, column, database);
    } catch (InvalidValue | ValueCoercion.TooNarrow e) {
      throw new Refusal(
          Rejection.Reason.UNSTORABLE_VALUE,
          "an old value does not fit the column " + column.name());
    }
  }
}
