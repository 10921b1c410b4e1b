package io.tailrace.sql.audit;

import io.tailrace.model.SourceTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source's table in its database's own terms.
 *
 * @param root the partitioned table at the top, if this is a partition
 */
public record AuditedTable(
    SourceTable name, @Nullable SourceTable root, boolean readable, List<Column> columns) {
  /**
   * One column.
   *
   * @param type as the database spells it, with a domain's base type in place of the domain
   * @param exotic whether Debezium has no converter for the type, as for a composite one
   */
  public record Column(
      String name,
      String type,
      boolean nullable,
      boolean hasDefault,
      boolean generated,
      boolean exotic) {}

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
