package io.tailrace.migrations;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.tailrace.migrations.MigrationRun.Stage;
import io.tailrace.migrations.MigrationRun.Verdict;
import io.tailrace.system.PrivateServer;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs schema migrations at MySQL and PostgreSQL, streams them through Debezium into the other
 * database, and judges the copy. The README beside the scenarios has the stages and the options.
 */
class MigrationsIT {
  private static final Path MODULE = Repository.file("functions/system-tests");
  private static final Path SCENARIOS =
      MODULE.resolve(
          System.getProperty("tailrace.migrations.folder", "src/test/resources/migrations"));
  private static final Path OUTPUT = MODULE.resolve("target/migrations");
  private static final Pattern CHOSEN =
      Pattern.compile(System.getProperty("tailrace.migrations", ""));

  @AutoClose("shutdown")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @TestFactory
  List<DynamicTest> theCopyFollowsEachMigration() throws Exception {
    List<Verdict> verdicts = new ArrayList<>();
    List<String> failedDeliveries = new ArrayList<>();
    for (MigrationRun run : runBothDirections()) {
      verdicts.addAll(run.verdicts());
      failedDeliveries.addAll(run.failedDeliveries());
    }
    assertThat(verdicts).as("scenarios in %s that match '%s'", SCENARIOS, CHOSEN).isNotEmpty();
    printTotals(verdicts);

    List<DynamicTest> tests = new ArrayList<>();
    for (Verdict verdict : verdicts) {
      tests.add(
          dynamicTest(
              verdict.name(),
              () ->
                  assertThat(verdict.faults())
                      .withFailMessage("%s: %s", verdict.name(), verdict.faults())
                      .isEmpty()));
    }
    tests.add(dynamicTest("no delivery fails", () -> assertThat(failedDeliveries).isEmpty()));
    return tests;
  }

  private List<MigrationRun> runBothDirections() throws Exception {
    FileUtils.deleteDirectory(OUTPUT.toFile());
    // Neither is crashed here, so they need not wait for the disk.
    try (PrivateServer postgres = new PrivateServer(Server.POSTGRES, "--fsync=off");
        PrivateServer mysql =
            new PrivateServer(
                Server.MYSQL,
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-doublewrite=OFF",
                "--sync-binlog=0",
                "--binlog-ignore-db=" + MigrationRun.COPY)) {
      List<Callable<MigrationRun>> directions = new ArrayList<>();
      for (PrivateServer source : List.of(mysql, postgres)) {
        List<MigrationScenario> migrations = chosenFor(source);
        if (!migrations.isEmpty()) {
          directions.add(() -> run(migrations, source, source == mysql ? postgres : mysql));
        }
      }
      List<MigrationRun> runs = new ArrayList<>();
      for (Future<MigrationRun> direction : threads.invokeAll(directions)) {
        runs.add(direction.get());
      }
      return runs;
    }
  }

  private static MigrationRun run(
      List<MigrationScenario> migrations, PrivateServer from, PrivateServer to) throws Exception {
    Path folder = Files.createDirectories(OUTPUT.resolve(from.name()));
    try (MigrationRun run = new MigrationRun(migrations, from, to, folder)) {
      run.run();
      return run;
    }
  }

  private static List<MigrationScenario> chosenFor(PrivateServer source) throws IOException {
    List<MigrationScenario> migrations = new ArrayList<>();
    try (Stream<Path> files = Files.walk(SCENARIOS)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".sql")).sorted().toList()) {
        if (file.getParent().endsWith(source.name())
            && CHOSEN.matcher(MigrationScenario.nameOf(file)).find()) {
          migrations.add(MigrationScenario.read(file));
        }
      }
    }
    return migrations;
  }

  private static void printTotals(List<Verdict> verdicts) {
    System.out.println(
        "After the events alone: "
            + verdicts.stream().collect(groupingBy(Verdict::standing, TreeMap::new, counting())));
    for (Stage stage : Stage.values()) {
      long held = verdicts.stream().filter(each -> !each.faults().containsKey(stage)).count();
      System.out.printf("%s: %d of %d hold%n", stage, held, verdicts.size());
    }
  }
}
