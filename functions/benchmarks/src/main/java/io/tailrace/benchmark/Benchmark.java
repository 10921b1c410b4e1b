package io.tailrace.benchmark;

import io.tailrace.benchmark.report.PerformancePage;
import io.tailrace.benchmark.report.Result;
import io.tailrace.benchmark.report.Results;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs scenarios, prints their tables, and on request puts them into the performance page. */
@Command(
    name = "functions/benchmarks/run",
    description = "Measures Tailrace, and checks every result.",
    showDefaultValues = true,
    sortOptions = false)
public final class Benchmark implements Callable<Integer> {
  @Parameters(
      paramLabel = "SCENARIO",
      completionCandidates = Names.class,
      description = "All, unless some are named: ${COMPLETION-CANDIDATES}.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--skip", split = ",", paramLabel = "SCENARIO", description = "Leaves these out.")
  private List<String> skipped = new ArrayList<>();

  @Option(names = "--database", paramLabel = "NAME", description = "mysql or postgres.")
  private List<Server> servers = List.of(Server.MYSQL, Server.POSTGRES);

  @Mixin private Plan plan;

  @Option(names = "--write", description = "Puts the figures into docs/performance.md.")
  private boolean write;

  @Option(names = "--no-build", description = "Uses the last build.")
  boolean readByTheScriptToSkipTheBuild;

  @Option(
      names = "--given-servers",
      description = "Uses TAILRACE_TEST_MYSQL_URL and TAILRACE_TEST_POSTGRES_URL.")
  boolean readByTheScriptToStartNoServers;

  @Option(names = "--help", usageHelp = true, description = "Shows this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    List<String> known = Scenarios.ALL.stream().map(Scenario::name).toList();
    if (!known.containsAll(names) || !known.containsAll(skipped) || plan.rounds() < 1) {
      System.err.println("Name only scenarios that --help lists, and give at least one round.");
      return CommandLine.ExitCode.USAGE;
    }
    for (Build build : plan.builds()) {
      if (!build.jars().stream().allMatch(Files::exists)) {
        System.err.println("Run `mvn package -DskipTests` in " + build.checkout() + " first.");
        return CommandLine.ExitCode.USAGE;
      }
    }
    PerformancePage page = new PerformancePage(Repository.file("docs"));
    List<Result> measured = new ArrayList<>();
    for (Server server : servers) {
      try (Jvms jvms = new Jvms()) {
        for (Scenario scenario : chosenFor(server)) {
          Figures figures = measure(scenario, server, jvms);
          measured.add(Result.of(scenario, server, plan.describe(), figures));
          if (write) {
            page.update(measured);
          }
        }
      }
    }
    Results results = new Results(measured);
    System.out.println(results.tables());
    return results.all().size() == measured.size()
        ? CommandLine.ExitCode.OK
        : CommandLine.ExitCode.SOFTWARE;
  }

  private List<Scenario> chosenFor(Server server) {
    return Scenarios.ALL.stream()
        .filter(s -> (names.isEmpty() || names.contains(s.name())) && !skipped.contains(s.name()))
        .filter(s -> s.targets().containsKey(server))
        .toList();
  }

  /** A scenario that fails has no figures, and does not stop the others. */
  private Figures measure(Scenario scenario, Server server, Jvms jvms) {
    long start = System.nanoTime();
    System.err.printf("%-18s %-8s ", scenario.name(), server);
    try (Workspace workspace = new Workspace(server, plan, jvms)) {
      Figures figures = scenario.measurement().take(workspace);
      System.err.printf("checked, %.0f s%n", (System.nanoTime() - start) / 1e9);
      return figures;
    } catch (Exception e) {
      System.err.println("FAILED");
      e.printStackTrace(System.err);
      jvms.dropDead();
      return new Figures();
    }
  }

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Scenarios.ALL.stream().map(Scenario::name).iterator();
    }
  }
}
