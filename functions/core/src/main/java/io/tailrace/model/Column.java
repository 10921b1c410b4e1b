package io.tailrace.model;

import org.jspecify.annotations.Nullable;

/**
 * A column as the source describes it.
 *
 * @param fill the constant that the source gave its old rows when the column was added. It never
 *     stands in for a null.
 * @param inMillis whether it is a time that the source counts in milliseconds, which shows that it
 *     has at most three digits of a fraction
 */
public record Column(String name, ColumnType type, @Nullable Object fill, boolean inMillis) {
  public Column(String name, ColumnType type, @Nullable Object fill) {
    this(name, type, fill, false);
  }

  public Column(String name, ColumnType type) {
    this(name, type, null);
  }
}
