package io.tailrace.reports.spectrum;

import io.tailrace.reports.html.Publication;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the scans of some days cost. Its components are the JSON report, name for name.
 *
 * @param minimumCharge the queries that the 10 MB minimum raised, and what it added
 * @param aborted the queries that failed or were cancelled. The total includes them.
 * @param projection for the month of the last day, or null when there is no day
 */
public record CostReport(
    BigDecimal totalCostUsd,
    BigDecimal usdPerTerabyte,
    long queries,
    long scannedBytes,
    long billedMegabytes,
    @Nullable LocalDate firstDay,
    @Nullable LocalDate lastDay,
    @Nullable Projection projection,
    Part minimumCharge,
    Part aborted,
    List<String> notes,
    List<Total> byDay,
    List<Total> byUser,
    List<Total> byTable,
    List<DearQuery> dearestQueries,
    List<Saving> savings) {

  public Publication publication() {
    return new Publication(CostPage.of(this), CostSheet.of(this), this);
  }

  /** The sum for one day, user or external table. */
  public record Total(
      String name, long queries, long scannedBytes, long billedBytes, BigDecimal costUsd) {}

  /** Some of the queries and their cost. */
  public record Part(long queries, BigDecimal costUsd) {}

  /**
   * Where a month is heading.
   *
   * @param daysAveraged how many recorded days stand in for those without a record
   */
  public record Projection(
      String month,
      BigDecimal monthToDateUsd,
      BigDecimal projectedUsd,
      int daysAveraged,
      @Nullable BigDecimal budgetUsd) {}

  /** One of the queries that cost most. */
  public record DearQuery(
      long queryId,
      String startedAt,
      String user,
      List<String> tables,
      long scannedBytes,
      long billedBytes,
      BigDecimal costUsd) {}

  /**
   * Spending on a table that a change would reduce. A scan can have several causes, so these do not
   * add up.
   */
  public record Saving(
      String table,
      String cause,
      long queries,
      long scannedBytes,
      long billedBytes,
      BigDecimal costUsd,
      String advice) {}
}
