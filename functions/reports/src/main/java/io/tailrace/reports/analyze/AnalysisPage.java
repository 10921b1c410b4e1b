package io.tailrace.reports.analyze;

import static io.tailrace.reports.html.HtmlTable.number;
import static io.tailrace.reports.html.HtmlTable.text;
import static io.tailrace.reports.html.Numbers.count;
import static io.tailrace.reports.html.Numbers.percent;

import io.tailrace.model.Json;
import io.tailrace.reports.analyze.Analysis.ColumnSummary;
import io.tailrace.reports.analyze.Analysis.HotKey;
import io.tailrace.reports.analyze.Analysis.Period;
import io.tailrace.reports.analyze.Analysis.Suggestion;
import io.tailrace.reports.analyze.Analysis.TableSummary;
import io.tailrace.reports.analyze.Analysis.Transaction;
import io.tailrace.reports.html.HtmlTable;
import io.tailrace.reports.html.Page;
import io.tailrace.reports.html.Page.Figure;
import io.tailrace.reports.html.Page.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The analysis for people. */
final class AnalysisPage {
  private static final int MOST_COLUMNS = 20;

  private record TableColumn(TableSummary table, ColumnSummary column) {}

  private AnalysisPage() {}

  static Page of(Analysis analysis) {
    List<Section> sections =
        Stream.of(
                suggestions(analysis.suggestions()),
                operations(analysis.tables()),
                updates(analysis.tables()),
                columns(analysis.tables()),
                hotKeys(analysis.hotKeys()),
                transactions(analysis.largestTransactions()),
                timeline(analysis.timeline()))
            .flatMap(Optional::stream)
            .toList();
    return new Page(
        "Change analysis",
        count(analysis.changes(), "change", "changes")
            + " to "
            + count(analysis.tables().size(), "table", "tables"),
        figures(analysis),
        analysis.notes(),
        sections);
  }

  /** A row for each column that changed. */
  static HtmlTable sheet(Analysis analysis) {
    return new HtmlTable(
        Stream.of("table", "column", "updates_compared", "changed", "changed_alone")
            .map(HtmlTable::text)
            .toList(),
        tableColumns(analysis.tables()).stream()
            .map(
                each ->
                    List.of(
                        each.table().table(),
                        each.column().column(),
                        Long.toString(each.table().updatesCompared()),
                        Long.toString(each.column().changed()),
                        Long.toString(each.column().changedAlone())))
            .toList());
  }

  private static List<Figure> figures(Analysis analysis) {
    Function<ToLongFunction<TableSummary>, Long> sum =
        part -> analysis.tables().stream().mapToLong(part).sum();
    long updates = sum.apply(TableSummary::updates);
    long compared = sum.apply(TableSummary::updatesCompared);
    long nothing = sum.apply(TableSummary::updatesChangingNothing);
    long one = sum.apply(TableSummary::updatesChangingOneColumn);
    String ofCompared = "%s of " + count(compared) + " compared";
    return List.of(
        new Figure(
            "Changes",
            count(analysis.changes()),
            count(sum.apply(TableSummary::snapshots)) + " from snapshots"),
        new Figure("Updates", count(updates), percent(updates, analysis.changes()) + " of changes"),
        new Figure(
            "Change nothing", percent(nothing, compared), ofCompared.formatted(count(nothing))),
        new Figure("Change one column", percent(one, compared), ofCompared.formatted(count(one))));
  }

  private static Optional<Section> suggestions(List<Suggestion> suggestions) {
    StringBuilder yaml = new StringBuilder("tables:\n");
    for (Suggestion suggestion : suggestions) {
      yaml.append(
          "  - source: %s\n    ignore_updates_to: [%s]  # spares %s of %s updates%s\n"
              .formatted(
                  scalar(suggestion.table()),
                  suggestion.ignoreUpdatesTo().stream()
                      .map(AnalysisPage::scalar)
                      .collect(Collectors.joining(", ")),
                  count(suggestion.updatesSpared()),
                  count(suggestion.updatesCompared()),
                  suggestion.needsOldValues() ? ", once the source sends old values" : ""));
    }
    String caption =
        "These columns would lag in the copy. Where a rule already matches the table, add the line"
            + " to that rule: only the first match applies";
    return suggestions.isEmpty()
        ? Optional.empty()
        : Optional.of(new Page.Snippet("Suggested rules", caption, yaml.toString()));
  }

