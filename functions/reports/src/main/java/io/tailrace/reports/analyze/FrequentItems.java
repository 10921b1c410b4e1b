package io.tailrace.reports.analyze;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Finds the most frequent items in bounded memory, by the method of Misra and Gries. Counts are
 * exact until more distinct items are seen than fit, and never too high.
 */
final class FrequentItems<K, V> {
  record Counted<V>(V item, long count) {}

  private static final class Entry<V> {
    private final V item;
    private final long arrival;
    private long count;
    private long credit;

    Entry(V item, long arrival) {
      this.item = item;
      this.arrival = arrival;
    }
  }

  private final int capacity;
  private final Map<K, Entry<V>> entries = new HashMap<>();
  private long seen;
  private long sweeps;

  FrequentItems(int capacity) {
    this.capacity = capacity;
  }

  void add(K identity, Supplier<V> item) {
    seen++;
    Entry<V> entry = entries.computeIfAbsent(identity, absent -> new Entry<>(item.get(), seen));
    entry.count++;
    entry.credit++;
    if (entries.size() > capacity) {
      sweeps++;
      entries.values().removeIf(other -> --other.credit == 0);
    }
  }

  /** The most by which any count, that of an unlisted item too, falls short. */
  long greatestShortfall() {
    return sweeps;
  }

  List<Counted<V>> mostFrequentFirst() {
    return entries.values().stream()
        .sorted(
            Comparator.<Entry<V>>comparingLong(entry -> -entry.count)
                .thenComparingLong(entry -> entry.arrival))
        .map(entry -> new Counted<>(entry.item, entry.count))
        .toList();
  }
}
