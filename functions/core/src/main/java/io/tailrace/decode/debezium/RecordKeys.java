package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.Content;
import io.tailrace.decode.read.Memo;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.Tables;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a row's key columns, and their values, from the key of its Kafka record. */
final class RecordKeys {
  /** Added by Debezium's topic router. The table's real name already tells its rows apart. */
  private static final String ROUTER_FIELD = "__dbz__physicalTableIdentifier";

  /** How Connect's string converter starts a key that has fields. */
  private static final String STRUCT = "Struct{";

  private static final Pattern IDENTIFIER = Pattern.compile("(?i)(id|key|code|no|number)$");

  private static final int MAX_KEY_COLUMNS = 64;

  private final Tables tables;
  private final Memo<SourceTable, List<String>> matched = new Memo<>();

  RecordKeys(Tables tables) {
    this.tables = tables;
  }

  /** The key's columns, as {@link Schema#key} means them. */
  @Nullable List<String> columns(SourceTable table, Content key, Fields row) {
    List<String> named = fieldNames(key);
    if (!named.isEmpty() || key.payload() == null || key.payload() instanceof Fields) {
      return named;
    }
    List<String> candidates = fieldsEqualTo(text(key), row);
    List<String> known = matched.find(table);
    if (known != null && candidates.containsAll(known)) {
      return known;
    } else if (known != null) {
      // The key has stopped matching its field, so it never was that field.
      return null;
    } else if (candidates.isEmpty()) {
      return candidates;
    }
    List<String> safe = text(key).startsWith(STRUCT) ? candidates : identifier(candidates, row);
    return safe == null
        ? null
        : matched.keep(table, safe, Tables.weight(table) + safe.toString().length());
  }

  /**
   * A wrong guess would merge rows. Small numbers are equal by chance, and a row with an id of its
   * own is only partitioned by any other field.
   */
  private static @Nullable List<String> identifier(List<String> candidates, Fields row) {
    if (row.has("id")) {
      return candidates.contains("id") ? List.of("id") : null;
    }
    String name = candidates.get(0);
    boolean plausible = row.value(name) instanceof String || IDENTIFIER.matcher(name).find();
    return candidates.size() == 1 && plausible ? candidates : null;
  }

  private static List<String> fieldNames(Content key) {
    List<String> names = key.schema().names();
    if (names.isEmpty() && key.payload() instanceof Fields fields) {
      names = new ArrayList<>(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        names.add(fields.name(i));
      }
    }
    if (names.size() > MAX_KEY_COLUMNS) {
      throw new InvalidValue("its key has more than " + MAX_KEY_COLUMNS + " fields");
    }
    return names.contains(ROUTER_FIELD)
        ? names.stream().filter(name -> !name.equals(ROUTER_FIELD)).toList()
        : names;
  }

  private static List<String> fieldsEqualTo(String key, Fields row) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < Math.min(row.size(), RowDraft.MAX_COLUMNS); i++) {
      String name = row.name(i);
      Object value = row.value(i);
      boolean equal =
          key.startsWith(STRUCT)
              ? key.startsWith(STRUCT + name + "=") || key.contains("," + name + "=")
              : value != null && JsonValues.text(value).equals(key);
      if (equal) {
        names.add(name);
      }
    }
    return names;
  }

  private static String text(Content key) {
    Object payload = key.payload();
    return payload == null ? "" : JsonValues.text(payload);
  }

  /** The row that a key alone describes, or null if it names no columns and nothing else does. */
  @Nullable Row row(SourceTable table, Content key, DecodeContext sink) {
    if (key.payload() instanceof Fields fields) {
      List<String> names = fieldNames(key);
      return names.isEmpty() ? null : row(table, names, fields, key.schema());
    } else if (key.payload() == null) {
      return null;
    }
    List<String> names = tables.rule(table).key();
    names = names != null ? names : matched.find(table);
    names = names != null ? names : sink.sourceSchemas().find(table).map(Schema::key).orElse(null);
    if (names == null || names.isEmpty()) {
      return null;
    } else if (names.size() > 1) {
      throw new InvalidValue("its key is a single value, but the table's key has several columns");
    }
    String value = text(key);
    String opening = STRUCT + names.get(0) + "=";
    if (value.startsWith(opening) && value.endsWith("}")) {
      value = value.substring(opening.length(), value.length() - 1);
    }
    RowDraft draft = new RowDraft(1).add(names.get(0), ColumnType.UNTYPED, value);
    return tables.row(table, draft, names, Absent.UNSENT);
  }

  private Row row(SourceTable table, List<String> names, Fields values, ConnectSchema schema) {
    RowDraft draft = new RowDraft(names.size());
    for (String name : names) {
      if (!values.has(name)) {
        throw new InvalidValue("its key has no value for " + name);
      }
      schema.read(name, values.value(name), draft);
    }
    return tables.row(table, draft, names, Absent.UNSENT);
  }

  /** The other key of a key change, or null if the header holds none that is like this row's. */
  @Nullable Row linked(@Nullable Fields header, SourceTable table, Row row, ConnectSchema schema) {
    List<String> names = row.schema().key();
    if (header == null || names == null || names.isEmpty()) {
      return null;
    }
    try {
      Row other = row(table, names, header, schema);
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
