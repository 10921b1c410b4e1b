package io.tailrace.migrations;

import io.tailrace.cli.ExitStatus;
import io.tailrace.migrations.MigrationScenario.Evidence;
import io.tailrace.migrations.MigrationScenario.Standing;
import io.tailrace.system.CopyCommands;
import io.tailrace.system.CopyJudge;
import io.tailrace.system.PrivateServer;
import io.tailrace.system.SourceConnector;
import io.tailrace.system.SqlClient;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes one source's scenarios through every stage together, and notes what is wrong in each. */
final class MigrationRun implements AutoCloseable {
  static final String COPY = "warehouse";

  /** The moments at which the copy is judged. */
  enum Stage {
    EVENTS,
    REPAIRED,
    REDELIVERED
  }

  /** How one scenario went. Only a stage with faults has an entry. */
  record Verdict(String name, Standing standing, Map<Stage, List<String>> faults) {}

  private final List<MigrationScenario> migrations;
  private final String sourceUrl;
  private final MigratingSource source;
  private final SqlClient copy;
  private final CopyJudge judge;
  private final CopyCommands tailrace;
  private final Map<MigrationScenario, Verdict> verdicts = new LinkedHashMap<>();
  private final List<Path> delivered = new ArrayList<>();
  private final List<String> failedDeliveries = new ArrayList<>();
  private int step;

  MigrationRun(
      List<MigrationScenario> migrations, PrivateServer from, PrivateServer to, Path folder)
      throws Exception {
    this.migrations = migrations;
    sourceUrl = from.url(SourceConnector.DATABASE);
    source = new MigratingSource(from, folder);
    to.create(COPY);
    copy = new SqlClient(to, COPY);
    judge = new CopyJudge(source.session, copy);
    tailrace = new CopyCommands(to.url(COPY), folder);
  }

  void run() throws Exception {
    migrate();
    judgeEvents();
    repair();
    redeliver();
  }

  List<Verdict> verdicts() {
    return List.copyOf(verdicts.values());
  }

  List<String> failedDeliveries() {
    return failedDeliveries;
  }

  private void migrate() throws Exception {
    int steps = migrations.stream().mapToInt(each -> each.steps().size()).max().orElseThrow();
    for (step = 0; step < steps; step++) {
      for (MigrationScenario migration : migrations) {
        try {
          for (String sql : migration.statementsOf(step)) {
            source.execute(sql);
          }
        } catch (SQLException e) {
          throw new IllegalArgumentException("The source refuses " + migration.name(), e);
        }
      }
      if (step == 0) {
        source.takeSnapshot();
      }
      deliverNewEvents();
    }
  }

  private void judgeEvents() throws IOException, SQLException {
    Set<String> flagged = tailrace.flaggedTables();
    for (MigrationScenario migration : migrations) {
      Standing standing = standing(migration, flagged);
      verdicts.put(migration, new Verdict(migration.name(), standing, new EnumMap<>(Stage.class)));
      List<String> faults = new ArrayList<>();
      if (!migration.evidence().allows(standing)) {
        faults.add(standing + " for " + migration.evidence());
        faults.addAll(rowFaults(migration));
      }
      for (String table : migration.tables()) {
        if (migration.evidence() == Evidence.PLAIN && flagged.contains(table)) {
          faults.add(table + " is flagged for nothing");
        }
      }
      for (String table : migration.formerly()) {
        if (table.startsWith("_") && !copy.columns(table).isEmpty()) {
          faults.add("the shadow table " + table + " is still there");
        }
      }
      note(migration, Stage.EVENTS, faults);
    }
  }

  private Standing standing(MigrationScenario migration, Set<String> flagged) throws SQLException {
    Standing standing = Standing.EQUAL;
    for (String table : migration.tables()) {
      if (!judge.rowFaults(table).isEmpty()) {
        if (!flagged.contains(table) && Collections.disjoint(flagged, migration.formerly())) {
          return Standing.SILENTLY_WRONG;
        }
        standing = Standing.FLAGGED;
      }
    }
    return standing;
  }

  private void repair() throws IOException, SQLException {
    tailrace.run(
        List.of("verify", "--repair", "--source", sourceUrl, "--source-name", source.name()));
    Set<String> flagged = tailrace.flaggedTables();
    for (MigrationScenario migration : migrations) {
      List<String> faults = rowFaults(migration);
      for (String table : migration.tables()) {
        faults.addAll(judge.shapeFaults(table));
      }
      Stream.concat(migration.tables().stream(), migration.formerly().stream())
          .filter(flagged::contains)
          .forEach(table -> faults.add(table + " is still flagged"));
      note(migration, Stage.REPAIRED, faults);
    }
  }

  private void redeliver() throws Exception {
    apply(delivered);
    // Judged before the new writes too, which could hide a fault.
    for (MigrationScenario migration : migrations) {
      note(migration, Stage.REDELIVERED, rowFaults(migration));
      for (String table : migration.tables()) {
        LaterWrites.make(source.session, table);
      }
    }
    deliverNewEvents();
    for (MigrationScenario migration : migrations) {
      note(
          migration,
          Stage.REDELIVERED,
          rowFaults(migration).stream().map(fault -> "after new writes, " + fault).toList());
    }
  }

  private List<String> rowFaults(MigrationScenario migration) throws SQLException {
    List<String> faults = new ArrayList<>();
    for (String table : migration.tables()) {
      faults.addAll(judge.rowFaults(table));
    }
    return faults;
  }

  private void note(MigrationScenario migration, Stage stage, List<String> faults) {
    if (!faults.isEmpty()) {
      verdicts.get(migration).faults().putIfAbsent(stage, faults);
    }
  }

  private void deliverNewEvents() throws Exception {
    List<Path> files = source.newEvents(DdlDelivery.inStep(step));
    apply(files);
    delivered.addAll(files);
  }

  /**
   * After a failure each file goes alone, so that one topic does not decide the other scenarios.
   */
  private void apply(List<Path> files) throws IOException {
    CopyCommands.Printed printed =
        tailrace.run(
            Stream.concat(Stream.of("apply"), files.stream().map(Path::toString)).toList());
    if (printed.status() != ExitStatus.OK && printed.status() != ExitStatus.SET_ASIDE) {
      String what = files.size() == 1 ? files.get(0).getFileName().toString() : "several files";
      failedDeliveries.add(what + ": " + printed.err().strip());
      if (files.size() > 1) {
        for (Path file : files) {
          apply(List.of(file));
        }
      }
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    try (copy) {
      source.close();
    }
  }
}
