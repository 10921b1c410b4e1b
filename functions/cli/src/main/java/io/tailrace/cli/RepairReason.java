package io.tailrace.cli;

import io.tailrace.storage.Health;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Why a table needs repair, in the shape that {@code --format json} prints. */
public record RepairReason(String reason, Instant since, String detail) {
  static List<RepairReason> of(List<Health.Reason> reasons) {
    return reasons.stream()
        .map(each -> new RepairReason(each.kind().label(), each.since(), each.detail()))
        .toList();
  }

  /** Prints the reasons of each table, and what to do. */
  static void print(Map<String, List<RepairReason>> tables, PrintWriter out) {
    if (tables.isEmpty()) {
      return;
    }
    out.printf(
        "%n%d table(s) may differ from the source. `tailrace verify --repair` mends them.%n",
        tables.size());
    tables.forEach(
        (table, reasons) ->
            reasons.forEach(
                each ->
                    out.println(
                        TerminalText.line(
                            "  %s needs repair since %s: %s"
                                .formatted(table, each.since, each.detail)))));
  }
}
