package io.tailrace.reports.spectrum;

import static io.tailrace.reports.html.HtmlTable.number;
import static io.tailrace.reports.html.HtmlTable.text;
import static io.tailrace.reports.html.Numbers.bytes;
import static io.tailrace.reports.html.Numbers.count;

import io.tailrace.reports.html.HtmlTable;
import io.tailrace.reports.html.Numbers;
import io.tailrace.reports.html.Page;
import io.tailrace.reports.html.Page.Figure;
import io.tailrace.reports.html.Page.Section;
import io.tailrace.reports.spectrum.CostReport.DearQuery;
import io.tailrace.reports.spectrum.CostReport.Part;
import io.tailrace.reports.spectrum.CostReport.Projection;
import io.tailrace.reports.spectrum.CostReport.Saving;
import io.tailrace.reports.spectrum.CostReport.Total;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The report for people. */
final class CostPage {
  private static final int MOST_ROWS = 15;
  private static final BigDecimal HALF_CENT = new BigDecimal("0.005");

  private CostPage() {}

  static Page of(CostReport report) {
    String period =
        report.byDay().isEmpty()
            ? "no days on record"
            : "%s to %s (UTC)".formatted(report.firstDay(), report.lastDay());
    String price = report.usdPerTerabyte().stripTrailingZeros().toPlainString();
    return new Page(
        "Redshift Spectrum cost",
        "%s, estimated at $%s per TB".formatted(period, price),
        figures(report),
        report.notes(),
        report.queries() == 0 ? List.of() : sections(report));
  }

  private static List<Figure> figures(CostReport report) {
    List<Figure> figures = new ArrayList<>();
    Part aborted = report.aborted();
    String ofAborted =
        aborted.queries() == 0
            ? ""
            : ", %s aborted for %s".formatted(count(aborted.queries()), usd(aborted.costUsd()));
    figures.add(
        new Figure(
            "Total cost", usd(report.totalCostUsd()), queries(report.queries()) + ofAborted));
    Projection projection = report.projection();
    if (projection != null) {
      figures.add(
          new Figure(
              "Projected for " + projection.month(),
              usd(projection.projectedUsd()),
              outlook(projection)));
    }
    figures.add(
        new Figure(
            "Scanned",
            bytes(report.scannedBytes()),
            "billed as %s MB".formatted(count(report.billedMegabytes()))));
    Part minimum = report.minimumCharge();
    figures.add(
        new Figure(
            "Minimum charge",
            usd(minimum.costUsd()),
            "added to %s under 10 MB".formatted(queries(minimum.queries()))));
    return figures;
  }

  private static String outlook(Projection projection) {
    String basis = "from " + count(projection.daysAveraged(), "day", "days");
    BigDecimal budget = projection.budgetUsd();
    if (budget == null) {
      return basis + " on record";
    }
    String side = projection.projectedUsd().compareTo(budget) > 0 ? "over" : "within";
    return "%s, %s the %s budget".formatted(basis, side, usd(budget));
  }

  private static List<Section> sections(CostReport report) {
    List<Section> sections = new ArrayList<>();
    sections.add(timeline(report));
    sections.add(ranking("User", report.byUser()));
    sections.add(ranking("External table", report.byTable()));
    if (!report.savings().isEmpty()) {
      sections.add(savings(report.savings()));
    }
    sections.add(dearest(report.dearestQueries()));
    return sections;
  }

  /** Where scans are free, the chart shows what was scanned instead of a row of zeros. */
  private static Section timeline(CostReport report) {
    List<Total> days = report.byDay();
    HtmlTable table = totals("Day", days);
    if (report.usdPerTerabyte().signum() == 0) {
      return new Page.Timeline(
          "By day",
          "",
          table,
          days.stream().map(day -> day.scannedBytes() / (double) (1L << 30)).toList(),
          gigabytes -> significant(BigDecimal.valueOf(gigabytes), 4) + " GB");
    }
    return new Page.Timeline(
        "By day",
        "",
        table,
        days.stream().map(day -> day.costUsd().doubleValue()).toList(),
        cost -> usd(BigDecimal.valueOf(cost)));
  }

  private static Section ranking(String what, List<Total> totals) {
    List<Total> shown = first(totals);
    return new Page.Bars(
        "By " + what.toLowerCase(Locale.ROOT),
        shown.size() < totals.size()
            ? "The first %d of %s".formatted(MOST_ROWS, count(totals.size()))
            : "",
        totals(what, shown),
        shown.stream().map(total -> (double) total.billedBytes()).toList());
  }

  private static HtmlTable totals(String what, List<Total> totals) {
    return new HtmlTable(
        List.of(text(what), number("Queries"), number("Scanned"), number("Cost")),
        totals.stream()
            .map(
                sum ->
                    List.of(
                        sum.name(),
                        count(sum.queries()),
                        bytes(sum.scannedBytes()),
                        usd(sum.costUsd())))
            .toList());
  }

  private static Section savings(List<Saving> savings) {
    return new Page.Listing(
        "Where money can be saved",
        "A scan can have two causes, so these rows do not add up",
        new HtmlTable(
            List.of(
                text("External table"),
                text("Cause"),
                text("Remedy"),
                number("Queries"),
                number("Spent")),
            first(savings).stream()
                .map(
                    saving ->
                        List.of(
                            saving.table(),
                            saving.cause(),
                            saving.advice(),
                            count(saving.queries()),
                            usd(saving.costUsd())))
                .toList()));
  }

  private static Section dearest(List<DearQuery> queries) {
    return new Page.Bars(
        "Dearest queries",
        "",
        new HtmlTable(
            List.of(
                text("Query"),
                text("Started"),
                text("User"),
                text("External tables"),
                number("Scanned"),
                number("Cost")),
            queries.stream()
                .map(
                    query ->
                        List.of(
                            Long.toString(query.queryId()),
                            query.startedAt(),
                            query.user(),
                            String.join(", ", query.tables()),
                            bytes(query.scannedBytes()),
                            usd(query.costUsd())))
                .toList()),
        queries.stream().map(query -> (double) query.billedBytes()).toList());
  }

  private static <T> List<T> first(List<T> rows) {
    return rows.subList(0, Math.min(rows.size(), MOST_ROWS));
  }

  private static String queries(long count) {
    return Numbers.count(count, "query", "queries");
  }

  /** In cents, unless that would show a real cost as nothing. */
  private static String usd(BigDecimal amount) {
    return amount.signum() > 0 && amount.compareTo(HALF_CENT) < 0
        ? "$" + significant(amount, 2)
        : String.format(Locale.ROOT, "$%,.2f", amount);
  }

  private static String significant(BigDecimal number, int digits) {
    return number.round(new MathContext(digits)).stripTrailingZeros().toPlainString();
  }
}
