package io.tailrace.decode.read;

import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;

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

  /**
   * Reads compressed bytes to their end.
   *
   * @throws InvalidValue if they unpack to more than {@link #MAX_BYTES}
   */
  public static byte[] unpack(InputStream decompressor) throws IOException {
    try (decompressor) {
      byte[] bytes = decompressor.readNBytes(MAX_BYTES + 1);
      check(bytes.length);
      return bytes;
    }
  }

  /** Returns a length that some input claims, if it is safe to allocate. */
  public static int check(long length) {
    if (length < 0 || length > MAX_BYTES) {
      throw new InvalidValue(
          "it is damaged, or has a part that is longer than %d MB".formatted(MAX_BYTES >> 20));
    }
    return (int) length;
  }
}
