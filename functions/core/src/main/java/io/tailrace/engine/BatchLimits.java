package io.tailrace.engine;

import java.time.Duration;

/**
 * How an engine cuts up its work. Results never depend on it.
 *
 * @param batchBytes the estimated size in memory at which a batch is committed
 * @param fewestEditsInPiece how many edits are worth statements of their own
 * @param mostEditsInPiece how many edits the database may be kept waiting for
 * @param tablesTrustedFor how soon a table is described again, since someone may alter it in a way
 *     that no statement of ours would fail on
 */
public record BatchLimits(
    long batchBytes, int fewestEditsInPiece, int mostEditsInPiece, Duration tablesTrustedFor) {
  public static final BatchLimits USUAL =
      new BatchLimits(
          Math.max(20L << 20, Math.min(Runtime.getRuntime().maxMemory() / 12, 64L << 20)),
          100,
          2000,
          Duration.ofMinutes(1));
}
