package io.tailrace.sql.dialect;

import io.tailrace.model.ColumnType;
import io.tailrace.schema.TableColumn;

/**
 * A column to read or write.
 *
 * @param sqlType the database's own name for the type, or empty for the one we would create
 */
public record Field(String name, ColumnType type, String sqlType) {
  public Field(String name, ColumnType type) {
    this(name, type, "");
  }

  public static Field of(TableColumn column) {
    return new Field(
        column.name(), column.type(), column.stored() == null ? "" : column.stored().sqlType());
  }
}
