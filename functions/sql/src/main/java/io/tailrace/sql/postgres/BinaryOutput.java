package io.tailrace.sql.postgres;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Bytes in the order of PostgreSQL's protocol. */
final class BinaryOutput {
  /** The length that stands for NULL. */
  static final int NULL = -1;

  private ByteBuffer buffer;

  BinaryOutput(int expectedSize) {
    buffer = ByteBuffer.allocate(expectedSize);
  }

  BinaryOutput int8(int number) {
    room(Byte.BYTES).put((byte) number);
    return this;
  }

  BinaryOutput int16(int number) {
    room(Short.BYTES).putShort((short) number);
    return this;
  }

  BinaryOutput int32(int number) {
    room(Integer.BYTES).putInt(number);
    return this;
  }

  BinaryOutput int64(long number) {
    room(Long.BYTES).putLong(number);
    return this;
  }

  BinaryOutput sized(byte[] bytes) {
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
    return this;
  }

  void copyTo(byte[] bytes, int offset) {
    buffer.get(0, bytes, offset, size());
  }

  int size() {
    return buffer.position();
  }

  /** Returns what was written, and starts again. */
  byte[] take() {
    byte[] bytes = Arrays.copyOf(buffer.array(), size());
    buffer.clear();
    return bytes;
  }

  private ByteBuffer room(int more) {
    if (buffer.remaining() < more) {
      buffer = ByteBuffer.allocate(2 * buffer.position() + more).put(buffer.flip());
    }
    return buffer;
  }
}
