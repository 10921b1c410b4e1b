package io.tailrace.decode.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.read.RecordSize;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Avro's binary encoding, with every length checked before memory is spent on it. The library's
 * datum readers allocate whatever a length claims, and replace bytes that are not UTF-8.
 */
final class AvroInput {
  private static final char REPLACEMENT = '\uFFFD';

  private final byte[] bytes;
  private final BinaryDecoder decoder;
  private int values;
  private long impliedText;
  private int depth;

  AvroInput(byte[] bytes) {
    this.bytes = bytes;
    decoder = DecoderFactory.get().binaryDecoder(bytes, null);
  }

  /** Reads one record. The last one must end where the bytes do. */
  <T> T readRecord(Reader<T> reader, boolean last) {
    values = 0;
    impliedText = 0;
    depth = 0;
    try {
      T record = reader.read(this);
      if (last && remaining() > 0) {
        throw damaged();
      }
      return record;
    } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException e) {
      throw damaged();
    }
  }

  /** Reads one value. */
  interface Reader<T extends @Nullable Object> {
    T read(AvroInput in) throws IOException;
  }

  static InvalidValue damaged() {
    return new InvalidValue("its Avro is damaged, cut off, or was written with another schema");
  }

  long readInt() throws IOException {
    return decoder.readInt();
  }

  long readLong() throws IOException {
    return decoder.readLong();
  }

  float readFloat() throws IOException {
    return decoder.readFloat();
  }

  double readDouble() throws IOException {
    return decoder.readDouble();
  }

  boolean readBoolean() throws IOException {
    byte flag = bytes[skip(1)];
    if (flag != 0 && flag != 1) {
      throw damaged();
    }
    return flag == 1;
  }

  /** The number of a union's branch or of an enum's symbol. */
  int readIndex(int choices) throws IOException {
    return Objects.checkIndex(decoder.readInt(), choices);
  }

  String readString() throws IOException {
    long length = decoder.readLong();
    int from = skip(length);
    String text = new String(bytes, from, (int) length, UTF_8);
    if (text.indexOf(REPLACEMENT) >= 0) {
      // This throws unless the character was really sent.
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, (int) length)).toString();
    }
    return text;
  }

  byte[] readBytes() throws IOException {
    return readFixed(decoder.readLong());
  }

  byte[] readFixed(long length) throws IOException {
    int from = skip(length);
    return Arrays.copyOfRange(bytes, from, from + (int) length);
  }

  /** The number of items in the next block of an array or map, or 0 after the last. */
  long readBlock() throws IOException {
    long count = decoder.readLong();
    if (count < 0) {
      // A negative count is followed by the block's size in bytes.
      decoder.readLong();
      count = -Math.max(count, -Long.MAX_VALUE);
    }
    countValues(count);
    return count;
  }

  /** A null takes no bytes, so the length of a record does not limit the number of its values. */
  void countValues(long count) {
    if (count > JsonValues.MAX_VALUES - values) {
      throw new InvalidValue(
          "its Avro is damaged, or holds more than " + JsonValues.MAX_VALUES + " values");
    }
    values += (int) count;
  }

  /** Counts text that comes from the schema, such as names, which a nested value spells out. */
  void countImpliedText(long length) {
    impliedText += length;
    if (impliedText > RecordSize.MAX_BYTES) {
      throw new InvalidValue(
          "as JSON it is longer than %d MB".formatted(RecordSize.MAX_BYTES >> 20));
    }
  }

  void enter() {
    // A record that is set aside is kept as JSON, inside one more object.
    if (++depth >= Json.MAX_DEPTH) {
      throw new InvalidValue("its Avro is nested more than %d deep".formatted(Json.MAX_DEPTH - 1));
    }
  }

  void leave() {
    depth--;
  }

  /** Passes some bytes, and returns where they start. */
  private int skip(long length) throws IOException {
    int remaining = remaining();
    if (length < 0 || length > remaining) {
      throw new EOFException();
    }
    decoder.skipFixed((int) length);
    return bytes.length - remaining;
  }

  private int remaining() throws IOException {
    return decoder.inputStream().available();
  }
}
