package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Engine;
import io.tailrace.engine.TableStatus;
import io.tailrace.engine.TableStatus.SchemaChange;
import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Show each table's health, position, lag, schema changes and set-aside records.")
final class StatusCommand implements Callable<Integer> {
  private static final int SCHEMA_CHANGES_PRINTED = 3;

  /** One table, in the shape that {@code --format json} prints. */
  record TableView(
      String table,
      List<String> sources,
      String health,
      List<RepairReason> reasons,
      @Nullable Instant verifiedAt,
      String position,
      @Nullable Instant sourceTime,
      @Nullable Instant appliedAt,
      @Nullable Long lagSeconds,
      long rejected,
      List<SchemaChange> schemaChanges) {

    static TableView of(TableStatus status, Engine engine) {
      Instant source = status.sourceTime();
      Instant applied = status.appliedAt();
      return new TableView(
          status.table(),
          status.sources(),
          status.reasons().isEmpty() ? "ok" : "needs_repair",
          RepairReason.of(status.reasons()),
          engine.provedAt(status.table()).orElse(null),
          status.position(),
          source,
          applied,
          source == null || applied == null
              ? null
              : Math.max(0, Duration.between(source, applied).toSeconds()),
          status.rejected(),
          status.schemaChanges());
    }
  }

  @Option(
      names = "--clear",
      paramLabel = "TABLE",
      description =
          "Clear this table's needs_repair mark, when you know that it equals its source.")
  private List<String> cleared = new ArrayList<>();

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    try (CommandDestination destination = options.open()) {
      for (String table : cleared) {
        if (!destination.engine().clearHealth(table)) {
          throw new InvalidSetting(
              "Tailrace has no table named %s here. `tailrace status` lists them."
                  .formatted(table));
        }
      }
      printUnmatchedRules(destination.engine());
      List<TableView> tables =
          destination.engine().status().stream()
              .map(status -> TableView.of(status, destination.engine()))
              .toList();
      if (format.value() == Format.JSON) {
        terminal.printJson(tables);
      } else if (tables.isEmpty()) {
        terminal.out().println("Tailrace has written no table here yet.");
      } else {
        printPositions(tables);
        printSchemaChanges(tables);
        Map<String, List<RepairReason>> marked = new TreeMap<>();
        tables.stream()
            .filter(table -> !table.reasons.isEmpty())
            .forEach(table -> marked.put(table.table, table.reasons));
        RepairReason.print(marked, terminal.out());
      }
    }
    return ExitStatus.OK;
  }

  /** They go to standard error, since the JSON is a list of tables. */
  private void printUnmatchedRules(Engine engine) {
    if (engine.rules().tables().isEmpty()) {
      return;
    }
    Map<SourceTable, List<String>> sources = new HashMap<>();
    for (KnownSource source : engine.sources()) {
      sources.put(source.table(), source.schema().names());
    }
    if (!sources.isEmpty()) {
      engine.rules().unmatched(sources).forEach(terminal.err()::println);
    }
  }

  private void printPositions(List<TableView> tables) {
    try (TextTable out =
        terminal.table(
            "Table",
            "Source",
            "Health",
            "Position",
            "Applied at",
            "Lag",
            "Schema changes",
            "Set aside",
            "Proved equal")) {
      for (TableView table : tables) {
        out.row(
            table.table,
            String.join(", ", table.sources),
            table.health,
            table.position,
            table.appliedAt == null ? "" : table.appliedAt.truncatedTo(ChronoUnit.SECONDS),
            table.lagSeconds == null ? "" : lag(Duration.ofSeconds(table.lagSeconds)),
            table.schemaChanges.size(),
            table.rejected,
            table.verifiedAt == null ? "never" : table.verifiedAt);
      }
    }
  }

  private void printSchemaChanges(List<TableView> tables) {
    terminal.out().println();
    try (TextTable out = terminal.table("Time", "Latest schema changes")) {
      for (TableView table : tables) {
        table.schemaChanges.stream()
            .skip(Math.max(0, table.schemaChanges.size() - SCHEMA_CHANGES_PRINTED))
            .forEach(
                change ->
                    out.row(
                        change.time().truncatedTo(ChronoUnit.SECONDS),
                        change.statement().replaceAll("\\s*\\R\\s*", " ")));
      }
    }
  }

  private static String lag(Duration lag) {
    if (lag.toDays() > 0) {
      return "%dd %dh".formatted(lag.toDays(), lag.toHoursPart());
    }
    return lag.toHours() > 0
        ? "%dh %dm".formatted(lag.toHours(), lag.toMinutesPart())
        : lag.toSeconds() + "s";
  }
}
