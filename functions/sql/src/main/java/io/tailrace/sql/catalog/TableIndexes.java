package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.rules.TableRule;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.IndexDdl.Existing;
import io.tailrace.sql.dialect.IndexDdl.Layout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The indexes that one table has, held against its columns' types. The name of each index that the
 * rules brought about holds a digest of its form, which shows when a retyped column has outgrown
 * it.
 */
public record TableIndexes(IndexDdl ddl, List<Existing> existing) {
  public static final String PREFIX = "tailrace_ix_";

  public static TableIndexes read(IndexDdl ddl, String table) throws SQLException {
    return new TableIndexes(ddl, ddl.existing(table));
  }

  /**
   * Readies a table for a change, which would otherwise wait for a running build. An index could
   * also refuse a column's new type or its longer values, so it goes now and is built again later.
   *
   * @param retyped the new types, by the columns' present names
   * @return the statements to run before the change
   */
  public static List<String> makeWay(IndexDdl ddl, Table table, Map<String, ColumnType> retyped)
      throws SQLException {
    ddl.stopBuilder(table.name());
    if (retyped.isEmpty()) {
      return List.of();
    }
    List<Field> planned = new ArrayList<>();
    for (TableColumn column : table.columns()) {
      ColumnType type = retyped.get(column.name());
      planned.add(type == null ? Field.of(column) : new Field(column.name(), type));
    }
    return read(ddl, table.name()).outdated(planned).stream()
        .map(index -> ddl.drop(table.name(), index))
        .toList();
  }

  public static List<String> makeWay(IndexDdl ddl, SchemaPlan plan) throws SQLException {
    Map<String, ColumnType> widened = new HashMap<>();
    plan.widened().forEach(change -> widened.put(change.from().name(), change.to().type()));
    return makeWay(ddl, plan.before(), widened);
  }

  /** PostgreSQL wants it unique in the schema, where a renamed table keeps its indexes' names. */
  public static String newName(Layout layout) {
    return stem(layout) + UUID.randomUUID().toString().substring(24);
  }

  private static String stem(Layout layout) {
    return PREFIX + new Digest().add(layout.form()).hex(3) + "_";
  }

  /** What must be built for lookups by these columns. */
  public List<Layout> missing(List<Field> columns) {
    return isServed(columns)
        ? List.of()
        : ddl.layouts(columns).stream().filter(layout -> !isServed(layout.columns())).toList();
  }

  private boolean isServed(List<Field> columns) {
    List<String> names = columns.stream().map(Field::name).toList();
    return existing.stream()
        .filter(index -> index.usable() && index.columns().size() >= names.size())
        .anyMatch(index -> index.columns().subList(0, names.size()).equals(names));
  }

  /** Our own indexes that were left unfinished, or do not suit these columns of the table. */
  public List<String> outdated(List<Field> table) {
    return existing.stream()
        .filter(index -> index.name().startsWith(PREFIX) && !suits(index, table))
        .map(Existing::name)
        .toList();
  }

  private boolean suits(Existing index, List<Field> table) {
    List<Field> columns =
        index.columns().stream()
            .flatMap(name -> table.stream().filter(column -> column.name().equals(name)))
            .filter(column -> TableRule.canIndex(column.type()))
            .toList();
    if (!index.usable() || columns.size() < index.columns().size()) {
      return false;
    }
    List<Layout> layouts = ddl.layouts(columns);
    return layouts.size() == 1 && index.name().startsWith(stem(layouts.get(0)));
  }
}
