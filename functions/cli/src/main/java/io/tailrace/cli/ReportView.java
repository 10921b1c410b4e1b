package io.tailrace.cli;

import io.tailrace.engine.Report;
import io.tailrace.merge.TableCounts;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What deliveries did, in the shape that {@code --format json} prints. */
public record ReportView(
    List<TableTotals> tables,
    List<String> schemaChanges,
    List<String> setAsideBecause,
    Records records,
    long appliedLater,
    Map<String, List<RepairReason>> needsRepair) {
  private static final int MOST_REASONS_PRINTED = 5;

  /** How the delivered records ended. The other counts add up to the first. */
  public record Records(
      long delivered, long applied, long stale, long leftOut, long housekeeping, long setAside) {
    static Records of(Report report) {
      return new Records(
          report.records(),
          report.records(Outcome.APPLIED),
          report.records(Outcome.STALE),
          report.records(Outcome.LEFT_OUT),
          report.records(Outcome.HOUSEKEEPING),
          report.records(Outcome.SET_ASIDE));
    }

    String sentence() {
      return "%,d record(s): %,d applied, %,d stale, %,d left out, %,d housekeeping, %,d set aside."
          .formatted(delivered, applied, stale, leftOut, housekeeping, setAside);
    }
  }

  /** The counts of one destination table. */
  public record TableTotals(
      String table,
      long snapshots,
      long inserts,
      long updates,
      long deletes,
      long truncates,
      long stale,
      long setAside,
      long missingValues) {

    static TableTotals of(String name, TableCounts counts) {
      return new TableTotals(
          name,
          counts.changes(Operation.SNAPSHOT),
          counts.changes(Operation.INSERT),
          counts.changes(Operation.UPDATE),
          counts.changes(Operation.DELETE),
          counts.changes(Operation.TRUNCATE),
          counts.stale(),
          counts.setAside(),
          counts.missingValues());
    }
  }

  public static ReportView of(Report report) {
    Map<String, List<RepairReason>> marked = new TreeMap<>();
    report.needingRepair().forEach((table, reasons) -> marked.put(table, RepairReason.of(reasons)));
    return new ReportView(
        report.tables().entrySet().stream()
            .map(table -> TableTotals.of(table.getKey(), table.getValue()))
            .toList(),
        report.schemaChanges(),
        report.rejections().stream().map(Rejection::message).toList(),
        Records.of(report),
        report.appliedLater(),
        marked);
  }

  public void print(Terminal terminal, Format format) {
    if (format == Format.JSON) {
      terminal.printJson(this);
    } else {
      printSchemaChanges(terminal);
      printCounts(terminal);
      if (records.delivered > 0) {
        terminal.out().printf("%n%s%n", records.sentence());
      }
      if (appliedLater > 0) {
        terminal.out().printf("%,d set-aside record(s) have since been applied.%n", appliedLater);
      }
    }
    printWarnings(terminal);
  }

  void printSchemaChanges(Terminal terminal) {
    for (String change : schemaChanges) {
      terminal.out().println(TerminalText.lines(change) + (change.startsWith("--") ? "" : ";"));
    }
    if (!schemaChanges.isEmpty()) {
      terminal.out().println();
    }
  }

  private void printCounts(Terminal terminal) {
    if (tables.isEmpty()) {
      terminal.out().println("No changes.");
      return;
    }
    try (TextTable counts =
        terminal.table(
            "Table",
            "Snapshots",
            "Inserts",
            "Updates",
            "Deletes",
            "Truncates",
            "Stale",
            "Set aside")) {
      for (TableTotals each : tables) {
        counts.row(
            each.table,
            each.snapshots,
            each.inserts,
            each.updates,
            each.deletes,
            each.truncates,
            each.stale,
            each.setAside);
      }
    }
  }

  private void printWarnings(Terminal terminal) {
    RepairReason.print(needsRepair, terminal.err());
    long setAside = tables.stream().mapToLong(TableTotals::setAside).sum();
    if (setAside > appliedLater) {
      terminal
          .err()
          .printf("%n%d record(s) set aside; see `tailrace rejected`.%n", setAside - appliedLater);
      setAsideBecause.stream()
          .limit(MOST_REASONS_PRINTED)
          .forEach(reason -> terminal.err().print(TerminalText.lines(reason).indent(2)));
    }
  }
}
