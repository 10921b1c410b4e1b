package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns to read from a table, and an SQL expression for each. */
public record Selection(SourceTable table, Schema schema, List<String> expressions) {
  private static final Set<Kind> FOUND_BY_VALUE =
      EnumSet.of(
          Kind.INT16,
          Kind.INT32,
          Kind.INT64,
          Kind.DECIMAL,
          Kind.TEXT,
          Kind.UUID,
          Kind.BYTES,
          Kind.DATE,
          Kind.TIME,
          Kind.DATETIME,
          Kind.INSTANT,
          Kind.BOOLEAN);

  /** A column with its expression. */
  public record Item(Column column, String expression) {}

  public static Selection of(SourceTable table, List<Item> items, @Nullable List<String> key) {
    return new Selection(
        table,
        new Schema(items.stream().map(Item::column).toList(), key),
        items.stream().map(Item::expression).toList());
  }

  /** Whether a value that was read is sure to find its row again. A float, for one, is not. */
  public static boolean findsBy(ColumnType type) {
    return FOUND_BY_VALUE.contains(type.kind());
  }

  /** The primary key, which is empty if there is none. */
  public List<String> key() {
    return Objects.requireNonNullElse(schema.key(), List.of());
  }

  public ColumnType typeOf(String column) {
    return schema.columns().get(schema.indexOf(column)).type();
  }

  public List<Column> columns(List<String> names) {
    return names.stream().map(name -> new Column(name, typeOf(name))).toList();
  }

  /**
   * Reads raw values in place. One that its type cannot carry, such as a zero date, stays text
   * under a schema of its own, and the rules then decide what becomes of it.
   */
  public static Row parse(Schema schema, @Nullable Object[] values, Flavor flavor) {
    List<Column> changed = null;
    for (int i = 0; i < values.length; i++) {
      Column column = schema.columns().get(i);
      Object raw = values[i];
      try {
        if (raw != null && column.type().kind() == Kind.GEOMETRY) {
          values[i] = flavor.geometry(raw);
        } else if (raw instanceof String text) {
          values[i] = ValueParser.parse(text, column.type());
        }
      } catch (InvalidValue e) {
        // Only text holds an array of several dimensions.
        ColumnType type = column.type().kind() == Kind.ARRAY ? ColumnType.TEXT : ColumnType.UNTYPED;
        changed = changed == null ? new ArrayList<>(schema.columns()) : changed;
        changed.set(i, new Column(column.name(), type));
        values[i] = ValueText.of(Objects.requireNonNull(raw));
      }
    }
    return new Row(changed == null ? schema : new Schema(changed, schema.key()), values);
  }
}
