package io.tailrace.benchmark.stream;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;

import io.tailrace.benchmark.Build;
import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.Jvms.Owner;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.benchmark.Tables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.cli.generate.Workload.Mix;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The ways of comparing the Kafka handler with something else. An instance runs one of them. */
public final class Streams {
  public static final String SMALL = "small table";
  public static final String LARGE = "large table";
  public static final String SQL_SMALL = "bare SQL, small table";
  public static final String SQL_LARGE = "bare SQL, large table";
  public static final String ROWS = "rows";

  private static final String RULES = "TAILRACE_RULES";
  private static final String MASK_KEY = "the benchmark's mask key";
  private static final Map<String, String> DEFAULTS = Map.of();

  private final Workspace workspace;
  private final Sinks sinks;
  private final Race race;

  private interface Check {
    void of(TestDatabase database) throws SQLException;
  }

  private interface Route {
    String to(String url) throws IOException;
  }

  public Streams(Workspace workspace, int untimedRounds) {
    this.workspace = workspace;
    sinks = new Sinks(workspace);
    race = new Race(untimedRounds, workspace.plan().rounds());
  }

  public Traffic traffic(int rows, int perRound) {
    return new Traffic(workspace.plan(), rows, perRound);
  }

  /** The size of most scenarios. */
  public Traffic traffic() {
    return traffic(5_000, 5_000);
  }

  /** Enough rows are loaded for each block of 10,000 changes to find all that it deletes. */
  public Traffic deletes() {
    return traffic((workspace.plan().rounds() + 2) / 2 * 10_000, 5_000)
        .mixed(new Mix(0, 0, 1, Mix.USUAL.activeRows()));
  }

  public Figures besideSink(Traffic traffic) throws Exception {
    return besideSink(traffic, url -> url);
  }

  public Figures besideSinkAcross(Duration roundTrip, Traffic traffic) throws Exception {
    return besideSink(traffic, url -> workspace.hold(new DelayProxy(url, roundTrip)).url());
  }

  private Figures besideSink(Traffic traffic, Route route) throws Exception {
    Supply supply = race.supply(traffic);
    for (Build build : workspace.plan().builds()) {
      enter(build.figure(TAILRACE), supply, sinks.tailrace(Owner.TAILRACE, build, DEFAULTS), route);
    }
    if (workspace.plan().hasRivals()) {
      enter(BASELINE, supply, sinks.debezium(Owner.SINK, null), route);
    }
    return race.run();
  }

  public Figures besideSinkInOneJvm(Traffic traffic) throws Exception {
    Supply supply = race.supply(traffic);
    enter(TAILRACE, supply, sinks.tailrace(Owner.BOTH, Build.CURRENT, DEFAULTS), url -> url);
    if (workspace.plan().hasRivals()) {
      enter(BASELINE, supply, sinks.debezium(Owner.BOTH, null), url -> url);
    }
    return race.run();
  }

  public Figures besidePlain(Traffic special, Traffic plain) throws Exception {
    Supply supply = race.supply(special);
    enterBuilds(supply, DEFAULTS, supply::checkMirror);
    return besidePlain(race.supply(plain));
  }

  public Figures sparse() throws Exception {
    return besidePlain(traffic().of(Tables.sparse()).rewritten(SparseTopic::new), traffic());
  }

  public Figures masked() throws Exception {
    Supply supply = race.supply(traffic().storedAs(table -> Tables.masked(table, MASK_KEY)));
    enterBuilds(
        supply,
        Map.of(
            RULES,
            rule("mask: {email: hash, customer: hash, address: redact}"),
            "TAILRACE_MASK_KEY",
            MASK_KEY,
            "TAILRACE_VAULT",
            workspace.newFolder().toString()),
        supply::checkMirror);
    return besidePlain(race.supply(traffic()));
  }

  /** Only the second delivery of each batch is timed. */
  public Figures redelivered() throws Exception {
    return delivered(
        (sink, database) ->
            input -> {
              Work delivery = sink.prepare(input);
              delivery.run();
              return delivery;
            });
  }

