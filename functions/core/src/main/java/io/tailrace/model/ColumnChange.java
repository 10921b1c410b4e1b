package io.tailrace.model;

import org.jspecify.annotations.Nullable;

/** What a source's DDL did to one column. */
public sealed interface ColumnChange {
  /** The column's name afterwards, or the one that it had if it is gone. */
  String name();

  /**
   * A new column.
   *
   * @param column its fill is what the old rows got, as far as the DDL proves that
   */
  record Added(Column column, SourceType type) implements ColumnChange {
    @Override
    public String name() {
      return column.name();
    }
  }

  /**
   * A column with another name, another type or both.
   *
   * @param type null if only the name changed
   */
  record Altered(String former, String name, @Nullable SourceType type) implements ColumnChange {}

  /** A column that is gone. */
  record Dropped(String name) implements ColumnChange {}
}
