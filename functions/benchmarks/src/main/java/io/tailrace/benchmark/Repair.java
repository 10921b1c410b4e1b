package io.tailrace.benchmark;

import io.tailrace.benchmark.Jvms.Owner;
import io.tailrace.benchmark.jvm.Handlers;
import io.tailrace.benchmark.jvm.Jvm;
import io.tailrace.benchmark.jvm.WarmCommand;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** The scheduled repair of a table whose every row has gained a value, beside its first load. */
final class Repair {
  private static final String TABLE = Tables.ORDERS.name();
  private static final int REGIONS = 97;
  private static final FakeTable GROWN =
      Tables.with(
          new GeneratedColumn(
              "region",
              GeneratedColumn.Type.INTEGER,
              GeneratedColumn.Role.FIXED,
              (id, random) -> id % REGIONS));

  private Repair() {}

  static Figures measure(Workspace workspace) throws Exception {
    int rows = workspace.plan().sized(1_000_000);
    run(workspace, rows / 10 + 1, new Figures());
    Figures figures = new Figures();
    for (int round = 0; round < workspace.plan().longRounds(); round++) {
      run(workspace, rows, figures);
    }
    return figures;
  }

  private static void run(Workspace workspace, int rows, Figures figures) throws Exception {
    Workload workload = new Workload(1, rows, 0, Workload.Mix.USUAL);
    try (TestDatabase source = workspace.server().newDatabase();
        TestDatabase copy = workspace.server().newDatabase()) {
      BulkLoader.of(workload, workspace.newFolder()).load(source, TABLE);
      Map<String, String> settings =
          Map.of(
              "TAILRACE_SOURCE_URL", PlainTables.url(source),
              "TAILRACE_DESTINATION_URL", PlainTables.url(copy),
              // The default spares the source, and would be all that is measured.
              "TAILRACE_VERIFY_ROWS_PER_SECOND", "999999999");
      try (Jvm.Guest<List<String>> command =
          workspace
              .jvms()
              .of(Owner.BASELINE, Build.CURRENT)
              .start(new WarmCommand(settings, workspace.newFolder().toString()))) {
        List<String> arguments = List.of("verify", source.name() + "." + TABLE, "--repair");
        figures.add(Figures.BASELINE, rows / Contender.seconds(command.prepare(arguments)));
      }
      Checksum.ofLoad(Tables.ORDERS, workload).check(copy, "", TABLE);

      source.execute(
          "ALTER TABLE %s ADD region integer".formatted(TABLE),
          "UPDATE %s SET region = mod(id, %d)".formatted(TABLE, REGIONS));
      try (Jvm.Guest<List<List<byte[]>>> function =
          workspace
              .jvms()
              .of(Owner.TAILRACE, Build.CURRENT)
              .start(new Handlers.Of("VerifyHandler", settings, 1))) {
        List<byte[]> events = List.of("{}".getBytes(StandardCharsets.UTF_8));
        figures.add(Figures.TAILRACE, rows / Contender.seconds(function.prepare(List.of(events))));
      }
      Checksum.ofLoad(GROWN, workload).check(copy, "", TABLE);
    }
  }
}
