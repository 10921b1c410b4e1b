package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL logs only the columns of a table's replica identity. When those are not the key,
 * Debezium fills the old key with zeros and empty strings, which may be the key of another row.
 */
final class MadeUpKeys {
  private static final Set<String> BLANKS = Set.of("", "0", "0.0", "false", "AA==");

  private final StreamNotes notes;

  MadeUpKeys(StreamNotes notes) {
    this.notes = notes;
  }

  /** Whether the old row has real values beside a blank key, and no sign of being a full image. */
  static boolean isMadeUp(
      Fields before, List<String> key, ConnectSchema schema, ConnectValue value) {
    int blankInKey = 0;
    for (String name : key) {
      blankInKey += before.has(name) && isBlank(name, before.value(name), schema) ? 1 : 0;
    }
    int real = 0;
    int blank = 0;
    for (int i = 0; blankInKey > 0 && i < before.size(); i++) {
      String name = before.name(i);
      Object json = before.value(i);
      if (key.contains(name)) {
        continue;
      }
      boolean isBlank = isBlank(name, json, schema);
      // An identity index has no nullable column, and Debezium leaves those null or at a default.
      if (json != null && value.isOptional(name) && !(isBlank && value.hasDefault(name))) {
        return false;
      }
      real += isBlank ? 0 : 1;
      blank += isBlank ? 1 : 0;
    }
    return real > 0 && (blank > 0 || (real == 1 && blankInKey == key.size()));
  }

  private static boolean isBlank(String name, @Nullable Object json, ConnectSchema schema) {
    if (json instanceof Fields struct) {
      return isBlank(name, struct.value("value"), ConnectSchema.NONE);
    }
    return schema.names().isEmpty()
        ? json == null || BLANKS.contains(JsonValues.text(json))
        : schema.mayBeMadeUp(name, json);
  }

  /** Marks the table, and warns the tombstones and key changes that follow on the topic. */
  void report(SourceTable table, String topic, DecodeContext sink) {
    if (!topic.isEmpty()) {
      notes.write(Kind.MADE_UP_KEYS, topic, "true", sink);
    }
    sink.openGap(
        table,
        new Gap(
            Gap.Kind.UNKNOWN_KEY,
            "replica identity",
            "a change came with a made-up old key, as the source's replica identity lacks the key"));
  }

  /** Like {@link #isSuspect(Fields, ConnectSchema, String, DecodeContext)}, for any record key. */
  boolean isSuspect(ConnectValue key, String topic, DecodeContext sink) {
    Fields fields = RecordKeys.fields(key);
    Object single = key.payload();
    if (fields.size() == 0 && single != null) {
      String text = KeyEncoding.TEXT.text(single);
      fields = new Fields().add("", text != null ? text : KeyEncoding.INTEGER.text(single));
    }
    return isSuspect(fields, key.schema(), topic, sink);
  }

  /** Whether a key that comes without its old row is blank, on a topic that makes keys up. */
  boolean isSuspect(Fields key, ConnectSchema schema, String topic, DecodeContext sink) {
    for (int i = 0; i < key.size(); i++) {
      if (isBlank(key.name(i), key.value(i), schema)) {
        return !notes.read(Kind.MADE_UP_KEYS, topic, sink).isEmpty();
      }
    }
    return false;
  }
}
