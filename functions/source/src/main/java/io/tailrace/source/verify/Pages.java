package io.tailrace.source.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Cuts a run of items into pages of bounded size. */
final class Pages<T> {
  static final int MOST_ROWS = 2000;
  private static final int MOST_KEYLESS_ROWS = 200_000;
  static final long MOST_BYTES = 8 << 20;

  private final int mostItems;
  private final ToIntFunction<T> size;
  private final Consumer<List<T>> each;
  private List<T> page = new ArrayList<>();
  private long bytes;

  private Pages(int mostItems, ToIntFunction<T> size, Consumer<List<T>> each) {
    this.mostItems = mostItems;
    this.size = size;
    this.each = each;
  }

  /** Pages whose rows fit in memory, and whose keys fit in one query. */
  static <T> Pages<T> ofRows(Function<T, Trace> trace, Consumer<List<T>> each) {
    return new Pages<>(MOST_ROWS, item -> trace.apply(item).size(), each);
  }

  /** Keyless rows can be found only by reading a whole table, so many are looked for at once. */
  static Pages<Trace> ofKeyless(Consumer<List<Trace>> each) {
    return new Pages<>(MOST_KEYLESS_ROWS, trace -> 0, each);
  }

  void add(T item) {
    page.add(item);
    bytes += size.applyAsInt(item);
    if (page.size() >= mostItems || bytes >= MOST_BYTES) {
      flush();
    }
  }

  void flush() {
    List<T> full = page;
    page = new ArrayList<>();
    bytes = 0;
    if (!full.isEmpty()) {
      each.accept(full);
    }
  }
}
