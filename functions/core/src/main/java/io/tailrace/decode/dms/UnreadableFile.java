package io.tailrace.decode.dms;

import io.tailrace.model.ChangeSink;
import io.tailrace.model.Origin;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import org.jspecify.annotations.Nullable;

/**
 * A file cannot be read, or not yet. The message says why and what to do, and holds no row value.
 */
public final class UnreadableFile extends RuntimeException {
  private final Reason reason;

  public UnreadableFile(Reason reason, String whyAndWhatToDo) {
    super(whyAndWhatToDo, null, false, false);
    this.reason = reason;
  }

  public void setAside(Origin origin, @Nullable SourceTable table, ChangeSink sink) {
    String message = "Cannot read %s: %s".formatted(origin.describe(), getMessage());
    sink.reject(origin, table, new Rejection(reason, message));
  }
}
