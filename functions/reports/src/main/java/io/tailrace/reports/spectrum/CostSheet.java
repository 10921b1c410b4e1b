package io.tailrace.reports.spectrum;

import io.tailrace.reports.html.HtmlTable;
import io.tailrace.reports.spectrum.CostReport.DearQuery;
import io.tailrace.reports.spectrum.CostReport.Part;
import io.tailrace.reports.spectrum.CostReport.Projection;
import io.tailrace.reports.spectrum.CostReport.Saving;
import io.tailrace.reports.spectrum.CostReport.Total;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The report as one rectangle for spreadsheets. The first column says what each row is. */
final class CostSheet {
  private static final List<HtmlTable.Heading> HEADINGS =
      Stream.of("section", "name", "queries", "scanned_bytes", "billed_bytes", "cost_usd", "detail")
          .map(HtmlTable::text)
          .toList();

  private final List<List<String>> rows = new ArrayList<>();

  private CostSheet() {}

  static HtmlTable of(CostReport report) {
    CostSheet sheet = new CostSheet();
    sheet.add(
        "total",
        "",
        report.queries(),
        report.scannedBytes(),
        report.billedMegabytes() * Tariff.MEGABYTE,
        report.totalCostUsd(),
        "");
    Projection projection = report.projection();
    if (projection != null) {
      sheet.add("projection", projection.month(), "", "", "", projection.projectedUsd(), "");
    }
    sheet.addPart("minimum_charge", report.minimumCharge());
    sheet.addPart("aborted", report.aborted());
    sheet.addTotals("day", report.byDay());
    sheet.addTotals("user", report.byUser());
    sheet.addTotals("table", report.byTable());
    report.dearestQueries().forEach(sheet::addQuery);
    report.savings().forEach(sheet::addSaving);
    report.notes().forEach(note -> sheet.add("note", "", "", "", "", "", note));
    return new HtmlTable(HEADINGS, sheet.rows);
  }

  private void addPart(String section, Part part) {
    add(section, "", part.queries(), "", "", part.costUsd(), "");
  }

  private void addTotals(String section, List<Total> totals) {
    for (Total sum : totals) {
      add(
          section,
          sum.name(),
          sum.queries(),
          sum.scannedBytes(),
          sum.billedBytes(),
          sum.costUsd(),
          "");
    }
  }

  private void addQuery(DearQuery query) {
    String detail =
        "%s by %s on %s"
            .formatted(query.startedAt(), query.user(), String.join(", ", query.tables()));
    add(
        "query",
        query.queryId(),
        1,
        query.scannedBytes(),
        query.billedBytes(),
        query.costUsd(),
        detail);
  }

  private void addSaving(Saving saving) {
    add(
        "saving",
        saving.table(),
        saving.queries(),
        saving.scannedBytes(),
        saving.billedBytes(),
        saving.costUsd(),
        saving.cause() + ": " + saving.advice());
  }

  private void add(Object... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> cell instanceof BigDecimal usd ? usd.toPlainString() : cell.toString())
            .toList());
  }
}
