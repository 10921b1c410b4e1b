package io.tailrace.cache;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps values up to a total weight, and drops those unused for longest. It is for one thread at a
 * time, so a hit costs one hash lookup and no synchronisation.
 */
public final class BoundedCache<K, V> {
  private static final long DEFAULT_CAPACITY = 4 << 20;
  private static final int ENTRY_WEIGHT = 128;

  private record Weighed<V>(V value, long weight) {}

  private final Map<K, Weighed<V>> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private final long capacity;
  private long weight;

  public BoundedCache() {
    this(DEFAULT_CAPACITY);
  }

  public BoundedCache(long capacity) {
    this.capacity = capacity;
  }

  public @Nullable V find(K key) {
    Weighed<V> entry = leastRecentFirst.get(key);
    return entry == null ? null : entry.value();
  }

  /** The value for a key, which is made and kept with about this size if there is none. */
  public V get(K key, Function<K, V> maker, long size) {
    V known = find(key);
    return known != null ? known : keep(key, maker.apply(key), size);
  }

  /** Tries each value in turn, for a caller that cannot compute the key. */
  public @Nullable V search(Predicate<V> matches) {
    for (Map.Entry<K, Weighed<V>> entry : leastRecentFirst.entrySet()) {
      if (matches.test(entry.getValue().value())) {
        return find(entry.getKey());
      }
    }
    return null;
  }

  /**
   * Remembers a value and returns it. Keeping the same object again says that it has grown.
   *
   * @param size roughly the bytes that it takes, or that it has grown by
   */
  @SuppressWarnings("ReferenceEquality")
  public V keep(K key, V value, long size) {
    Weighed<V> old = leastRecentFirst.get(key);
    long before = old == null ? 0 : old.weight();
    long after = size + (old != null && old.value() == value ? before : ENTRY_WEIGHT);
    leastRecentFirst.put(key, new Weighed<>(value, after));
    weight += after - before;
    for (Iterator<Weighed<V>> eldest = leastRecentFirst.values().iterator(); weight > capacity; ) {
      weight -= eldest.next().weight();
      eldest.remove();
    }
    return value;
  }

  public void clear() {
    leastRecentFirst.clear();
    weight = 0;
  }
}
