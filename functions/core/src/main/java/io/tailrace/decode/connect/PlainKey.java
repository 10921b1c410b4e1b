package io.tailrace.decode.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A record key that is not JSON. Nothing in its bytes says which converter wrote them. */
public record PlainKey(byte[] bytes) {
  /** The key as text, or null if it is not UTF-8 or holds a NUL. */
  public @Nullable String text() {
    String text = new String(bytes, UTF_8);
    return text.indexOf(0) < 0 && Arrays.equals(text.getBytes(UTF_8), bytes) ? text : null;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlainKey that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
