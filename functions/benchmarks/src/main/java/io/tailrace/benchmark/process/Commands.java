package io.tailrace.benchmark.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.benchmark.Build;
import io.tailrace.benchmark.Checksum;
import io.tailrace.benchmark.Contender;
import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.benchmark.Tables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.broker.Broker;
import io.tailrace.cli.ExitStatus;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.DebeziumTopic;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.Repository;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs the commands as a user would, each on what the one before it has left. */
public final class Commands {
  public static final String SMALL = ", small";
  public static final String LARGE = ", large";

  private static final String TABLE = Tables.ORDERS.name();

  private final Workspace workspace;
  private final Build build;
  private final Figures figures;
  private final String size;
  private final int rows;
  private final Path folder;
  private final Map<String, String> environment = new HashMap<>();
  private final Checksum model;

  private Commands(Workspace workspace, Build build, Figures figures, String size, int rows)
      throws IOException {
    this.workspace = workspace;
    this.build = build;
    this.figures = figures;
    this.size = size;
    this.rows = workspace.plan().sized(rows);
    folder = workspace.newFolder();
    model = Checksum.ofLoad(Tables.ORDERS, new Workload(1, this.rows, 0, Workload.Mix.USUAL));
  }

  public static Figures measure(Workspace workspace) throws Exception {
    for (Build build : workspace.plan().builds()) {
      // The launcher's first run after a build records the classes that later runs start from.
      new Commands(workspace, build, new Figures(), SMALL, 1).time("`demo`", "demo");
    }
    Figures figures = new Figures();
    Broker broker = workspace.hold(new Broker(workspace.newFolder()));
    for (int round = 0; round < workspace.plan().processRounds(); round++) {
      for (Build build : workspace.plan().builds()) {
        Commands small = new Commands(workspace, build, figures, SMALL, 500);
        small.time("`--help`", "--help");
        small.time("`demo`", "demo");
        small.runAll();
        small.consume(broker);
        small.askAws();
        small.setAsideAndReplay();
        Commands large = new Commands(workspace, build, figures, LARGE, 50_000);
        large.runAll();
        large.consume(broker);
        Commands fewer = new Commands(workspace, build, figures, LARGE, 5_000);
        fewer.askAws();
        fewer.setAsideAndReplay();
      }
    }
    return figures;
  }

  private void runAll() throws Exception {
    time("`generate`, DMS CSV", "generate files --format dms-csv --rows " + rows);
    TestDatabase loaded = workspace.newDatabase();
    time("`apply`, DMS CSV", "apply files/data --rules files/rules.yaml --to " + loaded.url());
    model.check(loaded, "", TABLE);

    time("`generate`, Kafka events", "generate events --format debezium --rows " + rows);
    time("`analyze`", "analyze events/data");
    TestDatabase streamed = workspace.newDatabase();
    time("`apply`, Kafka events", "apply events/data --to " + streamed.url());
    model.check(streamed, "", TABLE);
    PathUtils.deleteDirectory(folder.resolve("events"));
    time("`status`", "status --to " + streamed.url());
    time("`sql`, every row", "sql --to " + streamed.url(), "SELECT * FROM " + TABLE);

    if (!build.released()) {
      sinceFirstRelease(streamed);
    }
    fromSource(loaded);
    writeSpectrumExport();
    time("`spectrum`", "spectrum --from export.csv");
  }

  private void sinceFirstRelease(TestDatabase streamed) throws Exception {
    String to = " --to " + streamed.url();
    time("`index`", "index" + to + " --rules", "tables: [{source: '*', indexes: [customer]}]");
    time("`inspect`", "inspect " + TABLE + " id=1" + to);
    time("`erase`", "erase " + TABLE + " id=1" + to);

    run(command("generate containers --format avro --rows " + rows), ExitStatus.OK);
    TestDatabase database = workspace.newDatabase();
    time(
        "`apply`, Avro files",
        "apply containers/data --rules containers/rules.yaml --to " + database.url());
    model.check(database, "", TABLE);
  }

  private void consume(Broker broker) throws Exception {
    TestDatabase database = workspace.newDatabase();
    String topic = database.name() + ".shop." + TABLE;
    broker.create(List.of(topic));
    DebeziumTopic debezium = new DebeziumTopic(Tables.ORDERS, DebeziumSource.MYSQL, rows);
    try (KafkaProducer<byte[], byte[]> producer = broker.producer()) {
      Broker.send(
          producer,
          new Workload(1, rows, 0, Workload.Mix.USUAL)
              .loadBetween(0, rows).stream()
                  .flatMap(row -> debezium.records(row, 0).stream())
                  .map(record -> new ProducerRecord<>(topic, record.key(), record.value()))
                  .toList());
    }
    time(
        "`consume`",
        "consume %s --until-caught-up --bootstrap-servers %s --group %1$s --to %s"
            .formatted(topic, broker.address(), database.url()));
    model.check(database, "", TABLE);
  }

