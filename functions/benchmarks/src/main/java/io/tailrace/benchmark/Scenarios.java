package io.tailrace.benchmark;

import static io.tailrace.cli.generate.DebeziumSource.POSTGRES;

import io.tailrace.benchmark.process.Commands;
import io.tailrace.benchmark.process.NewFunctions;
import io.tailrace.benchmark.report.Section;
import io.tailrace.benchmark.stream.EmptyTables;
import io.tailrace.benchmark.stream.Streams;
import io.tailrace.benchmark.stream.Traffic;
import io.tailrace.cli.generate.GeneratedColumn.Role;
import io.tailrace.cli.generate.Workload.Mix;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Everything that the benchmark measures, in the order of the report. */
public final class Scenarios {
  public static final String MIXED = "mixed";
  public static final String BATCH_OF_1 = "batch-1";
  public static final String BATCH_OF_100 = "batch-100";
  public static final String PARTITIONS = "partitions";

  private static final int UNTIMED_ROUNDS_OF_PATH = 8;

  public static final List<Scenario> ALL =
      List.of(
          sink(MIXED, "Mixed changes", 3, 5, w -> EmptyTables.json(w, true)),
          sink(
              "no-tombstones",
              "The same without tombstones",
              3,
              5,
              w -> EmptyTables.json(w, false)),
          sink(
              "loaded",
              "Mixed changes to a loaded table",
              3,
              5,
              once(s -> s.besideSink(loaded(s)))),
          sink("one-jvm", "The same in one JVM", 0, 0, once(s -> s.besideSinkInOneJvm(loaded(s)))),
          sink("avro", "Mixed changes as Avro", 3, 4, w -> EmptyTables.avro(w, true)),
          sink(
              "avro-no-tombstones",
              "Avro without tombstones",
              3,
              4,
              w -> EmptyTables.avro(w, false)),
          shape("narrow", "3 columns", 2, s -> s.traffic().of(Tables.withColumns(3))),
          shape("wide", "200 columns", 2, s -> s.traffic(500, 600).of(Tables.withColumns(200))),
          shape(
              "long-values",
              "100 KB values",
              1,
              s -> s.traffic(100, 150).of(Tables.withLongText(100_000, Role.CHANGING))),
          shape("text-key", "Text key", 2, s -> s.traffic().of(Tables.withTextKey())),
          shape(
              "composite-key", "Composite key", 2, s -> s.traffic().of(Tables.withCompositeKey())),
          shape("hot-keys", "20 hot keys", 2, s -> s.traffic().mixed(new Mix(0, 1, 0, 20))),
          shape("tables", "50 tables", 2, s -> s.traffic(1_000, 2_500).of(Tables.copies(50))),
          shape("deletes", "Deletes only", 2, Streams::deletes),
          shape(BATCH_OF_1, "Batches of 1", 1, s -> s.traffic(1_000, 150).inBatchesOf(1)),
          shape(BATCH_OF_100, "Batches of 100", 2, s -> s.traffic(5_000, 3_000).inBatchesOf(100)),
          sink(
              "delay",
              "2 ms of network delay",
              2,
              2,
              once(s -> s.besideSinkAcross(Duration.ofMillis(2), s.traffic(5_000, 3_000)))),
          new Scenario(
              "snapstart",
              Section.OWN,
              "First 60,000 changes after SnapStart",
              onBoth(0.8),
              EmptyTables::afterSnapshot),
          path("redelivered", "Redelivered batches", Streams::redelivered),
          path("out-of-order", "Batches out of order", Streams::outOfOrder),
          path(
              "toast",
              "Unchanged TOAST values",
              s -> s.besidePlain(longText(s, Role.TOASTED), longText(s, Role.FIXED))),
          path(
              "keyless",
              "Keyless table",
              s -> s.besidePlain(s.traffic().of(Tables.withoutKey()), s.traffic())),
          path("sparse", "Flat records with different fields", Streams::sparse),
          path("masked", "Masked table", Streams::masked),
          path("bad-record", "One bad record in 1,000", Streams::withBadRecords),
          path("history", "`mode: history`", Streams::history),
          path("change-log", "`mode: change_log`", Streams::changeLog),
          new Scenario(
              PARTITIONS,
              Section.OWN,
              "Four partitions at once",
              onBoth(0),
              once(s -> s.atOnce(4))),
          new Scenario("large", Section.LARGE, "Large table", onBoth(0), once(Streams::largeTable)),
          new Scenario("loads", Section.LOADS, "DMS", onBoth(0.8), FileLoads::measure),
          new Scenario("repair", Section.REPAIR, "A new column", onBoth(1), Repair::measure),
          new Scenario("start", Section.START, "First commit", onBoth(3), NewFunctions::start),
          new Scenario("memory", Section.MEMORY, "6 MB events", onBoth(0), NewFunctions::memory),
          new Scenario(
              "commands",
              Section.COMMANDS,
              "Commands",
              Map.of(Server.POSTGRES, 0.0),
              Commands::measure));

  private Scenarios() {}

  private interface OnStreams {
    Figures take(Streams streams) throws Exception;
  }

  private static Scenario shape(
      String name, String title, double target, Function<Streams, Traffic> traffic) {
    return sink(name, title, target, target, once(s -> s.besideSink(traffic.apply(s))));
  }

  private static Scenario sink(
      String name,
      String title,
      double onMySql,
      double onPostgres,
      Scenario.Measurement measurement) {
    return new Scenario(
        name,
        Section.SINK,
        title,
        Map.of(Server.MYSQL, onMySql, Server.POSTGRES, onPostgres),
        measurement);
  }

  /** These run code that the warm-up does not, so they have more untimed rounds. */
  private static Scenario path(String name, String title, OnStreams measurement) {
    return new Scenario(
        name,
        Section.OWN,
        title,
        onBoth(0.5),
        workspace -> measurement.take(new Streams(workspace, UNTIMED_ROUNDS_OF_PATH)));
  }

  private static Traffic loaded(Streams streams) {
    return streams.traffic(20_000, 20_000);
  }

  private static Traffic longText(Streams streams, Role role) {
    return streams.traffic(3_000, 3_000).of(Tables.withLongText(2_400, role)).from(POSTGRES);
  }

  /** With one untimed round. */
  private static Scenario.Measurement once(OnStreams measurement) {
    return workspace -> measurement.take(new Streams(workspace, 1));
  }

  private static Map<Server, Double> onBoth(double target) {
    return Map.of(Server.MYSQL, target, Server.POSTGRES, target);
  }
}
