package io.tailrace.cli;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.IndexStatus;
import io.tailrace.engine.IndexStatus.State;
import io.tailrace.sql.JdbcIndexBuilder;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "index", description = "Build the indexes of the rules now, and show their state.")
final class IndexCommand implements Callable<Integer> {
  /** One index, in the shape that {@code --format json} prints. */
  record IndexView(String table, List<String> columns, String state, String reason) {
    static IndexView of(IndexStatus index) {
      String state = index.state().name().toLowerCase(Locale.ROOT);
      return new IndexView(index.table(), index.columns(), state, index.reason());
    }
  }

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    List<IndexStatus> indexes;
    try (CommandDestination destination = options.open()) {
      indexes = new JdbcIndexBuilder(destination.connector()).build(destination.rules());
    } catch (DestinationException e) {
      throw new CommandFailed("The destination failed: " + e.getMessage() + ".");
    }
    List<IndexView> views = indexes.stream().map(IndexView::of).toList();
    if (format.value() == Format.JSON) {
      terminal.printJson(views);
    } else if (views.isEmpty()) {
      terminal.out().println("The rules give no `indexes` to a table that is here.");
    } else {
      try (TextTable out = terminal.table("Table", "Columns", "State", "Reason")) {
        views.forEach(v -> out.row(v.table, String.join(", ", v.columns), v.state, v.reason));
      }
    }
    return indexes.stream().allMatch(index -> index.state() == State.READY)
        ? ExitStatus.OK
        : ExitStatus.FAILED;
  }
}
