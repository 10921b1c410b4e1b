package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.debezium.SingleValueKeys.Match;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a row's key columns, and their values, from the key of its Kafka record. */
final class RecordKeys {
  /** Added by Debezium's topic router, to tell apart the rows of tables that share a topic. */
  static final String ROUTER_FIELD = "__dbz__physicalTableIdentifier";

  private static final int MAX_KEY_COLUMNS = 64;

  private final SchemaInterner tables;
  private final SingleValueKeys singleValues;

  RecordKeys(SchemaInterner tables, StreamNotes notes) {
    this.tables = tables;
    singleValues = new SingleValueKeys(tables, notes);
  }

  /** The key's fields, as far as it shows them by itself. */
  static Fields fields(ConnectValue key) {
    if (key.payload() instanceof Fields fields) {
      return fields;
    }
    StructText struct = StructText.of(key.payload());
    return struct == null ? new Fields() : struct.fields(new Fields());
  }

  /** The key columns that earlier records have shown, if any. */
  static List<String> stored(SourceTable table, DecodeContext sink) {
    return sink.sourceSchemas().find(table).map(Schema::key).orElse(List.of());
  }

  /**
   * The key of a record that has a row.
   *
   * @param merged whether the table stands for all that a router sent to the topic, so that the
   *     router's field is part of its key
   */
  RecordKey ofRow(
      SourceTable table,
      ConnectValue key,
      boolean merged,
      Fields row,
      ConnectSchema schema,
      DecodeContext sink) {
    Object payload = key.payload();
    if (payload == null) {
      return key.schema().names().isEmpty()
          ? RecordKey.NONE
          : RecordKey.naming(names(key.schema(), new Fields(), merged));
    } else if (payload instanceof Fields values) {
      return new RecordKey(names(key.schema(), values, merged), values, key.schema());
    }
    StructText struct = StructText.of(payload);
    if (struct == null) {
      return singleValues.ofRow(table, payload, row, schema, sink);
    }
    Fields texts = struct.fields(row);
    // The string converter prints dates and binary in ways that no row can be found by.
    boolean readable = true;
    for (int i = 0; i < texts.size(); i++) {
      String name = texts.name(i);
      readable &= !row.has(name) || KeyEncoding.TEXT.matches(texts.text(name), row.value(name));
    }
    List<String> columns = names(ConnectSchema.NONE, texts, merged);
    if (!columns.isEmpty()) {
      singleValues.remember(
          table, readable ? new Match(columns, KeyEncoding.TEXT) : Match.UNRELATED, sink);
    }
    return ofTexts(texts, columns);
  }

  /** The row that a key alone describes, or null if nothing is known of its table. */
  @Nullable Row row(SourceTable table, ConnectValue key, boolean merged, DecodeContext sink) {
    Object payload = key.payload();
    if (payload instanceof Fields values) {
      List<String> names = names(key.schema(), values, merged);
      return names.isEmpty() ? null : row(table, new RecordKey(names, values, key.schema()));
    } else if (payload == null) {
      return null;
    }
    Match match = singleValues.recall(table, payload, sink);
    if (match == null) {
      return null;
    }
    StructText struct = StructText.of(payload);
    List<String> columns = match.columns();
    KeyEncoding.Value value = match.encoding().value(payload);
    if (value != null && struct != null) {
      Fields texts = struct.fields(columns);
      List<String> names = names(ConnectSchema.NONE, texts, columns.contains(ROUTER_FIELD));
      if (names.size() == columns.size() && names.containsAll(columns)) {
        return row(table, ofTexts(texts, names));
      }
    } else if (value != null && columns.size() == 1) {
      return row(table, RecordKey.of(columns.get(0), value));
    }
    throw new Unreadable(
        Reason.BAD_KEY,
        "it is a delete with only a Kafka key, which does not spell the key of " + table,
        "Have the producer write the key's columns as JSON, and mend the table with"
            + " `tailrace verify --repair`");
  }

  private static RecordKey ofTexts(Fields texts, List<String> columns) {
    Fields values = new Fields();
    for (int i = 0; i < texts.size(); i++) {
      values.add(texts.name(i), KeyEncoding.Value.untyped(String.valueOf(texts.value(i))));
    }
    return new RecordKey(columns, values, ConnectSchema.NONE);
  }

  private static List<String> names(ConnectSchema schema, Fields values, boolean merged) {
    List<String> names = schema.names();
    if (names.isEmpty()) {
      names = new ArrayList<>(values.size());
      for (int i = 0; i < values.size(); i++) {
        names.add(values.name(i));
      }
    }
    if (names.size() > MAX_KEY_COLUMNS) {
      throw new InvalidValue("its key has more than " + MAX_KEY_COLUMNS + " fields");
    }
    return !merged && names.contains(ROUTER_FIELD)
        ? names.stream().filter(name -> !name.equals(ROUTER_FIELD)).toList()
        : names;
  }

  private Row row(SourceTable table, RecordKey key) {
    List<String> names = key.columns() == null ? List.of() : key.columns();
    for (String name : names) {
      if (!key.values().has(name)) {
        throw new InvalidValue("its key has no value for " + name);
      }
    }
    RowDraft draft = new RowDraft(names.size());
    key.addMissing(new Fields(), draft);
    return tables.row(table, draft, names, Absent.UNSENT);
  }

  /** The other key of a key change, or null if the header holds none that is like this row's. */
  @Nullable Row linked(@Nullable Fields header, SourceTable table, Row row, ConnectSchema schema) {
    List<String> names = row.schema().key();
    if (header == null || names == null || names.isEmpty()) {
      return null;
    }
    try {
      Row other = row(table, new RecordKey(names, header, schema));
      for (String name : names) {
        Object value = other.value(name);
        Object own = row.value(name);
        if (value == null || own == null || !value.getClass().isInstance(own)) {
          return null;
        }
      }
      return other;
    } catch (InvalidValue e) {
      return null;
    }
  }
}
