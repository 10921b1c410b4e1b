package io.tailrace.source.verify;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of one key, or in a keyless table of one set of equal rows.
 *
 * @param id a digest of the key, or of the whole of a keyless row
 * @param source the sum of the digests of the source's rows, or the count of its keyless rows
 * @param copy the same for the destination
 * @param size roughly how much memory a row takes
 * @param key the key's values as the rules leave them, then the source's own if a rule hides them
 */
record Trace(long id, long source, long copy, int size, List<@Nullable String> key) {
  private static final int NULL = -1;

  Trace plus(Trace other) {
    return new Trace(
        id,
        source + other.source,
        copy + other.copy,
        Math.max(size, other.size),
        other.key.size() > key.size() ? other.key : key);
  }

  boolean differs() {
    return source != copy;
  }

  Trace with(long newSource, long newCopy) {
    return new Trace(id, newSource, newCopy, size, key);
  }

  byte[] encode() {
    int length = 3 * Long.BYTES + 2 * Integer.BYTES;
    for (String part : key) {
      length += Integer.BYTES + (part == null ? 0 : part.length() * Character.BYTES);
    }
    ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
    out.putLong(id).putLong(source).putLong(copy).putInt(size).putInt(key.size());
    for (String part : key) {
      out.putInt(part == null ? NULL : part.length());
      for (int i = 0; part != null && i < part.length(); i++) {
        out.putChar(part.charAt(i));
      }
    }
    return out.array();
  }

  static Trace read(DataInputStream stream) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(stream.readNBytes(stream.readInt()));
    Trace trace =
        new Trace(in.getLong(), in.getLong(), in.getLong(), in.getInt(), new ArrayList<>(2));
    for (int parts = in.getInt(); parts > 0; parts--) {
      int length = in.getInt();
      char[] part = new char[Math.max(length, 0)];
      for (int i = 0; i < length; i++) {
        part[i] = in.getChar();
      }
      trace.key.add(length == NULL ? null : new String(part));
    }
    return trace;
  }
}
