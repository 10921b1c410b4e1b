package io.tailrace.apply;

import java.time.Duration;

/**
 * How an engine cuts up its work. Results never depend on it.
 *
 * @param batchBytes the estimated size in memory at which a batch is committed
 * @param fewestStepsAhead how many steps are worth statements of their own
 * @param mostStepsAhead how many steps the database may be kept waiting for
 * @param tablesTrustedFor how soon a table is described again, since someone may alter it in a way
 *     that no statement of ours would fail on
 */
record Pacing(
    long batchBytes, int fewestStepsAhead, int mostStepsAhead, Duration tablesTrustedFor) {
  static final Pacing USUAL =
      new Pacing(
          Math.max(20L << 20, Math.min(Runtime.getRuntime().maxMemory() / 12, 64L << 20)),
          100,
          2000,
          Duration.ofMinutes(1));
}
