package io.tailrace.decode.registry;

import io.tailrace.decode.read.RecordSize;
import io.tailrace.decode.registry.SchemaId.Kind;
import io.tailrace.model.InvalidValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * How a key or value names its schema, and where its body is.
 *
 * @param start the length of the prefix, which is 0 when a header names the schema
 */
public record Framing(SchemaId id, int start, Encoding encoding) {
  private static final int SHORT_PREFIX = 1 + Integer.BYTES;
  private static final int LONG_PREFIX = 1 + Long.BYTES;
  private static final int GUID_PREFIX = 1 + 2 * Long.BYTES;
  private static final int GLUE_PREFIX = 2 + 2 * Long.BYTES;
  private static final byte CONFLUENT_GUID = 1;
  private static final byte GLUE = 3;
  private static final byte GLUE_ZLIB = 5;

  /** What was done to the body. */
  public enum Encoding {
    PLAIN,
    ZLIB,
    /** Avro's own JSON encoding, in place of its binary one. */
    AVRO_JSON
  }

  /** The framing that the first bytes spell, or null. No JSON starts like one. */
  public static @Nullable Framing ofPrefix(byte[] bytes) {
    if (bytes.length < SHORT_PREFIX || bytes[0] < 0 || bytes[0] > GLUE) {
      return null;
    }
    ByteBuffer prefix = ByteBuffer.wrap(bytes);
    if (bytes[0] == 0 && prefix.getInt(1) > 0) {
      return new Framing(SchemaId.of(Kind.SHORT, prefix.getInt(1)), SHORT_PREFIX, Encoding.PLAIN);
    } else if (bytes[0] == 0 && bytes.length >= LONG_PREFIX && prefix.getInt(1) == 0) {
      // Ids count up from 1, so these four zeros can only be the upper half of a long one.
      return new Framing(SchemaId.of(Kind.LONG, prefix.getLong(1)), LONG_PREFIX, Encoding.PLAIN);
    } else if (bytes[0] == CONFLUENT_GUID && bytes.length >= GUID_PREFIX) {
      return new Framing(
          uuid(Kind.CONFLUENT_GUID, prefix, GUID_PREFIX), GUID_PREFIX, Encoding.PLAIN);
    } else if (bytes[0] == GLUE
        && bytes.length >= GLUE_PREFIX
        && (bytes[1] == 0 || bytes[1] == GLUE_ZLIB)) {
      return new Framing(
          uuid(Kind.GLUE_VERSION, prefix, GLUE_PREFIX),
          GLUE_PREFIX,
          bytes[1] == 0 ? Encoding.PLAIN : Encoding.ZLIB);
    }
    return null;
  }

  private static SchemaId uuid(Kind kind, ByteBuffer prefix, int end) {
    return new SchemaId(
        kind, prefix.getLong(end - 2 * Long.BYTES), prefix.getLong(end - Long.BYTES));
  }

  byte[] body(byte[] bytes) {
    if (encoding != Encoding.ZLIB) {
      return start == 0 ? bytes : Arrays.copyOfRange(bytes, start, bytes.length);
    }
    try {
      return RecordSize.unpack(
          new InflaterInputStream(new ByteArrayInputStream(bytes, start, bytes.length - start)));
    } catch (IOException e) {
      throw new InvalidValue("its zlib compression is damaged or cut off");
    }
  }
}
