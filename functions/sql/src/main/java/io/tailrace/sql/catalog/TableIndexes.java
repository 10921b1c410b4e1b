package io.tailrace.sql;

import io.tailrace.model.Digest;
import io.tailrace.rules.TableRule;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.IndexDdl.Existing;
import io.tailrace.sql.dialect.IndexDdl.Layout;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * The indexes that one table has, held against its columns' types. The name of each index that the
 * rules brought about holds a digest of its form, which shows when a retyped column has outgrown
 * it.
 */
record TableIndexes(IndexDdl ddl, List<Existing> existing) {
  private static final String PREFIX = "tailrace_ix_";

  static TableIndexes read(IndexDdl ddl, String table) throws SQLException {
    return new TableIndexes(ddl, ddl.existing(table));
  }

  /** PostgreSQL wants it unique in the schema, where a renamed table keeps its indexes' names. */
  static String newName(Layout layout) {
    return stem(layout) + UUID.randomUUID().toString().substring(24);
  }

  private static String stem(Layout layout) {
    return PREFIX + new Digest().add(layout.form()).hex(3) + "_";
  }

  /** What must be built for lookups by these columns. */
  List<Layout> missing(List<Field> columns) {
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
  List<String> outdated(List<Field> table) {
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
