package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import java.util.List;
import java.util.Optional;

/**
 * A table as the database describes it.
 *
 * @param indexes the indexes over whole columns
 */
public record TableDescription(List<TableDescription.Column> columns, List<Index> indexes) {
  /**
   * One column.
   *
   * @param sqlType the database's own name for the type
   * @param selfFilling whether an insert may leave it out although it is NOT NULL
   * @param computed whether the database derives it, so that it cannot be written
   */
  public record Column(
      String name,
      ColumnType type,
      String sqlType,
      boolean nullable,
      boolean selfFilling,
      boolean computed) {

    static Column planned(String name, ColumnType type) {
      return new Column(name, type, "", true, false, false);
    }

    Column relaxed() {
      return new Column(name, type, sqlType, true, selfFilling, computed);
    }
  }

  /** One index. */
  public record Index(String name, List<String> columns, boolean unique, boolean primary) {}

  public Optional<Column> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }
}
