package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.Column;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns each change into the insert of a row that describes it. */
final class ChangeLogRows {
  static final String BEFORE = "before_";
  static final String AFTER = "after_";

  private static final List<OwnColumn> HEADING =
      List.of(OwnColumn.CHANGE, OwnColumn.OPERATION, OwnColumn.TIME, OwnColumn.CHANGED);
  private static final Schema NO_COLUMNS =
      new Schema(List.of(), List.of(OwnColumn.CHANGE.columnName()));

  private record Images(Schema before, Schema after) {}

  private final BoundedCache<Images, Schema> schemas = new BoundedCache<>();

  Change entry(Change change) {
    if (change instanceof Change.Upsert upsert) {
      Row before = upsert.operation() == Operation.UPDATE ? upsert.before() : null;
      return entry(change, upsert.operation(), before, upsert.row());
    } else if (change instanceof Change.Delete delete) {
      return entry(change, Operation.DELETE, delete.before(), null);
    } else if (change instanceof Change.Tombstone tombstone) {
      return entry(change, Operation.DELETE, tombstone.key(), null);
    }
    return entry(change, Operation.TRUNCATE, null, null);
  }

  private Change entry(
      Change change, Operation operation, @Nullable Row before, @Nullable Row after) {
    Schema main = after != null ? after.schema() : before != null ? before.schema() : NO_COLUMNS;
    Images images = new Images(before == null ? main : before.schema(), main);
    Schema schema = schemas.get(images, ChangeLogRows::schema, 2 * main.weight());
    @Nullable Object[] values = new Object[schema.columns().size()];
    values[0] =
        ChangeIdentity.of(
            change.position(),
            ChangeIdentity.content(change)
                .add(change.table().toString())
                .add(change.table().server())
                .add(change.table().database()));
    values[1] = operation.label();
    values[2] = change.position().moment();
    values[3] = before == null || after == null ? null : changedColumns(before, after);
    copy(before, values, HEADING.size());
    copy(after, values, HEADING.size() + images.before().columns().size());
    return new Change.Upsert(
        change.origin(),
        change.table(),
        change.position(),
        Operation.INSERT,
        new Row(schema, values),
        null);
  }

  private static void copy(@Nullable Row row, @Nullable Object[] values, int start) {
    for (int i = 0; row != null && i < row.schema().columns().size(); i++) {
      values[start + i] = Row.isSent(row.value(i)) ? row.value(i) : null;
    }
  }

  /** Equal rows of a keyless source share an identity, so its log is a keyless table too. */
  private static Schema schema(Images images) {
    List<Column> columns = new ArrayList<>();
    HEADING.forEach(own -> columns.add(own.column()));
    images.before().columns().forEach(c -> columns.add(new Column(BEFORE + c.name(), c.type())));
    images.after().columns().forEach(c -> columns.add(new Column(AFTER + c.name(), c.type())));
    List<String> key = images.after().key();
    return new Schema(columns, key == null || key.isEmpty() ? List.of() : NO_COLUMNS.key());
  }

  /** The columns that an update changed, or null if its old image does not tell. */
  static @Nullable List<String> changedColumns(Row before, Row after) {
    List<String> changed = new ArrayList<>();
    List<Column> columns = after.schema().columns();
    for (int i = 0; i < columns.size(); i++) {
      Object now = after.value(i);
      Object old = before.value(columns.get(i).name());
      if (Row.isSent(now) && !Row.isSent(old)) {
        return null;
      } else if (Row.isSent(now) && !same(old, now)) {
        changed.add(columns.get(i).name());
      }
    }
    return changed;
  }

  private static boolean same(@Nullable Object one, @Nullable Object other) {
    return Objects.equals(one, other)
        || (one != null
            && other != null
            && ValueText.canonical(one).equals(ValueText.canonical(other)));
  }
}
