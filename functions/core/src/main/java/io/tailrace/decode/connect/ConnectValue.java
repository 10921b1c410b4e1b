package io.tailrace.decode.connect;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import org.jspecify.annotations.Nullable;

/**
 * A record's key or value: its JSON or a {@link PlainKey}, and the schema that came beside it.
 *
 * @param definition the schema as it was written
 */
public record ConnectValue(
    ConnectSchema schema, @Nullable Object payload, @Nullable Fields definition) {
  public static final ConnectValue NULL = new ConnectValue(ConnectSchema.NONE, null);

  public ConnectValue(ConnectSchema schema, @Nullable Object payload) {
    this(schema, payload, null);
  }

  /** Whether the schema lets a column be null. */
  public boolean isOptional(String column) {
    return describe(column).value("optional") instanceof Boolean is && is;
  }

  public boolean hasDefault(String column) {
    return describe(column).has("default");
  }

  /** The definition of a column of the flat row, or of an envelope's old row. */
  private Fields describe(String column) {
    Fields before = field(definition, "before");
    Fields described = field(before != null && before.has("fields") ? before : definition, column);
    return described == null ? new Fields() : described;
  }

  private static @Nullable Fields field(@Nullable Fields struct, String name) {
    for (Object each : JsonValues.items(struct == null ? null : struct.value("fields"))) {
      if (each instanceof Fields field && field.text("field").equals(name)) {
        return field;
      }
    }
    return null;
  }

  /** The value as the JSON converter would write it, with its schema. */
  public byte[] toJson() {
    return JsonValues.writeBytes(new Fields().add("schema", definition).add("payload", payload));
  }
}
