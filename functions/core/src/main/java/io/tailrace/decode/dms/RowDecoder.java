package io.tailrace.decode.dms;

import static io.tailrace.decode.dms.Layout.NONE;

import io.tailrace.decode.dms.FileOrder.Scale;
import io.tailrace.decode.dms.Layout.Field;
import io.tailrace.decode.read.Documents;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the lines of one layout into changes. */
final class RowDecoder {
  /** How one column is read, settled before the first row. */
  private record Reading(Field field, ColumnType type, boolean inKey, boolean mayBeText) {}

  private final KnownTable table;
  private final Layout layout;
  private final Schema schema;
  private final Reading[] readings;
  private final boolean hasBeforeImage;
  private final @Nullable Documents flattener;

  /** The types are those of the file's own fields, and empty for CSV. */
  RowDecoder(KnownTable table, Layout layout, List<ColumnType> fileTypes) {
    this.table = table;
    this.layout = layout;
    List<Column> columns = new ArrayList<>();
    readings = new Reading[layout.columns().size()];
    for (Field field : layout.columns()) {
      String name = field.name();
      ColumnType type = fileTypes.isEmpty() ? ColumnType.UNTYPED : fileTypes.get(field.index());
      boolean isTyped = !type.equals(ColumnType.UNTYPED);
      if (!isTyped) {
        ColumnType undeclared = name.equals(Documents.DOCUMENT) ? ColumnType.JSON : type;
        type = table.rule().columns().getOrDefault(name, undeclared);
      }
      boolean mayBeText = !isTyped && table.mayBeText(name);
      readings[columns.size()] = new Reading(field, type, layout.key().contains(name), mayBeText);
      columns.add(new Column(name, type));
    }
    schema = new Schema(columns, table.key().isPresent() ? null : layout.key());
    hasBeforeImage = layout.columns().stream().anyMatch(field -> field.beforeImage() != NONE);
    boolean flattens =
        table.rule().documents() == TableRule.Documents.TABLE
            && schema.indexOf(Documents.DOCUMENT) >= 0;
    Rules onlyRule = new Rules(List.of(table.rule()), Rules.DEFAULT_MARKER_RETENTION);
    flattener = flattens ? new Documents(new SchemaInterner(onlyRule)) : null;
  }

  Layout layout() {
    return layout;
  }

  /** Whether the line has this layout's width, and no value that it cannot explain. */
  boolean fits(Line line) {
    if (line.width() != layout.width()) {
      return false;
    }
    for (int i = 0; i < layout.blanks().size(); i++) {
      if (!isEmpty(line.fields()[layout.blanks().get(i)])) {
        return false;
      }
    }
    return true;
  }

  /**
   * Reads a line that {@link #fits}.
   *
   * @throws UnreadableFile if this line cannot be read
   */
  Change decode(Line line, Origin origin, FileOrder order) {
    Operation operation = operation(line, order.scale());
    Position position =
        order.position(line.number(), line.text(layout.timestamp()), line.text(layout.sequence()));
    boolean keyOnly = operation == Operation.DELETE && !layout.key().isEmpty();
    @Nullable Object[] values = new Object[readings.length];
    for (int i = 0; i < values.length; i++) {
      Reading reading = readings[i];
      Object field = line.fields()[reading.field.index()];
      // PostgreSQL logs only the key of a deleted row, and DMS writes nulls for the rest.
      values[i] = keyOnly && !reading.inKey && isEmpty(field) ? Row.UNSENT : value(reading, field);
    }
    Row row = flattenIfAsked(new Row(schema, values));
    if (operation == Operation.DELETE) {
      return new Change.Delete(origin, table.name(), position, row, null);
    }
    Row before = operation == Operation.UPDATE && hasBeforeImage ? before(line, row) : null;
    return new Change.Upsert(origin, table.name(), position, operation, row, before);
  }

  private Operation operation(Line line, Scale scale) {
    boolean isLoad = scale == Scale.FIRST_LOAD || scale == Scale.RELOAD;
    String field = line.text(layout.operation());
    if (layout.operation() == NONE || (isLoad && (field.equals("I") || field.isEmpty()))) {
      return scale == Scale.CHANGES ? Operation.INSERT : Operation.SNAPSHOT;
    }
    Operation operation = Marks.operation(field);
    if (operation == null) {
      throw new UnreadableFile(
          Reason.UNREADABLE, "its Op is not I, U or D. Deliver a corrected file.");
    } else if (isLoad && operation != Operation.INSERT) {
      throw new UnreadableFile(
          Reason.UNREADABLE,
          "its Op is U or D, which no load holds. If that field is a column, state `dms: {op_in_load: false}` and apply the file again.");
    }
    return operation;
  }

  private Row flattenIfAsked(Row row) {
    if (flattener == null || !(row.value(Documents.ID) instanceof String id)) {
      return row;
    }
    try {
      return row.value(Documents.DOCUMENT) instanceof String json
          ? flattener.row(table.name(), id, json)
          : flattener.key(table.name(), id);
    } catch (InvalidValue e) {
      throw new UnreadableFile(
          Reason.UNREADABLE, e.getMessage() + ". Check that DMS's LobMaxSize did not cut it.");
    }
  }

  /** DMS leaves the before image empty when the source logged none, as for an unchanged key. */
  private @Nullable Row before(Line line, Row row) {
    @Nullable Object[] values = new Object[readings.length];
    Arrays.fill(values, Row.UNSENT);
    boolean filled = false;
    for (int i = 0; i < values.length; i++) {
      Reading reading = readings[i];
      int image = reading.field.beforeImage();
      if (image != NONE && !isEmpty(line.fields()[image])) {
        values[i] = value(reading, line.fields()[image]);
        filled = true;
      } else if (reading.inKey) {
        values[i] = row.value(reading.field.name());
      } else if (image != NONE && layout.key().isEmpty()) {
        values[i] = value(reading, line.fields()[image]);
      }
    }
    return filled ? new Row(schema, values) : null;
  }

  private @Nullable Object value(Reading reading, @Nullable Object field) {
    if (reading.mayBeText || !(field instanceof String text)) {
      return field;
    }
    // NULL is the marker that DMS documents, and in a column that is not text it is no value.
    if (text.equals("NULL") || (text.isBlank() && reading.type.kind() != ColumnType.Kind.BYTES)) {
      return null;
    }
    try {
      return Conversion.convert(text, ColumnType.UNTYPED, reading.type);
    } catch (InvalidValue e) {
      if (!reading.inKey
          && table.rule().columnRules().fallback(reading.field.name()) == Fallback.NULL) {
        return null;
      } else if (UncertainTime.is(text)) {
        throw UncertainTime.in(reading.field.name());
      }
      throw new UnreadableFile(
          Reason.UNSTORABLE_VALUE,
          ("column %s of %s is declared as %s, but %s. Correct its type in the rules, or the null"
                  + " marker with `dms: {null_value: ...}`, or store NULL with `unstorable: {%1$s:"
                  + " null}`. Then run `tailrace replay`.")
              .formatted(reading.field.name(), table.name(), reading.type, e.getMessage()));
    }
  }

  private static boolean isEmpty(@Nullable Object field) {
    return field == null || !Row.isSent(field) || field.equals("");
  }
}
