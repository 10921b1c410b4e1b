package io.tailrace.decode.read;

import io.tailrace.model.Json;

/** How long a record may be, whatever its serialisation. */
public final class RecordSize {
  /** Reading a record takes many times its size. */
  public static final int HEAP_PER_BYTE = 24;

  /** The longest record that this heap can read. */
  public static final int MAX_READABLE_BYTES =
      (int) Math.min(1 << 29, Runtime.getRuntime().maxMemory() / HEAP_PER_BYTE);

  /** The longest record that can also be kept whole. */
  public static final int MAX_BYTES = Math.min(Json.MAX_TEXT_LENGTH / 2, MAX_READABLE_BYTES);

  private RecordSize() {}
}
