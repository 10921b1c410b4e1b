package io.tailrace.decode.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.json.Fields;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What Debezium sends in place of a large value that did not change, for each type of column. */
final class Placeholders {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(UTF_8);
  private static final String HSTORE = "{\"" + TEXT + "\":\"" + TEXT + "\"}";
  private static final Set<String> STRINGS =
      Set.of(
          TEXT, HSTORE, Base64.getEncoder().encodeToString(BYTES), HexFormat.of().formatHex(BYTES));
  private static final Fields MAP = new Fields().add(TEXT, TEXT);
  private static final List<String> UUIDS = List.of(UUID.nameUUIDFromBytes(BYTES).toString());
  private static final List<Long> NUMBERS = TEXT.chars().mapToObj(Long::valueOf).toList();

  private Placeholders() {}

  static boolean isPlaceholder(@Nullable Object json) {
    if (json instanceof String text) {
      int length = text.length();
      return length >= TEXT.length() && length <= HSTORE.length() && STRINGS.contains(text);
    } else if (json instanceof List<?> items) {
      return (items.size() == 1 && isPlaceholder(items.get(0)))
          || UUIDS.equals(items)
          || NUMBERS.equals(items);
    }
    return MAP.equals(json);
  }
}
