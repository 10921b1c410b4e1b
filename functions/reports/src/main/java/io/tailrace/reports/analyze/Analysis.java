package io.tailrace.reports.analyze;

import io.tailrace.reports.html.Publication;
import java.util.List;

/**
 * What a stream of changes is made of. Its components are the JSON report, name for name.
 *
 * @param tombstones keys without a value that did not follow their delete
 * @param excluded changes to tables that the rules exclude, which count nowhere else
 * @param unreadable records that could not be decoded
 */
public record Analysis(
    long changes,
    long tombstones,
    long excluded,
    long unreadable,
    List<String> notes,
    List<TableSummary> tables,
    List<Period> timeline,
    List<HotKey> hotKeys,
    List<Transaction> largestTransactions,
    List<Suggestion> suggestions) {

  public Publication publication() {
    return new Publication(AnalysisPage.of(this), AnalysisPage.sheet(this), this);
  }

  /**
   * One source table.
   *
   * @param oldValuesHidden updates that did not carry their old values
   * @param updatesCompared updates whose old values were carried, or known from an earlier change
   *     in the input. What follows counts only these.
   */
  public record TableSummary(
      String table,
      List<String> key,
      long changes,
      long snapshots,
      long inserts,
      long updates,
      long deletes,
      long truncates,
      long oldValuesHidden,
      long updatesCompared,
      long updatesChangingNothing,
      long updatesChangingOneColumn,
      List<ColumnSummary> columns) {}

  /** How many updates changed a column, and how many changed no other. */
  public record ColumnSummary(String column, long changed, long changedAlone) {}

  /** The streamed changes from a UTC time up to the next period's. */
  public record Period(String from, long changes) {}

  /** A row that changes often. */
  public record HotKey(String table, String key, long changes) {}

  /**
   * Changes that were committed together.
   *
   * @param groupedBy what the input gives to tell transactions apart
   */
  public record Transaction(
      String id, String groupedBy, String time, long changes, List<String> tables) {}

  /**
   * A rule, and how many of the table's compared updates it would have spared.
   *
   * @param needsOldValues the rule has no effect until the source sends its old values
   */
  public record Suggestion(
      String table,
      List<String> ignoreUpdatesTo,
      long updatesSpared,
      long updatesCompared,
      boolean needsOldValues) {}
}
