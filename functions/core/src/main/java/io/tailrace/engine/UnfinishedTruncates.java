package io.tailrace.engine;

import io.tailrace.model.Gap;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finishes the truncates that were too large for their batch, one transaction after another. */
record UnfinishedTruncates(Destination destination, TableCache tables, Retrier retrier) {
  private static final Gap REFUSED =
      new Gap(
          Gap.Kind.NEW_SNAPSHOT,
          "unfinished truncate",
          "A constraint or trigger keeps a truncate from removing the rest of the old rows.");

  /** For a delivery that wrote nothing, which may be the repeat of one that ran out of time. */
  void finishAll(Deadline deadline) {
    retrier
        .call(deadline, () -> destination.catalog().truncating())
        .forEach(table -> finish(table, deadline));
  }

  /**
   * Returns once the table's truncate is finished, or is refused.
   *
   * @throws DeliveryFailed if the time runs out first, so that the delivery comes again
   */
  void finish(String table, Deadline deadline) {
    Duration slowest = Duration.ZERO;
    boolean more = true;
    while (more) {
      Duration before = deadline.remaining();
      if (before.compareTo(slowest) < 0) {
        throw new DeliveryFailed(
            "Time ran out while removing the truncated rows of %s. What is done stays done, and the next delivery goes on from there."
                .formatted(table));
      }
      more = retrier.call(deadline, () -> step(table));
      tables.forget();
      Duration taken = before.minus(deadline.remaining());
      slowest = taken.compareTo(slowest) > 0 ? taken : slowest;
    }
  }

  /** Says whether there is more to do. */
  private boolean step(String name) {
    StoredTables stored = new StoredTables(destination);
    CachedTable table = stored.open(name).orElse(null);
    if (table == null) {
      return false;
    }
    AtomicBoolean more = new AtomicBoolean();
    try {
      stored.change(
          table,
          merger -> {
            merger.resumeTruncate();
            merger.tableState().health().close(REFUSED);
            more.set(merger.tableState().removals().isTruncating());
          });
      return more.get();
    } catch (DestinationException e) {
      if (!e.fault().isRefusal()) {
        throw e;
      }
      destination.abandon();
      destination.catalog().amendHealth(table.table(), health -> health.open(REFUSED));
      return false;
    }
  }
}
