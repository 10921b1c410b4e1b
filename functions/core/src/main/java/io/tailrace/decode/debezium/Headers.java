package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ContentReader;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Position;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Kafka headers that mean something here.
 *
 * @param metadata what a flattened record carries in headers, under the names of its fields
 */
public record Headers(
    int run, String connector, @Nullable Fields oldKey, @Nullable Fields newKey, Fields metadata) {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x1f]");
  private static final Pattern BARE_TIME =
      Pattern.compile("(?<=[^\\\\]\":)(\\d{4}-\\d\\d-|\\d\\d:)[-\\d:.TZ]+(?=[,}])");

  public static final Headers NONE = of(new Fields());

  /** Picks them from the text of all headers. */
  public static Headers of(Fields all) {
    Fields metadata = new Fields();
    for (int i = 0; i < all.size(); i++) {
      if (Metadata.isMetadata(all.name(i)) && all.value(i) instanceof String text) {
        metadata.add(
            all.name(i), text.startsWith("{") || text.startsWith("\"") ? json(text) : text);
      }
    }
    String run = all.text("__debezium.context.runId");
    return new Headers(
        run.isEmpty() ? 0 : Position.id(run),
        all.text("__debezium.context.connectorName"),
        json(all.text("__debezium.oldkey")) instanceof Fields key ? key : null,
        json(all.text("__debezium.newkey")) instanceof Fields key ? key : null,
        metadata);
  }

  /** Connect's header converter writes near-JSON, with bare dates and raw control characters. */
  private static @Nullable Object json(String text) {
    if (text.isEmpty()) {
      return null;
    }
    String escaped =
        CONTROL
            .matcher(text)
            .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    try {
      return ContentReader.unwrap(
          JsonValues.parse(BARE_TIME.matcher(escaped).replaceAll("\"$0\"")));
    } catch (InvalidValue e) {
      // The record itself is sound, and only its link to the other key is lost.
      return null;
    }
  }
}
