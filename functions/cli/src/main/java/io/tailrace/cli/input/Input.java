package io.tailrace.cli.input;

import io.tailrace.model.DecodeContext;
import java.util.function.Consumer;

/**
 * One delivery: an event, a file or a stream.
 *
 * @param size in bytes, or {@link #UNKNOWN_SIZE}
 */
public record Input(String name, long size, Consumer<DecodeContext> decoder) {
  public static final long UNKNOWN_SIZE = -1;

  public void read(DecodeContext sink) {
    decoder.accept(sink);
  }
}
