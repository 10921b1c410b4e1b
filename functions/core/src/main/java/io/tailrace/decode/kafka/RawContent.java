package io.tailrace.decode.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.connect.ContentReader;
import io.tailrace.decode.connect.SchemaPrefix;
import io.tailrace.decode.connect.Serialization;
import io.tailrace.model.InvalidValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a key or value in a Lambda event.
 *
 * @param rest those after the prefix, or all of them if it has no known one
 */
record RawContent(@Nullable SchemaPrefix prefix, byte[] rest) {
  /** Passes the key or value at which the scanner stands. */
  static @Nullable RawContent scan(EventScanner scanner, ContentReader reader) {
    if (!scanner.isAt('"')) {
      if (scanner.value() != null) {
        throw new InvalidValue("its key or value is not a string in base64");
      }
      return null;
    }
    int quote = scanner.position();
    SchemaPrefix prefix = reader.findPrefix(known -> scanner.continuesString(known.encoded()));
    int known = prefix == null ? 0 : prefix.encoded().length;
    scanner.skipString(known);
    if (scanner.wasEscaped()) {
      byte[] text = String.valueOf(scanner.parseSince(quote)).getBytes(UTF_8);
      return new RawContent(null, decode(ByteBuffer.wrap(text)));
    }
    return new RawContent(prefix, decode(scanner.view(quote + 1 + known, scanner.end() - 1)));
  }

  private static byte[] decode(ByteBuffer base64) {
    try {
      ByteBuffer decoded = Base64.getDecoder().decode(base64);
      // The decoder works out the length beforehand, so its array is nearly always full.
      byte[] bytes = decoded.array();
      int from = decoded.arrayOffset();
      return bytes.length == decoded.limit()
          ? bytes
          : Arrays.copyOfRange(bytes, from, from + decoded.limit());
    } catch (IllegalArgumentException e) {
      throw new InvalidValue("its key or value is not in base64");
    }
  }

  byte[] whole() {
    return prefix == null ? rest : prefix.followedBy(rest);
  }

  ConnectValue read(Serialization whenUnknown) {
    ConnectValue known = prefix == null ? null : prefix.readRest(rest);
    return known == null ? whenUnknown.read(whole()) : known;
  }

  static @Nullable RawContent of(byte @Nullable [] bytes) {
    return bytes == null ? null : new RawContent(null, bytes);
  }
}
