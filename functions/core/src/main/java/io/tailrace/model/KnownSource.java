package io.tailrace.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What records have shown of a source table, before any rule.
 *
 * @param schema every column seen so far, in the order of first sight, and the key
 * @param layouts the columns as they stood together, which shows where one has gone
 * @param topics the Kafka topics that have carried its rows
 * @param shapeOnly whether no table has taken a record of it, as when the rules leave them out or
 *     only a repair has read it. It then serves only to know the table again under a new name.
 */
public record KnownSource(
    SourceTable table,
    Schema schema,
    ColumnLayouts layouts,
    Set<String> topics,
    FirstSight first,
    boolean shapeOnly) {
  /** More than a destination can take, so further names are of no use. */
  private static final int MOST_COLUMNS = 4096;

  /** A first sight of all of the table's columns. */
  public KnownSource(
      SourceTable table, Schema schema, Set<String> topics, FirstSight first, boolean shapeOnly) {
    this(table, schema, ColumnLayouts.of(first, schema), topics, first, shapeOnly);
  }

  /** This, with what a later sight adds. A record without a key does not undo a known one. */
  public KnownSource with(KnownSource later) {
    ColumnLayouts both = layouts.with(later.layouts);
    if (shapeOnly != later.shapeOnly) {
      KnownSource taken = shapeOnly ? later : this;
      return new KnownSource(table, taken.schema, both, taken.topics, first, false);
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    for (Column column : later.schema.columns()) {
      int place = schema.indexOf(column.name());
      if (place < 0 && columns.size() < MOST_COLUMNS) {
        columns.add(column);
      } else if (place >= 0
          && !saysLittle(column.type())
          && saysLittle(columns.get(place).type())) {
        columns.set(place, column);
      }
    }
    List<String> key = later.schema.key();
    boolean keepsKey = key == null || (key.isEmpty() && schema.key() != null);
    Set<String> all = new TreeSet<>(topics);
    all.addAll(later.topics);
    return new KnownSource(
        table, new Schema(columns, keepsKey ? schema.key() : key), both, all, first, shapeOnly);
  }

  private static boolean saysLittle(ColumnType type) {
    return type.equals(ColumnType.UNKNOWN) || type.equals(ColumnType.UNTYPED);
  }
}