  /** The batches of each round come last first. */
  public Figures outOfOrder() throws Exception {
    return delivered(
        (sink, database) ->
            input -> {
              List<KafkaEvent> events = new ArrayList<>(input.events());
              Collections.reverse(events);
              return sink.prepare(new Supply.Input(input.changes(), List.of(events)));
            });
  }

  /** A constraint refuses the bad records, so that only the database can tell which they are. */
  public Figures withBadRecords() throws Exception {
    Supply supply = race.supply(traffic().withBadRecordEvery(1_000));
    enterBuilds(
        supply,
        DEFAULTS,
        1,
        (sink, database) ->
            input -> {
              RowEvent first = input.changes().get(0);
              if (first.kind() != RowEvent.Kind.LOAD && first.sequence() == 0) {
                database.execute(
                    "ALTER TABLE %s ADD CHECK (id > 0)".formatted(supply.table().name()));
              }
              return sink.prepare(input);
            },
        supply::checkMirror);
    return besidePlain(race.supply(traffic()));
  }

  public Figures history() throws Exception {
    Supply supply = race.supply(traffic());
    enterBuilds(supply, Map.of(RULES, rule("mode: history")), supply::checkHistory);
    return besidePlain(supply);
  }

  public Figures changeLog() throws Exception {
    Supply supply = race.supply(traffic());
    enterBuilds(supply, Map.of(RULES, rule("mode: change_log")), supply::checkChangeLog);
    return besidePlain(supply);
  }

  /** A handler for each partition, beside one handler that takes them in turn. */
  public Figures atOnce(int partitions) throws Exception {
    Supply supply = race.supply(traffic(20_000, 20_000).inPartitions(partitions));
    enterBuilds(supply, DEFAULTS, partitions, (sink, database) -> sink, supply::checkMirror);
    return besidePlain(supply);
  }

  public Figures largeTable() throws Exception {
    int rows = workspace.plan().largeRows();
    enterTailraceAndSql(SMALL, SQL_SMALL, rows / 10);
    enterTailraceAndSql(LARGE, SQL_LARGE, rows);
    return race.run().add(ROWS, rows);
  }

  private void enterTailraceAndSql(String ours, String theirs, int rows) throws Exception {
    Supply supply = race.supply(traffic(0, 10_000).afterLoadOf(rows));
    for (Build build : workspace.plan().builds()) {
      enter(
          build.figure(ours), supply, sinks.tailrace(Owner.TAILRACE, build, DEFAULTS), url -> url);
    }
    TestDatabase database = workspace.newDatabase();
    Sink sql = workspace.hold(new SqlSink(database, supply.table()));
    race.enter(theirs, supply, sql, () -> supply.checkMirror(database));
  }

  private Figures delivered(BiFunction<Sink, TestDatabase, Sink> manner) throws Exception {
    Supply supply = race.supply(traffic(5_000, 10_000));
    enterBuilds(supply, DEFAULTS, 1, manner, supply::checkMirror);
    return besidePlain(supply);
  }

  private Figures besidePlain(Supply supply) throws Exception {
    enter(BASELINE, supply, sinks.tailrace(Owner.BASELINE, Build.CURRENT, DEFAULTS), url -> url);
    return race.run();
  }

  private void enter(String name, Supply supply, Sinks.Opener opener, Route route)
      throws IOException {
    TestDatabase database = workspace.newDatabase();
    Sink sink = workspace.hold(opener.open(database, route.to(PlainTables.url(database))));
    race.enter(name, supply, sink, () -> supply.checkMirror(database));
  }

  private void enterBuilds(Supply supply, Map<String, String> settings, Check check)
      throws Exception {
    enterBuilds(supply, settings, 1, (sink, database) -> sink, check);
  }

  private void enterBuilds(
      Supply supply,
      Map<String, String> settings,
      int instances,
      BiFunction<Sink, TestDatabase, Sink> manner,
      Check check)
      throws Exception {
    for (Build build : workspace.plan().builds()) {
      TestDatabase database = workspace.newDatabase();
      Sink sink =
          workspace.hold(sinks.tailrace(Owner.TAILRACE, build, settings, instances).open(database));
      race.enter(
          build.figure(TAILRACE), supply, manner.apply(sink, database), () -> check.of(database));
    }
  }

  private static String rule(String keys) {
    return "tables:\n  - {source: '*', " + keys + "}";
  }
}
