package io.tailrace.decode.read;

import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns and values of a row that {@link SchemaInterner} has yet to give a schema. */
public final class RowDraft {
  /** More than any destination's table can have. */
  public static final int MAX_COLUMNS = 4096;

  private final List<Column> columns;
  private final List<@Nullable Object> values;

  public RowDraft(int expectedColumns) {
    columns = new ArrayList<>(expectedColumns);
    values = new ArrayList<>(expectedColumns);
  }

  public RowDraft add(Column column, @Nullable Object value) {
    if (columns.size() == MAX_COLUMNS) {
      throw new InvalidValue("it has more than " + MAX_COLUMNS + " columns");
    }
    columns.add(column);
    values.add(value);
    return this;
  }

  public RowDraft add(String name, ColumnType type, @Nullable Object value) {
    return add(new Column(name, type), value);
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Adds the columns of another row that this one lacks. */
  public void addMissing(Row other) {
    Schema schema = other.schema();
    boolean[] present = new boolean[schema.columns().size()];
    for (Column column : columns) {
      int index = schema.indexOf(column.name());
      if (index >= 0) {
        present[index] = true;
      }
    }
    for (int i = 0; i < present.length; i++) {
      if (!present[i]) {
        add(schema.columns().get(i), other.value(i));
      }
    }
  }

  /** Adds text as a value of the type. */
  public RowDraft parse(String name, ColumnType type, String text) {
    try {
      return add(name, type, ValueParser.parse(text, type));
    } catch (InvalidValue e) {
      throw Unreadable.inColumn(name, e);
    }
  }

  /** Adds a JSON value under the type that holds it exactly. */
  public RowDraft infer(String name, @Nullable Object json) {
    if (json == null || !Row.isSent(json)) {
      return add(name, ColumnType.UNKNOWN, json);
    } else if (json instanceof String) {
      return add(name, ColumnType.TEXT, json);
    } else if (json instanceof Long) {
      return add(name, ColumnType.INT64, json);
    } else if (json instanceof Boolean) {
      return add(name, ColumnType.BOOLEAN, json);
    } else if (json instanceof Numeral number) {
      return parse(name, typeOf(number.text()), number.text());
    }
    return add(name, ColumnType.JSON, JsonValues.write(json));
  }

  private static ColumnType typeOf(String number) {
    BigDecimal exact = (BigDecimal) ValueParser.parse(number, ColumnType.DECIMAL);
    if (exact.scale() == 0 && number.indexOf('.') < 0 && exact.precision() > 18) {
      return ColumnType.DECIMAL;
    }
    double nearest = exact.doubleValue();
    // Before version 19, Java wrote some doubles with a digit more than they need.
    boolean readsBack =
        Double.isFinite(nearest)
            && (new BigDecimal(ValueText.of(nearest)).compareTo(exact) == 0
                || BigDecimal.valueOf(nearest).compareTo(exact) == 0);
    return readsBack ? ColumnType.FLOAT64 : ColumnType.DECIMAL;
  }

  /** A null fits any type, or each pattern of nulls would be a shape of its own. */
  boolean fits(Schema shape) {
    List<Column> known = shape.columns();
    if (known.size() != columns.size()) {
      return false;
    }
    for (int i = 0; i < known.size(); i++) {
      Column column = columns.get(i);
      boolean fits =
          column.type().kind() == Kind.UNKNOWN
              ? column.name().equals(known.get(i).name())
              : column.equals(known.get(i));
      if (!fits) {
        return false;
      }
    }
    return true;
  }

  /** The columns, where those that hold null have the type they had in the newest shape. */
  List<Column> columns(List<Schema> newestFirst) {
    if (newestFirst.isEmpty()) {
      return columns;
    }
    Schema newest = newestFirst.get(0);
    List<Column> typed = new ArrayList<>(columns.size());
    for (Column column : columns) {
      int known = column.type().kind() == Kind.UNKNOWN ? newest.indexOf(column.name()) : -1;
      typed.add(known < 0 ? column : newest.columns().get(known));
    }
    return typed;
  }

  Row toRow(Schema shape) {
    return new Row(shape, values.toArray());
  }
}
