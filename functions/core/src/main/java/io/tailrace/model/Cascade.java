package io.tailrace.model;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

  /** Whether an update that keeps this key can set it off. One that does not comes as a delete. */
  public boolean watchesMoreThan(@Nullable List<String> key) {
    return updated.stream()
        .anyMatch(column -> key == null || key.stream().noneMatch(column::equalsIgnoreCase));
  }

  private static boolean changes(Change.Upsert upsert, String column) {
    Row before = upsert.before();
    if (before == null) {
      return false;
    }
    String name = spelling(before.schema(), column);
    return Row.isSent(before.value(name))
        && !Objects.deepEquals(before.value(name), upsert.row().value(name));
  }

  /** A foreign key may name a column in any letter case. */
  private static String spelling(Schema schema, String column) {
    return schema.indexOf(column) >= 0
        ? column
        : schema.columns().stream()
            .map(Column::name)
            .filter(column::equalsIgnoreCase)
            .findFirst()
            .orElse(column);
  }

  public Gap gap() {
    return new Gap(
        Gap.Kind.SCHEMA_CHANGE,
        "cascade",
        "A row of %s changed, and MySQL does not log what a cascading foreign key then does to this table."
            .formatted(parent));
  }

  /** This after an ALTER. A renamed column keeps its former name too, for late changes. */
  public Cascade after(TableChange alter) {
    Set<String> names = new LinkedHashSet<>(updated);
    alter
        .renames()
        .forEach(
            (former, present) -> {
              if (parent.equals(alter.table())
                  && updated.stream().anyMatch(former::equalsIgnoreCase)) {
                names.add(present);
              }
            });
    return new Cascade(child, name, parent, onDelete, List.copyOf(names));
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
