package io.tailrace.benchmark;

import io.tailrace.benchmark.jvm.Jvm;
import io.tailrace.benchmark.jvm.WarmCommand;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.Generator;
import io.tailrace.cli.generate.Generator.Format;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A DMS full load through {@code tailrace apply}, beside the database's own bulk loader. */
public final class FileLoads {
  public static final String BY_INSERTS = "CSV, `local_infile` off";

  private static final FakeTable TABLE = Tables.ORDERS;

  private final Workspace workspace;
  private final Workload workload;
  private final Checksum model;

  private FileLoads(Workspace workspace) {
    this.workspace = workspace;
    workload = new Workload(1, workspace.plan().sized(300_000), 0, Workload.Mix.USUAL);
    model = Checksum.ofLoad(TABLE, workload);
  }

  static Figures measure(Workspace workspace) throws Exception {
    FileLoads loads = new FileLoads(workspace);
    List<Contender> contenders = new ArrayList<>();
    for (Build build : workspace.plan().builds()) {
      contenders.add(loads.tailrace(build, "CSV", Format.DMS_CSV));
      contenders.add(loads.tailrace(build, "Parquet", Format.DMS_PARQUET));
      if (workspace.server() == Server.MYSQL) {
        contenders.add(
            withoutLocalInfile(
                loads.tailrace(build, BY_INSERTS, Format.DMS_CSV), workspace.newDatabase()));
      }
    }
    if (workspace.plan().hasRivals()) {
      contenders.add(loads.bulkLoader());
    }
    return Contender.alternate(contenders, 1, workspace.plan().rounds());
  }

  /** As on a stock server, which has no bulk loader for its clients. */
  private static Contender withoutLocalInfile(Contender contender, TestDatabase server) {
    return new Contender(
        contender.name(),
        round -> {
          server.execute("SET GLOBAL local_infile = OFF");
          try {
            return contender.lap().run(round);
          } finally {
            server.execute("SET GLOBAL local_infile = ON");
          }
        });
  }

  private Contender tailrace(Build build, String name, Format format) throws Exception {
    Path folder = generate(format);
    Path schema = folder.resolve(Generator.DATA_FOLDER).resolve(TABLE.schema());
    Files.move(schema.resolve(TABLE.name()), schema.resolve(tableOf(-1)));
    Path rules = folder.resolve(Generator.RULES_FILE);
    Files.writeString(rules, Files.readString(rules).replace(TABLE.name(), "*"));
    TestDatabase database = workspace.newDatabase();
    Map<String, String> settings =
        Map.of(
            "TAILRACE_DESTINATION_URL", PlainTables.url(database),
            "TAILRACE_RULES", rules.toString());
    Jvm.Guest<List<String>> command =
        workspace.hold(
            workspace
                .jvms()
                .of(Jvms.Owner.TAILRACE, build)
                .start(new WarmCommand(settings, folder.resolve("state").toString())));
    return new Contender(
        build.figure(name),
        round -> {
          Files.move(schema.resolve(tableOf(round - 1)), schema.resolve(tableOf(round)));
          return load(database, round, command.prepare(List.of("apply", schema.toString())));
        });
  }

  private Contender bulkLoader() throws Exception {
    BulkLoader loader = BulkLoader.of(workload, workspace.newFolder());
    TestDatabase database = workspace.newDatabase();
    return new Contender(
        Figures.BASELINE,
        round -> load(database, round, () -> loader.load(database, tableOf(round))));
  }

  private double load(TestDatabase database, int round, Contender.Work work) throws Exception {
    double seconds = Contender.seconds(work);
    model.check(database, "", tableOf(round));
    database.execute("DROP TABLE " + tableOf(round));
    return workload.rows() / seconds;
  }

  private Path generate(Format format) throws Exception {
    Path folder = workspace.newFolder();
    new Generator(TABLE, workload, DebeziumSource.MYSQL, Runtime.getRuntime().availableProcessors())
        .write(format, folder, done -> {});
    return folder;
  }

  /** Each round loads a new table, since Tailrace would know a file that it has seen. */
  private static String tableOf(int round) {
    return TABLE.name() + (round + 1);
  }
}
