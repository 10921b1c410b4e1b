package io.tailrace.decode.read;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.rules.TableRule;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns MongoDB documents in extended JSON into rows, whole or with a column for each field. */
public final class Documents {
  public static final String ID = "_id";
  public static final String DOCUMENT = "_doc";
  public static final List<String> KEY = List.of(ID);

  private static final int MAX_PATH_LENGTH = 1024;
  private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{24}");
  private static final Pattern LIKE_ANOTHER_TYPE =
      Pattern.compile(
          "[0-9a-f]{24}|-?\\d+(\\.\\d+)?|true|false|null|NaN|-?Infinity|[\"{\\[].*",
          Pattern.DOTALL);

  private final SchemaInterner tables;

  public Documents(SchemaInterner tables) {
    this.tables = tables;
  }

  /** Text that differs for different ids: a string is quoted if it could pass for another type. */
  public static String id(@Nullable Object id) {
    if (id instanceof String text) {
      return LIKE_ANOTHER_TYPE.matcher(text).matches() ? JsonValues.write(text) : text;
    }
    if (id instanceof Fields object && OBJECT_ID.matcher(object.text("$oid")).matches()) {
      return object.text("$oid");
    }
    Object plain = withPlainNumbers(id);
    return plain == null ? "null" : JsonValues.text(plain);
  }

  /** MongoDB takes 7, 7.0 and a 64-bit 7 for one id, and keys spell them unlike documents. */
  private static @Nullable Object withPlainNumbers(@Nullable Object value) {
    if (value instanceof Numeral number) {
      return new Numeral(ValueText.canonical(ValueParser.parse(number.text(), ColumnType.DECIMAL)));
    }
    if (!(value instanceof Fields object)) {
      return value;
    }
    if (object.size() == 1
        && object.name(0).startsWith("$number")
        && object.value(0) instanceof String digits) {
      return withPlainNumbers(new Numeral(digits));
    }
    Fields plain = new Fields();
    for (int i = 0; i < object.size(); i++) {
      plain.add(object.name(i), withPlainNumbers(object.value(i)));
    }
    return plain;
  }

  public static Fields parse(String json) {
    if (JsonValues.parse(json) instanceof Fields document) {
      return document;
    }
    throw new InvalidValue("its document is not a JSON object");
  }

  public Row key(SourceTable table, String id) {
    return tables.row(table, new RowDraft(1).add(ID, ColumnType.TEXT, id), KEY, Absent.UNSENT);
  }

  public Row row(SourceTable table, String id, String json) {
    RowDraft draft = new RowDraft(2).add(ID, ColumnType.TEXT, id);
    if (tables.rule(table).documents() == TableRule.Documents.DOCUMENT) {
      return tables.row(
          table, draft.add(DOCUMENT, ColumnType.JSON, json), KEY, Absent.NOT_IN_SOURCE);
    }
    flatten("", parse(json), draft);
    return tables.row(table, draft, KEY, Absent.NULL);
  }

  private static void flatten(String prefix, Fields document, RowDraft draft) {
    for (int i = 0; i < document.size(); i++) {
      String path = prefix + document.name(i);
      Object value = document.value(i);
      if (path.length() > MAX_PATH_LENGTH) {
        throw new InvalidValue("a field's path has more than " + MAX_PATH_LENGTH + " characters");
      } else if (path.equals(ID)) {
        continue;
      }
      if (!(value instanceof Fields object) || object.size() == 0) {
        draft.infer(path, value);
      } else if (object.name(0).startsWith("$")) {
        addTyped(path, object, draft);
      } else {
        flatten(path + ".", object, draft);
      }
    }
  }

  private static void addTyped(String path, Fields wrapper, RowDraft draft) {
    String type = wrapper.name(0);
    String text = wrapper.text(type);
    switch (type) {
      case "$oid", "$symbol" -> draft.parse(path, ColumnType.TEXT, text);
      case "$numberInt", "$numberLong" -> draft.parse(path, ColumnType.INT64, text);
      case "$numberDouble" -> draft.parse(path, ColumnType.FLOAT64, text);
      case "$numberDecimal" -> draft.parse(path, ColumnType.DECIMAL, text);
      case "$uuid" -> draft.parse(path, ColumnType.UUID, text);
      case "$date" -> draft.add(path, ColumnType.INSTANT, date(wrapper.value(0)));
      case "$binary" -> draft.add(path, ColumnType.BYTES, binary(wrapper.value(0)));
      default -> draft.infer(path, wrapper);
    }
  }

  private static Object date(@Nullable Object date) {
    if (date instanceof String text) {
      return ValueParser.parse(text, ColumnType.INSTANT);
    }
    String millis = JsonValues.write(withPlainNumbers(date));
    return Instant.ofEpochMilli((Long) ValueParser.parse(millis, ColumnType.INT64));
  }

  private static byte[] binary(@Nullable Object binary) {
    return JsonValues.base64(binary instanceof Fields parts ? parts.value("base64") : binary);
  }
}
