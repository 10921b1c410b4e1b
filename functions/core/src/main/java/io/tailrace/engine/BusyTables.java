package io.tailrace.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Commits a batch whole if it can. When one of its tables has to wait for a lock, the changes of
 * each source table are committed apart, so that the other tables go on. The checkpoints come last,
 * and the delivery succeeds only when all is committed, so nothing that waits can be lost.
 */
record BusyTables(Retrier retrier, TableCache tables, Deadline deadline) {
  /**
   * Commits the batch, and returns the tables that have a truncate to finish.
   *
   * @param attempt one try at committing a batch
   */
  List<String> commit(Batch batch, Function<Batch, List<String>> attempt) {
    try {
      return retrier.callUnlessBusy(deadline, () -> attempt.apply(batch));
    } catch (DestinationException busy) {
      List<Batch> waiting = new ArrayList<>(batch.takeChangesBySource(tables));
      List<String> truncating = new ArrayList<>();
      retrier.run(
          deadline,
          () -> {
            commitThoseThatCan(waiting, attempt, truncating);
            truncating.addAll(attempt.apply(batch));
          });
      return truncating;
    }
  }

  private void commitThoseThatCan(
      List<Batch> waiting, Function<Batch, List<String>> attempt, List<String> truncating) {
    DestinationException wait = null;
    for (Batch part : List.copyOf(waiting)) {
      try {
        truncating.addAll(retrier.callUnlessBusy(deadline, () -> attempt.apply(part)));
        waiting.remove(part);
      } catch (DestinationException busy) {
        wait = busy;
      }
    }
    if (wait != null) {
      throw wait;
    }
  }
}
