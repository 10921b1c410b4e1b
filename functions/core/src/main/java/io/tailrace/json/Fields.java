package io.tailrace.json;

import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object as two arrays, which costs little more than streaming past it. Its values are those
 * that {@link JsonValues} reads.
 */
public final class Fields {
  private static final String[] NO_NAMES = {};
  private static final int FIRST_CAPACITY = 8;

  private static final int BUCKETS = 128;
  static final int[] FROM_FIRST = new int[BUCKETS];

  /** For each bucket of hashes, the index before which no name falls into it. */
  private final int[] searchStarts;

  private String[] names;
  private @Nullable Object[] values;
  private int size;

  public Fields() {
    this(NO_NAMES, NO_NAMES);
  }

  /** The arrays may be shared: they are full, so {@link #add} copies them first. */
  Fields(String[] names, @Nullable Object[] values) {
    this(names, values, FROM_FIRST);
  }

  Fields(String[] names, @Nullable Object[] values, int[] searchStarts) {
    this.searchStarts = searchStarts;
    this.names = names;
    this.values = values;
    size = names.length;
  }

  /** An object that takes over both arrays, of which many objects may share the names. */
  public static Fields of(String[] names, @Nullable Object[] values) {
    return new Fields(names, values);
  }

  public Fields add(String name, @Nullable Object value) {
    if (size == names.length) {
      int capacity = Math.max(FIRST_CAPACITY, size * 3);
      names = Arrays.copyOf(names, capacity);
      values = Arrays.copyOf(values, capacity, Object[].class);
    }
    names[size] = name;
    values[size++] = value;
    return this;
  }

  public int size() {
    return size;
  }

  public String name(int index) {
    return names[index];
  }

  public @Nullable Object value(int index) {
    return values[index];
  }

  /** The named value, or null if there is none. */
  public @Nullable Object value(String name) {
    int index = indexOf(name);
    return index < 0 ? null : values[index];
  }

  public boolean has(String name) {
    return indexOf(name) >= 0;
  }

  public boolean hasOnly(Set<String> allowed) {
    for (int i = 0; i < size; i++) {
      if (!allowed.contains(names[i])) {
        return false;
      }
    }
    return true;
  }

  /** The named string, or an empty one if the value is anything else. */
  public String text(String name) {
    return value(name) instanceof String text ? text : "";
  }

  /** The named whole number, quoted or not. It is 0 when missing, negative or out of range. */
  public long count(String name) {
    return JsonValues.count(value(name));
  }

  public @Nullable Fields object(String name) {
    return value(name) instanceof Fields object ? object : null;
  }

  /** The named object, or an empty one. */
  public Fields section(String name) {
    return value(name) instanceof Fields object ? object : new Fields();
  }

  /** Worth making for names that many objects share, since each is asked for dozens of them. */
  static int[] searchStarts(String[] names) {
    int[] starts = new int[BUCKETS];
    Arrays.fill(starts, names.length);
    for (int i = names.length - 1; i >= 0; i--) {
      starts[names[i].hashCode() & (BUCKETS - 1)] = i;
    }
    return starts;
  }

  private int indexOf(String name) {
    // The parser reuses its names, so their hashes are already known.
    int hash = name.hashCode();
    for (int i = searchStarts[hash & (BUCKETS - 1)]; i < size; i++) {
      if (names[i].hashCode() == hash && names[i].equals(name)) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fields that
        && Arrays.equals(names, 0, size, that.names, 0, that.size)
        && Arrays.equals(values, 0, size, that.values, 0, that.size);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(Arrays.copyOf(values, size));
  }
}
