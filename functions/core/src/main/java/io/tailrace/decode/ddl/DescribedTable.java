package io.tailrace.decode.ddl;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.SourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A table as a schema-change record describes it after the change.
 *
 * @param typed whether the connector sends schemas, without which a date or a decimal has no type
 */
record DescribedTable(Fields table, GeneratedColumns generated, boolean typed) {
  /** One column. It is computed if the database numbers or derives its values. */
  record Entry(String name, SourceType type, boolean computed) {}

  List<Entry> columns() {
    List<Entry> columns = new ArrayList<>();
    for (Object each : JsonValues.items(table.value("columns"))) {
      if (each instanceof Fields column) {
        columns.add(
            new Entry(
                column.text("name"),
                type(column),
                isSet(column, "autoIncremented") || isSet(column, "generated")));
      }
    }
    return columns;
  }

  /** MySQL takes a column's name in any letter case. */
  Optional<Entry> column(String name) {
    return columns().stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  List<ColumnChange> asAdded() {
    return columns().stream()
        .<ColumnChange>map(
            column ->
                new ColumnChange.Added(
                    new Column(column.name(), ColumnType.UNKNOWN), column.type()))
        .toList();
  }

  private SourceType type(Fields column) {
    return new SourceType(
        column.text("typeName").toUpperCase(Locale.ROOT)
            + (isSet(column, "autoIncremented") ? SourceType.NUMBERED : ""),
        column.count("length"),
        column.count("scale"),
        isSet(column, "optional"),
        column.text("charsetName"),
        JsonValues.items(column.value("enumValues")).stream().map(String::valueOf).toList(),
        generated.inputsOf(column.text("name")));
  }

  private static boolean isSet(Fields column, String flag) {
    return Boolean.TRUE.equals(column.value(flag));
  }

  /**
   * A type that the column's rows will agree with or widen, or unknown where there is no telling.
   */
  ColumnType typeInRows(SourceType type) {
    return switch (type.base()) {
      case "BOOLEAN" -> ColumnType.BOOLEAN;
      case "TINYINT" -> ColumnType.INT16;
      case "SMALLINT" -> type.isUnsigned() ? ColumnType.INT32 : ColumnType.INT16;
      case "MEDIUMINT" -> ColumnType.INT32;
      case "INT" -> type.isUnsigned() ? ColumnType.INT64 : ColumnType.INT32;
      case "BIGINT" -> ColumnType.INT64;
      case "CHAR", "VARCHAR" -> ColumnType.sized(Kind.TEXT, (int) Math.max(1, type.length()));
      case "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "ENUM" -> ColumnType.TEXT;
      case "DOUBLE" -> ColumnType.FLOAT64;
      default -> typed ? logicalType(type) : ColumnType.UNKNOWN;
    };
  }

  private static ColumnType logicalType(SourceType type) {
    return switch (type.base()) {
      case "DECIMAL" ->
          ColumnType.decimal(type.length() == 0 ? 10 : (int) type.length(), (int) type.scale());
      case "DATE" -> ColumnType.DATE;
      case "DATETIME" -> ColumnType.sized(Kind.DATETIME, (int) type.length());
      case "TIMESTAMP" -> ColumnType.sized(Kind.INSTANT, (int) type.length());
      case "JSON" -> ColumnType.JSON;
      default -> ColumnType.UNKNOWN;
    };
  }
}
