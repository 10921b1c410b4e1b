package io.tailrace.reports.watch;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.databasemigration.model.TableStatistics;

/**
 * What DMS reports of one table.
 *
 * @param badRows rows that the full load refused, or that DMS's validation found different
 */
public record TableHealth(
    String name,
    String state,
    long loaded,
    long inserts,
    long updates,
    long deletes,
    long badRows,
    boolean inError) {

  static TableHealth of(TableStatistics table) {
    String state = Objects.toString(table.tableState(), "Unknown");
    long badRows = count(table.fullLoadErrorRows()) + count(table.validationFailedRecords());
    return new TableHealth(
        table.schemaName() + "." + table.tableName(),
        state,
        count(table.fullLoadRows()),
        count(table.inserts()),
        count(table.updates()),
        count(table.deletes()),
        badRows,
        badRows > 0 || state.matches("(?i).*(error|cancelled|suspended).*"));
  }

  private static long count(@Nullable Long count) {
    return count == null ? 0 : count;
  }
}
