package io.tailrace.source.verify;

import io.tailrace.engine.Repairs;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.source.SourceFailed;
import io.tailrace.source.capture.Backlog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.BooleanSupplier;

/**
 * Watches for changes that were made before now and have yet to reach the copy. A row without a key
 * that is repaired ahead of its change would be added or removed twice.
 */
final class InFlight {
  private final TablePair pair;
  private final Repairs repairs;
  private final long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  private final BooleanSupplier captured;
  private long appliedUpTo;

  InFlight(TablePair pair, Repairs repairs) {
    this.pair = pair;
    this.repairs = repairs;
    appliedUpTo = repairs.appliedUpTo(pair.table());
    try {
      captured =
          Backlog.soFar(
              pair.source(), pair.feeds().stream().map(feed -> feed.selection().table()).toList());
    } catch (SourceFailed e) {
      throw new Refusal(
          Reason.REFUSED,
          "a keyless repair must see what capture has yet to apply. " + e.getMessage());
    }
  }

  /** Capture's triggers show that exactly. A stream shows it by still bringing older changes. */
  boolean remains() {
    long before = appliedUpTo;
    appliedUpTo = repairs.appliedUpTo(pair.table());
    return (appliedUpTo > before && appliedUpTo < now) || captured.getAsBoolean();
  }
}
