package io.tailrace.cli;

import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "inspect", description = "Say why one row is as it is.")
final class InspectCommand implements Callable<Integer> {
  @Mixin private RowOptions row;
  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    Map<String, String> key = row.key();
    try (CommandDestination destination = options.open()) {
      RowView view = RowView.of(destination.engine().rows().inspect(row.table(), key));
      if (format.value() == Format.JSON) {
        terminal.printJson(view);
      } else {
        print(view, terminal.out());
      }
    }
    return ExitStatus.OK;
  }

  private static void print(RowView view, PrintWriter out) {
    for (RowView.InTable table : view.tables()) {
      out.printf(
          "%s (%s): %s%n",
          TerminalText.line(table.table()),
          table.mode(),
          table.rows() == 0 ? "no row" : table.rows() + " row(s)");
      print("Position", table.position(), out);
      print("Deleted", table.deleted(), out);
      print("Key changed", table.keyChanged(), out);
      print("Erased up to", table.erased(), out);
      print("Table truncated", table.truncated(), out);
      if (!table.missingValues().isEmpty()) {
        out.printf(
            "  NULL because never sent: %s%n",
            TerminalText.line(String.join(", ", table.missingValues())));
      }
    }
    out.printf("%d set-aside record(s).%n", view.rejected().size());
    for (RejectedCommand.Entry entry : view.rejected()) {
      out.printf("  %s %s %s%n", entry.id(), entry.reason(), TerminalText.line(entry.message()));
    }
    view.printUnread(out);
  }

  private static void print(String label, RowView.@Nullable At change, PrintWriter out) {
    if (change != null) {
      out.printf("  %s: %s%n", label, change.text());
    }
  }
}
