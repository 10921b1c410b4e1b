package io.tailrace.cli;

import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "erase",
    description = "Remove one row's values from everything that Tailrace keeps.")
final class EraseCommand implements Callable<Integer> {
  @Mixin private RowOptions row;
  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    Map<String, String> key = row.key();
    try (CommandDestination destination = options.open()) {
      RowView view = RowView.of(destination.engine().rows().erase(row.table(), key));
      if (format.value() == Format.JSON) {
        terminal.printJson(view);
      } else {
        print(view, terminal.out());
      }
      return view.unreadRecords() == 0 ? ExitStatus.OK : ExitStatus.SET_ASIDE;
    }
  }

  private static void print(RowView view, PrintWriter out) {
    view.tables()
        .forEach(
            table ->
                out.printf(
                    "Erased %d row(s) from %s.%n", table.rows(), TerminalText.line(table.table())));
    out.printf(
        "Erased %d set-aside record(s), and %d other copies in the vault.%n",
        view.rejected().size(), view.vaultCopies());
    view.printUnread(out);
  }
}
