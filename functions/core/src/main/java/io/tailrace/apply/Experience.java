package io.tailrace.apply;

import io.tailrace.apply.Approach.Refusals;
import io.tailrace.dialect.Dialect;
import io.tailrace.dialect.Dialect.Fault;
import java.sql.SQLException;

/** Chooses for each try the cheapest approach that the batches before it suggest is enough. */
final class Experience {
  /** For how many batches a reason for care is remembered. */
  private static final int MEMORY = 10;

  private long batch;
  private long readUntil;
  private long excludeUntil;
  private long reportUntil;
  private long siftUntil;
  private long waitUntil;

  Approach first() {
    return new Approach(
        batch < excludeUntil
            ? Caution.EXCLUSIVE
            : batch < readUntil ? Caution.READING : Caution.BLIND,
        batch < siftUntil
            ? Refusals.CONSTRAINTS_SIFTED
            : batch < reportUntil ? Refusals.REPORTED : Refusals.UNEXPECTED);
  }

  boolean favoursWritingAhead() {
    return batch >= waitUntil && first().caution() == Caution.BLIND;
  }

  void wroteAheadInVain() {
    waitUntil = batch + MEMORY;
  }

  void committed(Transaction transaction) {
    batch++;
    readUntil = transaction.metOtherWriters() ? batch + MEMORY : readUntil;
    siftUntil = transaction.metRefusals() ? batch + MEMORY : siftUntil;
  }

  /** The approach for another try at once. Throws if more care is not the answer. */
  Approach after(Transaction failed, SQLException error, Dialect dialect) throws SQLException {
    Approach used = failed.approach();
    if (error instanceof Conflict conflict) {
      readUntil = batch + MEMORY;
      if (used.caution().isAtLeast(conflict.needed())) {
        throw error;
      }
      return new Approach(conflict.needed(), used.refusals());
    }
    // The bulk loader may be what the server, or a proxy before it, will not have.
    reportUntil = batch + MEMORY;
    Fault fault = dialect.classify(error);
    if (fault == Fault.CONTENTION) {
      excludeUntil = batch + MEMORY;
    }
    if (fault != Fault.REFUSED || used.equals(Approach.THOROUGH)) {
      throw error;
    } else if (dialect.breaksConstraint(error) && used.refusals() != Refusals.CONSTRAINTS_SIFTED) {
      return new Approach(used.caution(), Refusals.CONSTRAINTS_SIFTED);
    } else if (failed.assumedNewKeys()) {
      // Most likely a new snapshot, whose rows are already there.
      readUntil = batch + MEMORY;
    }
    return Approach.THOROUGH;
  }
}
