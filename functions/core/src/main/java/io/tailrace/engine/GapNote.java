package io.tailrace.engine;

import io.tailrace.model.Gap;
import io.tailrace.rules.Target;
import io.tailrace.storage.Health;

/** A gap that a decoder has found in a table, or has seen closed. */
public record GapNote(Target target, Gap gap, boolean open) {
  public void applyTo(Health health) {
    if (open) {
      health.open(gap);
    } else {
      health.close(gap);
    }
  }
}
