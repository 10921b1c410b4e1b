package io.tailrace.source.capture;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueText;
import io.tailrace.source.Flavor;
import io.tailrace.source.Selection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Rows as JSON objects that hold the text of each value, so that JSON's numbers round nothing. */
record RowImages(Schema table, Flavor flavor) {
  /**
   * Reads a row, which may be from before a column was added or dropped.
   *
   * @throws InvalidValue if it is not such an object
   */
  @Nullable Row read(@Nullable JsonNode image) {
    if (image == null || image.isNull()) {
      return null;
    } else if (!image.isObject()) {
      throw new InvalidValue("it is not an object");
    }
    Schema schema = schemaOf(image);
    @Nullable Object[] values = new Object[schema.columns().size()];
    for (int i = 0; i < values.length; i++) {
      JsonNode value = image.get(schema.columns().get(i).name());
      if (!value.isString() && !value.isNull()) {
        throw new InvalidValue("it has a value that is not a string");
      }
      values[i] = value.stringValue(null);
    }
    return Selection.parse(schema, values, flavor);
  }

  private Schema schemaOf(JsonNode image) {
    List<Column> columns = new ArrayList<>(table.columns());
    if (!columns.removeIf(column -> !image.has(column.name())) && columns.size() == image.size()) {
      return table;
    }
    image.propertyNames().stream()
        .filter(name -> table.indexOf(name) < 0)
        .forEach(name -> columns.add(new Column(name, ColumnType.UNTYPED)));
    return new Schema(columns, table.key());
  }

  static @Nullable JsonNode write(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    ObjectNode image = Json.MAPPER.createObjectNode();
    for (Column column : row.schema().columns()) {
      Object value = row.value(column.name());
      image.put(column.name(), value == null ? null : ValueText.of(value, column.type()));
    }
    return image;
  }
}
