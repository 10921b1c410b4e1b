package io.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.zip.DeflaterOutputStream;

/** Avro and its framings written by hand, so that a test can also write what no library would. */
public final class AvroBytes {
  private AvroBytes() {}

  /** Whole numbers become varints, strings get their length, and byte arrays stay as they are. */
  public static byte[] avro(Object... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Object part : parts) {
      if (part instanceof byte[] raw) {
        out.writeBytes(raw);
      } else if (part instanceof String text) {
        out.writeBytes(sized(text.getBytes(UTF_8)));
      } else if (part instanceof Double number) {
        out.writeBytes(
            ByteBuffer.allocate(Double.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putDouble(number)
                .array());
      } else {
        long number = ((Number) part).longValue();
        long rest = (number << 1) ^ (number >> 63);
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
          out.write((int) (rest | 0x80));
        }
        out.write((int) rest);
      }
    }
    return out.toByteArray();
  }

  public static byte[] sized(byte[] bytes) {
    return avro(bytes.length, bytes);
  }

  /** The schema of a record, from pairs of a name and a type in JSON with single quotes. */
  public static String recordOf(String... namesAndTypes) {
    StringJoiner fields = new StringJoiner(",");
    for (int i = 0; i < namesAndTypes.length; i += 2) {
      fields.add("{'name':'%s','type':%s}".formatted(namesAndTypes[i], namesAndTypes[i + 1]));
    }
    return Records.json("{'type':'record','name':'Row','fields':[%s]}".formatted(fields));
  }

  public static byte[] confluent(int id, byte[] body) {
    return avro(ByteBuffer.allocate(5).putInt(1, id).array(), body);
  }

  public static byte[] apicurio(long id, byte[] body) {
    return avro(new byte[1], longBytes(id), body);
  }

  public static byte[] glue(UUID version, byte[] body) {
    return avro(new byte[] {3, 0}, uuidBytes(version), body);
  }

  public static byte[] glueZlib(UUID version, byte[] body) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream zlib = new DeflaterOutputStream(packed)) {
      zlib.write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return avro(new byte[] {3, 5}, uuidBytes(version), packed.toByteArray());
  }

  public static byte[] longBytes(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  public static byte[] uuidBytes(UUID id) {
    return avro(longBytes(id.getMostSignificantBits()), longBytes(id.getLeastSignificantBits()));
  }
}
