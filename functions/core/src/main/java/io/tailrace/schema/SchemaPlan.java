package io.tailrace.schema;

import io.tailrace.model.Gap;
import java.util.List;

/**
 * What a table must become, and how it differs from what it is.
 *
 * @param widened columns with their new types
 * @param gaps what the change leaves in doubt
 */
public record SchemaPlan(
    Table before,
    Table after,
    List<TableColumn> added,
    List<Widened> widened,
    List<TableColumn> relaxed,
    List<TableDescription.Index> addedIndexes,
    List<Gap> gaps) {

  /** A column before and after its type is widened. */
  public record Widened(TableColumn from, TableColumn to) {}

  public boolean isEmpty() {
    return before.equals(after);
  }
}
