package io.tailrace.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a run of rows share. Later steps keep their work per schema, so a decoder should
 * hand out one object for as long as the shape stays the same.
 */
public final class Schema {
  /** What it means when the destination has a column that the schema lacks. */
  public enum Absent {
    /** The source table did not have it then, so whatever is stored stays. */
    NOT_IN_SOURCE,
    /** The format leaves out unchanged values, as wal2json does in an update. */
    UNSENT,
    /** The format leaves out nulls, as documents and DMS messages do. */
    NULL
  }

  private static final int BYTES_PER_COLUMN = 128;

  private final List<Column> columns;
  private final @Nullable List<String> key;
  private final Absent absent;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final int hash;
  private final long weight;

  /**
   * Describes rows with distinct column names.
   *
   * @param key the key's columns. Empty when the record names none: the table is then keyless,
   *     unless a rule or the destination table has a key. Null when the format cannot tell, so that
   *     a rule or the destination table must.
   */
  public Schema(List<Column> columns, @Nullable List<String> key, Absent absent) {
    this.columns = List.copyOf(columns);
    this.key = key == null ? null : List.copyOf(key);
    this.absent = absent;
    int names = 0;
    long bytes = 0;
    for (Column column : columns) {
      if (indexes.put(column.name(), indexes.size()) != null) {
        throw new InvalidValue("it has two columns named " + column.name());
      }
      names = 31 * (31 * names + column.name().hashCode()) + column.type().hashCode();
      bytes += BYTES_PER_COLUMN + column.name().length();
    }
    hash = names;
    weight = bytes;
  }

  public Schema(List<Column> columns, @Nullable List<String> key) {
    this(columns, key, Absent.NOT_IN_SOURCE);
  }

  public List<Column> columns() {
    return columns;
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  public @Nullable List<String> key() {
    return key;
  }

  public Absent absent() {
    return absent;
  }

  /** The column's place in a row, or -1. */
  public int indexOf(String name) {
    return indexes.getOrDefault(name, -1);
  }

  /** Null if there is no such column. */
  public @Nullable ColumnType typeOf(String name) {
    int index = indexOf(name);
    return index < 0 ? null : columns.get(index).type();
  }

  /** Roughly the bytes that it takes, which is what it weighs in a cache. */
  public long weight() {
    return weight;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Schema that
            && hash == that.hash
            && absent == that.absent
            && columns.equals(that.columns)
            && Objects.equals(key, that.key));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return columns + " key " + key;
  }
}
