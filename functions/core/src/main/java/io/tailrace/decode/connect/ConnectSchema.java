package io.tailrace.decode.connect;

import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Column;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Kafka Connect schema, prepared for reading rows. What it does not describe is inferred. */
public final class ConnectSchema {
  /** Stands in for the schema of a record that has none. */
  public static final ConnectSchema NONE = new ConnectSchema(new Fields());

  /** What Debezium gives as the default when it is really now(), a random UUID or the like. */
  private static final Set<Object> STAND_INS =
      Set.of(
          Instant.EPOCH,
          LocalDate.EPOCH,
          LocalDate.EPOCH.atStartOfDay(),
          Duration.ZERO,
          "00:00:00Z",
          "00000000-0000-0000-0000-000000000000");

  private static final Set<Object> BLANK_JSON =
      Set.of("", "{}", "0", "AA==", "P0Y0M0DT0H0M0S", false, 0L, List.of());

  private static final Set<String> IN_MILLIS =
      Set.of("io.debezium.time.Timestamp", "io.debezium.time.Time");

  private record Field(
      Column column, ConnectType type, @Nullable Object jsonDefault, boolean mayOverflow) {}

  private final String name;
  private final List<String> names;
  private final Map<String, Field> fields = new HashMap<>();
  private final @Nullable ConnectSchema image;

  public ConnectSchema(Fields schema) {
    name = schema.text("name");
    List<String> inOrder = new ArrayList<>();
    Fields imageSchema = null;
    for (Object each : JsonValues.items(schema.value("fields"))) {
      if (each instanceof Fields field) {
        String fieldName = field.text("field");
        inOrder.add(fieldName);
        describe(fieldName, field);
        if (fieldName.equals("after") || (fieldName.equals("before") && imageSchema == null)) {
          imageSchema = field;
        }
      }
    }
    names = List.copyOf(inOrder);
    image = imageSchema == null ? null : new ConnectSchema(imageSchema);
  }

  private void describe(String fieldName, Fields schema) {
    ConnectType type = ConnectTypes.of(schema);
    if (type != null) {
      Column column =
          new Column(fieldName, type.type(), null, IN_MILLIS.contains(schema.text("name")));
      boolean mayOverflow = schema.text("name").equals(TimeTypes.NANO_TIMESTAMP);
      // The parser interns its names too, so a lookup need not compare their characters.
      fields.put(fieldName.intern(), new Field(column, type, schema.value("default"), mayOverflow));
    }
  }

  public String name() {
    return name;
  }

  /** The names of a struct's fields. */
  public List<String> names() {
    return names;
  }

  /** The schema of an envelope's row images, of which an archive may describe only one. */
  public ConnectSchema image() {
    return image == null ? NONE : image;
  }

  /** Adds a field's JSON value, or {@link Row#UNSENT}, to a row. */
  public void read(String fieldName, @Nullable Object json, RowDraft row) {
    read(fieldName, json, row, false);
  }

  /** The same for a record whose connector is known, which tells how to read some timestamps. */
  public void read(String fieldName, @Nullable Object json, RowDraft row, boolean fromSqlServer) {
    Field field = fields.get(fieldName);
    if (field == null) {
      row.infer(fieldName, json);
      return;
    }
    try {
      Object value = Row.isSent(json) ? field.type().read(json) : json;
      if (field.mayOverflow() && json instanceof Long && value instanceof LocalDateTime time) {
        value = TimeTypes.unwrapped(time, fromSqlServer);
      }
      row.add(field.column(), value);
    } catch (InvalidValue e) {
      throw Unreadable.inColumn(fieldName, e);
    }
  }

  /** Whether the value can be one that Debezium makes up for a column that the log leaves out. */
  public boolean mayBeMadeUp(String fieldName, @Nullable Object json) {
    Field field = fields.get(fieldName);
    if (json == null || field == null || json.equals(field.jsonDefault())) {
      return true;
    }
    Object value;
    try {
      value = field.type().read(json);
    } catch (InvalidValue e) {
      // Such as the empty string that stands in for a UUID.
      return true;
    }
    return value == null
        || json instanceof Fields
        || STAND_INS.contains(value)
        || (value instanceof Number number && number.doubleValue() == 0)
        || BLANK_JSON.contains(json);
  }
}
