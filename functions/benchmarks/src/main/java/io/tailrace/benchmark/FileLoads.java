package io.tailrace.benchmark;

import io.tailrace.cli.ExitStatus;
import io.tailrace.cli.Tailrace;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.Generator;
import io.tailrace.cli.generate.Generator.Format;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/** A DMS full load through {@code tailrace apply}, beside the database's own bulk loader. */
public final class FileLoads {
  public static final String BY_INSERTS = "CSV, `local_infile` off";

  private static final FakeTable TABLE = Tables.ORDERS;

  private final Workspace workspace;
  private final Workload workload;
  private final Checksum model = new Checksum(TABLE);

  private FileLoads(Workspace workspace) {
    this.workspace = workspace;
    workload = new Workload(1, workspace.plan().sized(500_000), 0, Workload.Mix.USUAL);
    workload.loadBetween(0, workload.rows()).forEach(model::apply);
  }

  static Figures measure(Workspace workspace) throws Exception {
    FileLoads loads = new FileLoads(workspace);
    List<Contender> contenders = new ArrayList<>();
    contenders.add(loads.tailrace("CSV", Format.DMS_CSV));
    contenders.add(loads.tailrace("Parquet", Format.DMS_PARQUET));
    if (workspace.server() == Server.MYSQL) {
      contenders.add(
          withoutLocalInfile(loads.tailrace(BY_INSERTS, Format.DMS_CSV), workspace.newDatabase()));
    }
    contenders.addAll(workspace.plan().rival(loads.bulkLoader()));
    return Contender.alternate(contenders, workspace.plan().rounds());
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

  private Contender tailrace(String name, Format format) throws Exception {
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
    return new Contender(
        name,
        round -> {
          Files.move(schema.resolve(tableOf(round - 1)), schema.resolve(tableOf(round)));
          return load(database, round, () -> apply(schema, settings));
        });
  }

  private static void apply(Path folder, Map<String, String> settings) {
    StringWriter output = new StringWriter();
    PrintWriter printer = new PrintWriter(output);
    Tailrace tailrace =
        new Tailrace(settings, InputStream.nullInputStream(), folder.resolveSibling("state"));
    if (tailrace.run(printer, printer, "apply", folder.toString()) != ExitStatus.OK) {
      throw new IllegalStateException(output.toString());
    }
  }

  private Contender bulkLoader() throws Exception {
    Path file = generate(Format.CSV).resolve(Generator.DATA_FOLDER).resolve(TABLE.name() + ".csv");
    TestDatabase database = workspace.newDatabase();
    return new Contender(
        Figures.BASELINE,
        round ->
            load(
                database,
                round,
                () -> {
                  PlainTables.create(database, TABLE, tableOf(round));
                  if (database.server() == Server.POSTGRES) {
                    copy(database, file, tableOf(round));
                  } else {
                    loadData(database, file, tableOf(round));
                  }
                }));
  }

  private static void copy(TestDatabase database, Path file, String table) throws Exception {
    try (Connection connection = database.connect();
        InputStream bytes = Files.newInputStream(file)) {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY " + table + " FROM STDIN (FORMAT csv, HEADER)", bytes);
    }
  }

  /** LOAD DATA needs to be told that {@code true} is 1 and that an empty field is NULL. */
  private static void loadData(TestDatabase database, Path file, String table) throws Exception {
    String columns =
        TABLE.fields().stream()
            .map(GeneratedColumn::name)
            .map(name -> name.equals("gift") || name.equals("note") ? "@" + name : name)
            .collect(Collectors.joining(", "));
    try (Connection connection =
            DriverManager.getConnection(PlainTables.url(database) + "&allowLoadLocalInfile=true");
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          LOAD DATA LOCAL INFILE '%s' INTO TABLE %s CHARACTER SET utf8mb4
          FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES (%s)
          SET gift = @gift = 'true', note = NULLIF(@note, '')"""
              .formatted(file, table, columns));
    }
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
