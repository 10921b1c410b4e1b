package io.tailrace.schema;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Position;
import io.tailrace.model.Schema;
import io.tailrace.rules.Routed;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change, with its values in the columns and types of its table.
 *
 * @param source the place of its source among the table's
 * @param key null for a truncate, and in a keyless table
 * @param after the new row as {@link Cells}, or null for a delete or a truncate
 * @param before the whole old row: in a keyless table, and where it is known in a key change
 * @param otherKey in a key change, the key that the row came from or went to
 * @param position that of its change, which every step of a merge asks for
 */
public record Edit(
    Routed routed,
    int source,
    Operation operation,
    @Nullable Key key,
    @Nullable Object @Nullable [] after,
    @Nullable Object @Nullable [] before,
    @Nullable Key otherKey,
    Position position) {
  public Edit(
      Routed routed,
      int source,
      Operation operation,
      @Nullable Key key,
      @Nullable Object @Nullable [] after,
      @Nullable Object @Nullable [] before,
      @Nullable Key otherKey) {
    this(routed, source, operation, key, after, before, otherKey, routed.change().position());
  }

  public Key rowKey() {
    return Objects.requireNonNull(key);
  }

  public boolean isTombstone() {
    return routed.original() instanceof Change.Tombstone;
  }

  /** Whether it may have left out a column that the table does not have yet. */
  public boolean isOpenEnded() {
    return routed.change() instanceof Change.Upsert upsert
        && upsert.row().schema().absent() == Schema.Absent.UNSENT;
  }

  public boolean isPartial() {
    return after != null && Cells.anyUnsent(after);
  }

  /** Whether it is half of a key change whose new row may need the old row's values. */
  public boolean mayCarryValues() {
    return otherKey != null && (after == null || isPartial());
  }

  /** Whether it brings its row here from another key. */
  public boolean hasNewKey() {
    return after != null && otherKey != null;
  }

  public Edit withoutOtherKey() {
    return new Edit(routed, source, operation, key, after, before, null);
  }
}
