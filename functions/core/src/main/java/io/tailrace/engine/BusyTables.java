package io.tailrace.engine;

import io.tailrace.schema.Table;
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
   * Commits the batch, and returns the tables that were written.
   *
   * @param attempt one try at committing a batch
   */
  List<Table> commit(Batch batch, Function<Batch, List<Table>> attempt) {
    try {
      return retrier.callUnlessBusy(deadline, () -> attempt.apply(batch));
    } catch (DestinationException busy) {
      List<Batch> waiting = new ArrayList<>(batch.takeChangesBySource(tables));
      List<Table> written = new ArrayList<>();
      retrier.run(
          deadline,
          () -> {
            commitThoseThatCan(waiting, attempt, written);
            written.addAll(attempt.apply(batch));
          });
      return written;
    }
  }

  private void commitThoseThatCan(
      List<Batch> waiting, Function<Batch, List<Table>> attempt, List<Table> written) {
    DestinationException wait = null;
    for (Batch part : List.copyOf(waiting)) {
      try {
        written.addAll(retrier.callUnlessBusy(deadline, () -> attempt.apply(part)));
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
