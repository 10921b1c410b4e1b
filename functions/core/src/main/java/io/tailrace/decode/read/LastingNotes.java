package io.tailrace.decode.read;

import io.tailrace.model.DecodeContext;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checkpoints that a decoder writes only when it first learns something. A failed delivery loses
 * them while the decoder remembers, so they are written again until a delivery is committed.
 */
public final class LastingNotes {
  private final Map<String, String> uncommitted = new HashMap<>();
  private @Nullable DecodeContext writtenTo;

  public void write(String name, String value, DecodeContext sink) {
    uncommitted.put(name, value);
    sink.checkpoints().write(name, value);
    repeatLost(sink);
  }

  @SuppressWarnings("ReferenceEquality") // Each delivery has a sink of its own.
  public void repeatLost(DecodeContext sink) {
    if (uncommitted.isEmpty() || sink == writtenTo) {
      return;
    }
    writtenTo = sink;
    uncommitted.forEach(sink.checkpoints()::write);
    sink.whenCommitted(
        () -> {
          uncommitted.clear();
          writtenTo = null;
        });
  }
}
