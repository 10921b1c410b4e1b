package io.tailrace.cli;

import io.tailrace.reports.watch.DmsWatch;
import io.tailrace.reports.watch.Risk;
import io.tailrace.reports.watch.TableHealth;
import io.tailrace.reports.watch.TaskHealth;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import software.amazon.awssdk.core.exception.SdkException;

@Command(
    name = "status",
    description = {
      "Show the health of DMS tasks and their tables, and the settings that lose data.",
      "Exits with 1 when a task has failed or has a table in error."
    })
final class DmsStatusCommand implements Callable<Integer> {
  /** The JSON output. */
  record Status(boolean healthy, List<TaskHealth> tasks) {}

  @Parameters(
      paramLabel = "TASK",
      description = "Names or ARNs. Default: TAILRACE_DMS_TASKS, else all in the Region.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--tables", description = "List every table, not only those in error.")
  private boolean everyTable;

  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    List<TaskHealth> tasks = check();
    var status = new Status(tasks.stream().noneMatch(TaskHealth::needsRepair), tasks);
    if (format.value() == Format.JSON) {
      terminal.printJson(status);
    } else if (tasks.isEmpty()) {
      terminal.out().println("This Region has no DMS tasks. AWS_REGION chooses another.");
    } else {
      printTasks(tasks);
      tasks.forEach(this::printDetails);
    }
    return status.healthy() ? ExitStatus.OK : ExitStatus.FAILED;
  }

  private List<TaskHealth> check() {
    try (var dms = terminal.aws().dms();
        var cloudWatch = terminal.aws().cloudWatch()) {
      return new DmsWatch(dms, cloudWatch)
          .check(names.isEmpty() ? DmsWatch.tasksNamedIn(terminal.settings()) : names);
    } catch (SdkException e) {
      throw new CommandFailed(
          ("Cannot read DMS: %s. Check AWS_REGION, your credentials, and the permissions"
                  + " in docs/dms-watch.md.")
              .formatted(e.getMessage()));
    }
  }

  private void printTasks(List<TaskHealth> tasks) {
    try (TextTable table =
        terminal.table(
            "Task", "Kind", "Health", "Status", "Lag (s)", "Tables", "In error", "Risks")) {
      for (TaskHealth task : tasks) {
        table.row(
            task.name(),
            words(task.kind()),
            words(task.verdict()),
            task.status() + " " + task.stopReason(),
            task.lagSeconds() == null ? "-" : task.lagSeconds(),
            task.tables().size(),
            task.tablesInError(),
            task.risks().size());
      }
    }
  }

  private void printDetails(TaskHealth task) {
    if (task.needsRepair() && !task.lastFailure().isEmpty()) {
      heading("Last failure of " + task.name());
      terminal.out().println(TerminalText.lines(task.lastFailure()));
    }
    List<TableHealth> tables =
        task.tables().stream().filter(table -> everyTable || table.inError()).toList();
    if (!tables.isEmpty()) {
      heading((everyTable ? "Tables of " : "Tables in error in ") + task.name());
      printTables(tables);
    }
    if (!task.risks().isEmpty()) {
      heading("Settings of " + task.name() + " that can lose data");
      for (Risk risk : task.risks()) {
        terminal.out().println(TerminalText.line("  " + risk.setting() + ": " + risk.loss()));
        terminal.out().println("    Fix: " + risk.fix());
      }
    }
  }

  private void printTables(List<TableHealth> tables) {
    try (TextTable text =
        terminal.table("Table", "State", "Loaded", "Inserts", "Updates", "Deletes", "Bad rows")) {
      for (TableHealth table : tables) {
        text.row(
            table.name(),
            table.state(),
            table.loaded(),
            table.inserts(),
            table.updates(),
            table.deletes(),
            table.badRows());
      }
    }
  }

  private void heading(String text) {
    terminal.out().printf("%n%s:%n", TerminalText.line(text));
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
