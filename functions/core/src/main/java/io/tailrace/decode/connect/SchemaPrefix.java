package io.tailrace.decode.connect;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Outline;
import io.tailrace.model.InvalidValue;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The bytes up to the payload, which all records of one schema share. They are most of a record, so
 * comparing them in place of decoding and parsing them saves most of the work.
 */
public final class SchemaPrefix {
  private final ConnectSchema schema;
  private final Fields definition;
  private final byte[] plain;
  private final byte[] encoded;
  private final Outline outline;

  /** Base64 works in threes, so up to two bytes of the prefix are encoded with the payload. */
  private final int leftOver;

  SchemaPrefix(ConnectSchema schema, Fields definition, byte[] plain, Outline outline) {
    this.definition = definition;
    this.outline = outline;
    this.schema = schema;
    this.plain = plain;
    leftOver = plain.length % 3;
    encoded = Base64.getEncoder().encode(Arrays.copyOf(plain, plain.length - leftOver));
  }

  /** The prefix in base64, as far as that does not depend on what follows. */
  public byte[] encoded() {
    return encoded;
  }

  boolean starts(byte[] json) {
    return json.length >= plain.length
        && Arrays.equals(json, 0, plain.length, plain, 0, plain.length);
  }

  ConnectValue read(byte[] json) {
    return new ConnectValue(schema, payload(json, plain.length), definition);
  }

  /** The content, given what follows the {@link #encoded} part. Null if the rest does not match. */
  public @Nullable ConnectValue readRest(byte[] rest) {
    int shared = Math.min(leftOver, rest.length);
    return Arrays.equals(rest, 0, shared, plain, plain.length - leftOver, plain.length)
        ? new ConnectValue(schema, payload(rest, leftOver), definition)
        : null;
  }

  /** The whole key or value, given what follows the {@link #encoded} part. */
  public byte[] followedBy(byte[] rest) {
    return joined(plain.length - leftOver, rest, 0);
  }

  private byte[] joined(int length, byte[] rest, int from) {
    byte[] whole = Arrays.copyOf(plain, length + rest.length - from);
    System.arraycopy(rest, from, whole, length, rest.length - from);
    return whole;
  }

  private @Nullable Object payload(byte[] json, int from) {
    int last = json.length - 1;
    if (last >= from && json[last] == '}') {
      try {
        return JsonValues.parse(json, from, last, outline);
      } catch (InvalidValue e) {
        return parseWhole(json, from);
      }
    }
    return parseWhole(json, from);
  }

  /** For a record in which more than a brace follows the payload. */
  private @Nullable Object parseWhole(byte[] json, int from) {
    return ContentReader.unwrap(JsonValues.parse(joined(plain.length, json, from)));
  }
}