  private static String scalar(String name) {
    return name.matches("(?i)(?!(null|true|false)$)[a-z_][\\w.]*")
        ? name
        : Json.MAPPER.writeValueAsString(name);
  }

  private static Optional<Section> timeline(List<Period> periods) {
    if (periods.size() < 2) {
      return Optional.empty();
    }
    return Optional.of(
        new Page.Timeline(
            "Over time",
            "By the source's clock, in UTC, without snapshots",
            new HtmlTable(
                List.of(text("From"), number("Changes")),
                periods.stream()
                    .map(period -> List.of(period.from(), count(period.changes())))
                    .toList()),
            periods.stream().map(period -> (double) period.changes()).toList(),
            changes -> changes == Math.rint(changes) ? count((long) changes) : ""));
  }

  private static Optional<Section> operations(List<TableSummary> tables) {
    return bars(
        "By table",
        "",
        List.of(
            text("Table"),
            number("Snapshot"),
            number("Insert"),
            number("Update"),
            number("Delete"),
            number("Truncate"),
            number("All")),
        tables,
        table ->
            List.of(
                table.table(),
                count(table.snapshots()),
                count(table.inserts()),
                count(table.updates()),
                count(table.deletes()),
                count(table.truncates()),
                count(table.changes())),
        TableSummary::changes);
  }

  private static Optional<Section> updates(List<TableSummary> tables) {
    return bars(
        "What updates change",
        "Shares are of the updates whose old values are known",
        List.of(
            text("Table"),
            number("Old values hidden"),
            number("Compared"),
            number("Nothing"),
            number("One column"),
            number("Updates")),
        tables.stream().filter(table -> table.updates() > 0).toList(),
        table ->
            List.of(
                table.table(),
                count(table.oldValuesHidden()),
                count(table.updatesCompared()),
                percent(table.updatesChangingNothing(), table.updatesCompared()),
                percent(table.updatesChangingOneColumn(), table.updatesCompared()),
                count(table.updates())),
        TableSummary::updates);
  }

  private static Optional<Section> columns(List<TableSummary> tables) {
    List<TableColumn> all = tableColumns(tables);
    return bars(
        "Columns that change",
        all.size() > MOST_COLUMNS
            ? "The first %d of %s".formatted(MOST_COLUMNS, count(all.size()))
            : "",
        List.of(
            text("Table"),
            text("Column"),
            number("Of its updates"),
            number("Alone"),
            number("Changed")),
        all.stream().limit(MOST_COLUMNS).toList(),
        each ->
            List.of(
                each.table().table(),
                each.column().column(),
                percent(each.column().changed(), each.table().updatesCompared()),
                count(each.column().changedAlone()),
                count(each.column().changed())),
        each -> each.column().changed());
  }

  private static List<TableColumn> tableColumns(List<TableSummary> tables) {
    List<TableColumn> all = new ArrayList<>();
    tables.forEach(
        table -> table.columns().forEach(column -> all.add(new TableColumn(table, column))));
    all.sort(Comparator.comparingLong(each -> -each.column().changed()));
    return all;
  }

  private static Optional<Section> hotKeys(List<HotKey> keys) {
    return bars(
        "Hot keys",
        "",
        List.of(text("Table"), text("Key"), number("Changes")),
        keys,
        key -> List.of(key.table(), key.key(), count(key.changes())),
        HotKey::changes);
  }

  private static Optional<Section> transactions(List<Transaction> transactions) {
    return bars(
        "Largest transactions",
        transactions.stream()
            .map(Transaction::groupedBy)
            .distinct()
            .collect(Collectors.joining(", or by ", "Grouped by ", "")),
        List.of(text("Transaction"), text("Time"), text("Tables"), number("Changes")),
        transactions,
        each ->
            List.of(
                each.id(), each.time(), String.join(", ", each.tables()), count(each.changes())),
        Transaction::changes);
  }

  /** A section with no rows is left out. */
  private static <T> Optional<Section> bars(
      String heading,
      String caption,
      List<HtmlTable.Heading> headings,
      List<T> items,
      Function<T, List<String>> cells,
      ToLongFunction<T> length) {
    HtmlTable table = new HtmlTable(headings, items.stream().map(cells).toList());
    List<Double> lengths = items.stream().map(item -> (double) length.applyAsLong(item)).toList();
    return items.isEmpty()
        ? Optional.empty()
        : Optional.of(new Page.Bars(heading, caption, table, lengths));
  }
}
