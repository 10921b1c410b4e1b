package io.tailrace.model;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** A stable digest of a sequence of values. Stored data depends on it, so it must not change. */
public final class Digest {
  /** Finding the algorithm costs as much as digesting a row. */
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(DigestUtils::getSha256Digest);

  private final StringBuilder text = new StringBuilder(256);

  public Digest add(@Nullable Object value) {
    if (value == null) {
      text.append('-');
    } else {
      String canonical = ValueText.canonical(value);
      text.append(canonical.length()).append(':').append(canonical);
    }
    return this;
  }

  public byte[] bytes(int length) {
    return Arrays.copyOf(
        SHA_256.get().digest(text.toString().getBytes(StandardCharsets.UTF_8)), length);
  }

  public long number() {
    return ByteBuffer.wrap(bytes(Long.BYTES)).getLong();
  }

  public String hex(int bytes) {
    return HexFormat.of().formatHex(bytes(bytes));
  }
}