  private void askAws() throws Exception {
    try (AwsStandIn aws = new AwsStandIn(rows)) {
      environment.putAll(aws.environment());
      time("`dms status`", "dms status orders --tables");
      time("`backfill`", "backfill " + AwsStandIn.FOLDER);
      if (aws.queuedMessages() != rows) {
        throw new IllegalStateException(
            "`backfill` queued " + aws.queuedMessages() + " of " + rows);
      }
    } finally {
      environment.clear();
    }
  }

  /** Rules that take a price for a whole number set aside all but one row in a hundred. */
  private void setAsideAndReplay() throws Exception {
    run(command("generate prices --format dms-csv --rows " + rows), ExitStatus.OK);
    String rules = Files.readString(folder.resolve("prices/rules.yaml"));
    Files.writeString(folder.resolve("wrong.yaml"), rules.replace("decimal(12,2)", "integer"));
    TestDatabase database = workspace.newDatabase();
    String to = " --to " + database.url();
    ProcessBuilder apply = command("apply prices/data --rules wrong.yaml" + to);
    figures.add(
        build.figure("`apply`, nearly all set aside" + size),
        Contender.seconds(() -> run(apply, ExitStatus.SET_ASIDE)));
    time("`rejected`", "rejected" + to);
    time("`replay`", "replay --rules prices/rules.yaml" + to);
    model.check(database, "", TABLE);
  }

  private void fromSource(TestDatabase loaded) throws Exception {
    TestDatabase source = workspace.newDatabase();
    PlainTables.create(source, Tables.ORDERS, TABLE);
    source.execute(
        "INSERT INTO %s SELECT %s FROM %s.%s"
            .formatted(TABLE, String.join(", ", loaded.columns(TABLE)), loaded.name(), TABLE));
    String from = " --source " + source.url();
    String table = source.name() + "." + TABLE;
    time("`init`", "init " + table + from);
    if (!build.released()) {
      // The benchmark's server keeps no logical log, which is a finding.
      ProcessBuilder doctor = command("doctor" + from + " --to " + loaded.url());
      figures.add("`doctor`" + size, Contender.seconds(() -> run(doctor, ExitStatus.FAILED)));
    }
    TestDatabase copy = workspace.newDatabase();
    String verify = "verify " + table + from + " --to " + copy.url();
    time("`verify --repair`, as a first load", verify + " --repair");
    model.check(copy, "", TABLE);
    time("`verify`", verify);

    source.execute("CREATE TABLE stock AS TABLE " + TABLE, "TRUNCATE " + TABLE);
    time("`capture install`", "capture install " + table + from);
    TestDatabase captured = workspace.newDatabase();
    String drain = "capture run" + from + " --to " + captured.url();
    run(command(drain), ExitStatus.OK);
    source.execute("INSERT INTO " + TABLE + " TABLE stock");
    time("`capture changes`", "capture changes --since 1h" + from);
    time("`capture run`", drain);
    model.check(captured, "", TABLE);
    time("`capture remove`", "capture remove" + from);
  }

  private void writeSpectrumExport() throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(Files.readAllLines(Repository.file("events/spectrum-export.csv")).get(0));
    for (int query = 0; query < rows; query++) {
      lines.add(
          String.format(
              Locale.ROOT,
              "101,etl,%d,0,%2$s 02:03:04,%2$s 02:03:53,0,S3 Scan lake.t%3$d,Text,t,1,%4$d",
              query,
              LocalDate.of(2026, 11, 1 + query % 28),
              query % 40,
              query * 1_000_003L));
    }
    Files.write(folder.resolve("export.csv"), lines);
  }

  private void time(String name, String words, String... more) throws Exception {
    ProcessBuilder command = command(words, more);
    figures.add(build.figure(name + size), Contender.seconds(() -> run(command, ExitStatus.OK)));
  }

  private ProcessBuilder command(String words, String... more) {
    List<String> line = new ArrayList<>(List.of(build.launcher().toString()));
    line.addAll(List.of(words.split(" ")));
    line.addAll(List.of(more));
    ProcessBuilder command = new ProcessBuilder(line).directory(folder.toFile());
    // The user's own destination and rules are no part of the measurement.
    command.environment().keySet().removeIf(name -> name.matches("(TAILRACE|AWS)_.*"));
    command.environment().putAll(environment);
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return command;
  }

  static void run(ProcessBuilder command, int expectedStatus)
      throws IOException, InterruptedException {
    Process process = command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
    if (process.waitFor() != expectedStatus) {
      throw new IllegalStateException(
          "`%s` ended with %d: %s"
              .formatted(command.command().get(1), process.exitValue(), errors));
    }
  }
}
