package io.tailrace.source.verify;

import io.tailrace.concurrent.Threads;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads both sides once, at the same time, and finds the keys that differ. Rows are dealt into
 * buckets by a digest of their key, so the order in which either database sorts does not matter.
 */
record TableDiff(long sourceRows, long copyRows, Spool suspects) implements AutoCloseable {

  private static final int BUCKETS = 128;
  private static final int MOST_IN_MEMORY = 200_000;

  static TableDiff of(TablePair pair) {
    boolean eachKeyComesOnce =
        pair.hasIntegerKey() && pair.feeds().get(0).definitions().size() == 1;
    return eachKeyComesOnce && !pair.copy().hasRows() ? allMissing(pair) : inBuckets(pair);
  }

  /** Compares rows that have been read. */
  static TableDiff of(List<Trace> source, List<Trace> copy) {
    Map<Long, Trace> merged = new LinkedHashMap<>();
    Stream.concat(source.stream(), copy.stream())
        .forEach(trace -> merged.merge(trace.id(), trace, Trace::plus));
    Spool suspects = new Spool();
    merged.values().stream().filter(Trace::differs).forEach(suspects::add);
    return new TableDiff(source.size(), copy.size(), suspects);
  }

  /** Keeps the source's order, in which both databases find and store rows fastest. */
  private static TableDiff allMissing(TablePair pair) {
    Spool suspects = new Spool();
    try {
      pair.scanSource(row -> suspects.add(row.trace()));
    } catch (RuntimeException e) {
      suspects.close();
      throw e;
    }
    return new TableDiff(suspects.count(), 0, suspects);
  }

  private static TableDiff inBuckets(TablePair pair) {
    List<Spool> source = Stream.generate(Spool::new).limit(BUCKETS).toList();
    List<Spool> copy = Stream.generate(Spool::new).limit(BUCKETS).toList();
    CompletableFuture<?> copyRead =
        Threads.start("verify", () -> pair.scanCopy(row -> deal(row.trace(), copy)));
    try {
      pair.scanSource(row -> deal(row.trace(), source));
      Threads.await(copyRead);
      Spool suspects = new Spool();
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        if (!source.get(bucket).matches(copy.get(bucket))) {
          compare(source.get(bucket), copy.get(bucket), suspects);
        }
      }
      return new TableDiff(count(source), count(copy), suspects);
    } finally {
      Threads.awaitEnd(copyRead);
      source.forEach(Spool::close);
      copy.forEach(Spool::close);
    }
  }

  @Override
  public void close() {
    suspects.close();
  }

  private static void deal(Trace trace, List<Spool> buckets) {
    buckets.get(Math.floorMod(trace.id(), BUCKETS)).add(trace);
  }

  /** A bucket that is too large for memory is read once for each of its slices. */
  private static void compare(Spool source, Spool copy, Spool suspects) {
    long slices = 1 + (source.count() + copy.count()) / MOST_IN_MEMORY;
    for (long i = 0; i < slices; i++) {
      long slice = i;
      Map<Long, Trace> merged = new LinkedHashMap<>();
      Consumer<Trace> merge =
          trace -> {
            if (Math.floorMod(trace.id() / BUCKETS, slices) == slice) {
              merged.merge(trace.id(), trace, Trace::plus);
            }
          };
      source.forEach(merge);
      copy.forEach(merge);
      merged.values().stream().filter(Trace::differs).forEach(suspects::add);
    }
  }

  private static long count(List<Spool> buckets) {
    return buckets.stream().mapToLong(Spool::count).sum();
  }
}
