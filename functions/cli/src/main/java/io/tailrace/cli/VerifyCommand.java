package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.source.Source;
import io.tailrace.source.verify.Difference;
import io.tailrace.source.verify.TableResult;
import io.tailrace.source.verify.Verifier;
import io.tailrace.source.verify.Verifier.Action;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = {
      "Compare the copy with its source, and repair it if asked to.",
      "Exits with 1 if a difference remains."
    })
final class VerifyCommand implements Callable<Integer> {
  /** The shape that {@code --format json} prints. */
  record Verdict(boolean passed, List<TableResult> tables) {}

  @Parameters(
      paramLabel = "TABLE",
      description = "Source tables, such as orders or 'shop.*'. Default: all that the rules take.")
  private List<String> tables = new ArrayList<>();

  @Mixin private SourceOptions source;
  @Mixin private DestinationOptions destination;

  @Option(
      names = "--repair",
      description =
          "Give the copy the source's rows, types and key, and clear its mark. Also a first load.")
  private boolean repair;

  @Option(names = "--trust-replica", description = "Repair although the source is read-only.")
  private boolean trustReplica;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long a change may be in flight. Default: ${DEFAULT-VALUE}.")
  private double waitSeconds = 10;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many differences to list for each table. Default: ${DEFAULT-VALUE}.")
  private int limit = 100;

  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws InterruptedException {
    if (!(waitSeconds >= 0) || limit < 0) {
      throw new InvalidSetting("--wait and --limit take a number from 0 up.");
    }
    List<TableResult> results = verify();
    boolean passed = results.stream().allMatch(TableResult::passed);
    if (format.value() == Format.JSON) {
      terminal.printJson(new Verdict(passed, results));
    } else {
      printCounts(results);
      printDifferences(results);
      printVerdict(results);
    }
    return passed ? ExitStatus.OK : ExitStatus.FAILED;
  }

  private List<TableResult> verify() throws InterruptedException {
    Action action =
        !repair ? Action.REPORT : trustReplica ? Action.REPAIR_FROM_REPLICA : Action.REPAIR;
    Verifier.Request request =
        new Verifier.Request(tables, action, Duration.ofMillis((long) (waitSeconds * 1000)), limit);
    Source from = source.source();
    List<TableResult> results;
    try (CommandDestination to = destination.open();
        ProgressBar bar = terminal.progress("Tables", -1).build()) {
      results =
          new Verifier(from, to.engine(), to.connector(), request)
              .run(table -> bar.step().setExtraMessage(TerminalText.line(table)));
    }
    if (results.isEmpty()) {
      throw new InvalidSetting(
          "There is nothing to compare: the rules exclude these tables, or keep only change logs.");
    }
    return results;
  }

  private void printCounts(List<TableResult> results) {
    try (TextTable out =
        terminal.table("Table", "Source rows", "Copy rows", "Missing", "Extra", "Different")) {
      results.forEach(
          r ->
              out.row(
                  r.table(),
                  r.sourceRows(),
                  r.destinationRows(),
                  r.missing(),
                  r.extra(),
                  r.different()));
    }
  }

  private void printDifferences(List<TableResult> results) {
    if (results.stream().allMatch(result -> result.differences().isEmpty())) {
      return;
    }
    terminal.out().println();
    try (TextTable out = terminal.table("Table", "Row is", "Key", "Columns")) {
      for (TableResult result : results) {
        for (Difference row : result.differences()) {
          out.row(result.table(), row.kind(), keyOf(row), String.join(", ", row.columns()));
        }
      }
    }
  }

  private static String keyOf(Difference row) {
    return row.key().isEmpty()
        ? "(none; %d alike)".formatted(row.rows())
        : row.key().entrySet().stream().map(String::valueOf).collect(Collectors.joining(", "));
  }

  private void printVerdict(List<TableResult> results) {
    terminal.out().println();
    for (TableResult result : results) {
      result
          .reshaped()
          .forEach(
              difference ->
                  say(result.table() + ": Repaired its shape. Before: " + difference + "."));
      if (result.settled() > 0) {
        say(
            "%s: Removed %,d set-aside record(s) that the repair made needless."
                .formatted(result.table(), result.settled()));
      }
      if (result.otherRows() > 0) {
        say(
            "%s: %,d row(s) came from other sources and were not compared."
                .formatted(result.table(), result.otherRows()));
      }
      result.problems().forEach(problem -> say(result.table() + ": " + problem));
      if (result.changing() > 0) {
        say(
            "%s: %,d row(s) kept changing and were not judged."
                .formatted(result.table(), result.changing()));
      }
    }
    long found = results.stream().mapToLong(TableResult::found).sum();
    long repaired = results.stream().mapToLong(TableResult::repaired).sum();
    if (found > 0) {
      say(
          repair
              ? "Repaired %,d of %,d row(s).".formatted(repaired, found)
              : "%,d row(s) differ. Add --repair to fix them.".formatted(found));
    } else if (results.stream().allMatch(TableResult::passed)) {
      boolean whole = results.stream().allMatch(result -> result.otherRows() == 0);
      say(
          whole
              ? "The copy equals the source."
              : "No difference was found in the rows of this source.");
    }
  }

  private void say(String line) {
    terminal.out().println(TerminalText.line(line));
  }
}
