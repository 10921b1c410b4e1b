package io.tailrace.schema;

import io.tailrace.rules.TableRule.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a table's types and key must change to be those of its source. Unlike a {@link SchemaPlan},
 * it may leave values and rows for the repair to bring back. Each column keeps its place.
 *
 * @param rekeyed whether the table gets another primary key
 */
public record Rebuild(
    Table before, Table after, List<Retyped> retyped, List<Seeded> seeded, boolean rekeyed) {

  /**
   * A column before and after.
   *
   * @param kept the new column that keeps its old values, in a table that has a past
   */
  public record Retyped(TableColumn from, TableColumn to, @Nullable TableColumn kept) {}

  /** A new key column, whose empty cells start with the values of the one that it replaces. */
  public record Seeded(TableColumn column, TableColumn from) {}

  /** The same change to a copy of the table, which has another name and these indexes. */
  public Rebuild on(String copy, List<TableDescription.Index> indexes) {
    return new Rebuild(
        before.copiedTo(copy, indexes), after.copiedTo(copy, indexes), retyped, seeded, rekeyed);
  }

  public boolean isEmpty() {
    return retyped.isEmpty() && !rekeyed;
  }

  /** Whether the table has rows that the source cannot give again. */
  public boolean keepsPast() {
    return before.mode() != Mode.MIRROR;
  }

  public boolean isKey(TableColumn column) {
    return before.rowKey().contains(column.source());
  }

  public List<TableColumn> added() {
    return IntStream.range(0, after.columns().size())
        .filter(i -> i >= before.columns().size() || before.columns().get(i).stored() == null)
        .mapToObj(after.columns()::get)
        .filter(column -> column.stored() != null)
        .toList();
  }

  /** Our own columns that only a keyless table needs. */
  public List<TableColumn> dropped() {
    return IntStream.range(0, before.columns().size())
        .filter(i -> after.columns().get(i).stored() == null)
        .mapToObj(before.columns()::get)
        .filter(column -> column.stored() != null)
        .toList();
  }

  public List<TableColumn> newKey() {
    return after.rowKey().stream().map(after::column).toList();
  }

  /** The source's columns that leave the key, and may be NULL from now on. */
  public List<TableColumn> leavingKey() {
    return Objects.requireNonNull(before.key()).stream()
        .filter(name -> !after.rowKey().contains(name) && after.indexOf(name) >= 0)
        .map(after::column)
        .toList();
  }

  /** The primary key, and the unique index that stands in for one. */
  public List<TableDescription.Index> oldKeyIndexes() {
    return before.indexes().stream()
        .filter(index -> index.primary() || index.name().contains("tailrace_key_"))
        .toList();
  }

  /** Says what differs, for people to read. */
  public List<String> differences() {
    List<String> lines = new ArrayList<>();
    for (Retyped change : retyped) {
      lines.add(
          "%s is %s, and should be %s"
              .formatted(change.from().name(), change.from().type(), change.to().type()));
    }
    if (rekeyed) {
      lines.add(
          "its primary key is %s, and should be %s".formatted(before.primaryKey(), after.rowKey()));
    }
    return lines;
  }
}
