package io.tailrace.engine;

import io.tailrace.engine.DeadLetterStore.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Works through the set-aside records, as many at a time as fit in memory with their contents. */
record RejectedPages(Destination destination, Retrier retrier, Deadline deadline) {
  private static final int MOST_RECORDS = 2000;
  static final long MOST_BYTES = 8 << 20;

  /** Stops at what was there at the start, or a replay would chase the records that it adds. */
  long forEach(RejectedFilter filter, ToLongFunction<List<Stored>> action) {
    long last = retrier.call(deadline, () -> destination.deadLetters().lastSequence());
    long total = 0;
    RejectedRecord after = null;
    while (last > 0) {
      RejectedRecord from = after;
      List<Stored> found =
          retrier.call(
              deadline, () -> destination.deadLetters().page(filter, from, last, MOST_RECORDS));
      if (found.isEmpty()) {
        break;
      }
      List<Stored> page = new ArrayList<>();
      long bytes = 0;
      for (Stored entry : found) {
        if (bytes > MOST_BYTES) {
          total += action.applyAsLong(page);
          page = new ArrayList<>();
          bytes = 0;
        }
        page.add(entry);
        bytes += entry.bytes();
        after = entry.record();
      }
      total += action.applyAsLong(page);
    }
    return total;
  }

  /** The contents that the database has, by id. */
  Map<String, byte[]> contents(List<RejectedRecord> records) {
    List<String> ids = records.stream().map(RejectedRecord::id).toList();
    return retrier.call(deadline, () -> destination.deadLetters().contents(ids));
  }

  long remove(List<Stored> entries) {
    retrier.run(
        deadline,
        () -> {
          for (Stored entry : entries) {
            destination.deadLetters().remove(entry);
          }
        });
    return entries.size();
  }
}
