package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.merge.LockMode;
import io.tailrace.merge.WriteConflict;
import io.tailrace.sql.WriteStrategy.BadRows;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the {@link WriteStrategy} of each try. A batch first runs as cheaply as the last few
 * allow. After a conflict it runs again with row locks, and then with table locks.
 */
final class StrategySelector {
  /** For how many batches a reason for care is remembered. */
  private static final int MEMORY = 10;

  private long batch;
  private long lockRowsUntil;
  private long lockTablesUntil;
  private long reportUntil;
  private long bisectUntil;
  private long waitUntil;
  private @Nullable WriteStrategy retry;

  /** The strategy for the try that starts now. */
  WriteStrategy next() {
    WriteStrategy chosen = retry != null ? retry : usual();
    retry = null;
    return chosen;
  }

  private WriteStrategy usual() {
    return new WriteStrategy(
        batch < lockTablesUntil
            ? LockMode.TABLE
            : batch < lockRowsUntil ? LockMode.ROWS : LockMode.NONE,
        batch < bisectUntil
            ? BadRows.BISECT_CONSTRAINTS
            : batch < reportUntil ? BadRows.REPORTED : BadRows.UNEXPECTED);
  }

  /** Not beside other writers, who would wait for its locks while it is still being decoded. */
  boolean favoursPipelining() {
    return batch >= waitUntil && batch >= lockTablesUntil;
  }

  void pipelinedInVain() {
    waitUntil = batch + MEMORY;
  }

  void committed(boolean metOtherWriters, boolean metBadRows) {
    batch++;
    if (metOtherWriters) {
      lockRowsUntil = batch + MEMORY;
      waitUntil = batch + MEMORY;
    }
    bisectUntil = metBadRows ? batch + MEMORY : bisectUntil;
  }

  /** Learns from a conflict, and returns the failure that tells the engine how to go on. */
  DestinationException after(WriteStrategy used, WriteConflict conflict) {
    lockRowsUntil = batch + MEMORY;
    String why = String.valueOf(conflict.getMessage());
    if (used.lockMode().isAtLeast(conflict.needed())) {
      return new DestinationException(Fault.CONTENTION, why);
    }
    return retryWith(
        new WriteStrategy(conflict.needed(), used.badRows()),
        new DestinationException(Fault.CONFLICT, why));
  }

  /** Learns from the server's error, and returns the failure that tells the engine how to go on. */
  DestinationException after(WriteStrategy used, DestinationException error, boolean skippedReads) {
    // The bulk loader may be what the server, or a proxy before it, will not have.
    reportUntil = batch + MEMORY;
    if (error.fault() == Fault.CONTENTION) {
      lockTablesUntil = batch + MEMORY;
    }
    if (!mayBeRowsFault(error.fault()) || used.equals(WriteStrategy.THOROUGH)) {
      return error;
    } else if (error.fault() == Fault.CONSTRAINT && used.badRows() != BadRows.BISECT_CONSTRAINTS) {
      return retryWith(new WriteStrategy(used.lockMode(), BadRows.BISECT_CONSTRAINTS), error);
    } else if (skippedReads) {
      // Most likely a new snapshot, whose rows are already there.
      lockRowsUntil = batch + MEMORY;
    }
    return retryWith(WriteStrategy.THOROUGH, error);
  }

  static boolean mayBeRowsFault(Fault fault) {
    return fault.isRefusal() || fault == Fault.UNKNOWN;
  }

  /** No record is blamed for a table that has changed behind our back. */
  private DestinationException retryWith(WriteStrategy strategy, DestinationException error) {
    retry = strategy;
    return error.as(
        strategy.equals(WriteStrategy.THOROUGH) ? Fault.TABLE_IN_DOUBT : Fault.CONFLICT);
  }
}
