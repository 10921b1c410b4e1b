package io.tailrace.decode.dms;

import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;

/**
 * A file cannot be read, or not yet. The message says why and what to do, and holds no row value.
 */
public final class UnreadableFile extends RuntimeException {
  private final Reason reason;

  public UnreadableFile(Reason reason, String whyAndWhatToDo) {
    super(whyAndWhatToDo, null, false, false);
    this.reason = reason;
  }

  public Rejection rejection(String origin) {
    return new Rejection(reason, "Cannot read %s: %s".formatted(origin, getMessage()));
  }
}
