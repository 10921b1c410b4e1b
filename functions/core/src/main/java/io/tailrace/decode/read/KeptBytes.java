package io.tailrace.decode.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Bytes inside a kept record: readable text where that loses nothing, else base64. */
public final class KeptBytes {
  private static final String BASE64 = "$base64";

  private KeptBytes() {}

  public static @Nullable Object toJson(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    String text = new String(bytes, UTF_8);
    // JSON takes six bytes to escape a control character.
    boolean readable = text.chars().noneMatch(c -> c < ' ' && c != '\n' && c != '\r' && c != '\t');
    return readable && Arrays.equals(text.getBytes(UTF_8), bytes)
        ? text
        : new Fields().add(BASE64, Base64.getEncoder().encodeToString(bytes));
  }

  public static byte @Nullable [] fromJson(@Nullable Object json) {
    if (json instanceof Fields binary && binary.has(BASE64)) {
      return JsonValues.base64(binary.value(BASE64));
    }
    return json == null ? null : JsonValues.text(json).getBytes(UTF_8);
  }
}
