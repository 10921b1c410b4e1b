package io.tailrace.model;

import java.util.List;
import java.util.Objects;

/**
 * A MySQL foreign key that changes its own table's rows, which the binlog does not show.
 *
 * @param name empty if the DDL gave none
 * @param updated the parent's columns whose change cascades, if any
 */
public record Cascade(
    SourceTable child, String name, SourceTable parent, boolean onDelete, List<String> updated) {
  /** Whether a change is of a kind that sets some cascades off. */
  public static boolean mayBeSetOffBy(Change change) {
    return change instanceof Change.Delete
        || (change instanceof Change.Upsert upsert
            && upsert.operation() == Change.Operation.UPDATE);
  }

  /** Whether this change of the parent sets it off. */
  public boolean isSetOffBy(Change change) {
    if (change instanceof Change.Delete delete) {
      return delete.newKey() == null ? onDelete : !updated.isEmpty();
    }
    return change instanceof Change.Upsert upsert
        && upsert.operation() == Change.Operation.UPDATE
        && updated.stream().anyMatch(column -> changes(upsert, column));
  }

  private static boolean changes(Change.Upsert upsert, String column) {
    Row before = upsert.before();
    return before != null
        && Row.isSent(before.value(column))
        && !Objects.deepEquals(before.value(column), upsert.row().value(column));
  }

  public Gap gap() {
    return new Gap(
        Gap.Kind.SCHEMA_CHANGE,
        "cascade",
        "A row of %s changed, and MySQL does not log what a cascading foreign key then does to this table."
            .formatted(parent));
  }

  /** This after a table has been renamed. */
  public Cascade renamed(SourceTable former, SourceTable present) {
    return new Cascade(
        child.equals(former) ? present : child,
        name,
        parent.equals(former) ? present : parent,
        onDelete,
        updated);
  }
}
