package io.tailrace.benchmark.stream;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;

import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.cli.generate.Workload.Mix;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** The ways of comparing the Kafka handler with something else. An instance runs one of them. */
public final class Streams {
  public static final String SMALL = "small table";
  public static final String LARGE = "large table";
  public static final String SQL_SMALL = "bare SQL, small table";
  public static final String SQL_LARGE = "bare SQL, large table";
  public static final String ROWS = "rows";

  private static final String NO_RULES = "";
  private static final Set<Server> WARM = EnumSet.noneOf(Server.class);

  private final Workspace workspace;
  private final Race race;

  private Streams(Workspace workspace, int rounds) {
    this.workspace = workspace;
    race = new Race(rounds);
  }

  /** The first call for a database gives the JIT compiler 300,000 records of both programs. */
  public static Streams warm(Workspace workspace) throws Exception {
    if (WARM.add(workspace.server())) {
      // Each pass starts new handlers, or their start would undo compiled code in the first
      // scenario.
      for (int pass = 0; pass < 5; pass++) {
        Streams warmUp = new Streams(workspace, 4);
        warmUp.besideSink(warmUp.traffic(10_000, 10_000));
      }
    }
    return new Streams(workspace, workspace.plan().rounds());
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

  private interface Route {
    String to(String url) throws IOException;
  }

  private Figures besideSink(Traffic traffic, Route route) throws Exception {
    Feed feed = race.feed(traffic);
    TestDatabase ours = workspace.newDatabase();
    Sink tailrace = workspace.hold(new TailraceSink(route.to(PlainTables.url(ours)), NO_RULES));
    race.enter(TAILRACE, feed, tailrace, () -> feed.checkMirror(ours));
    for (TestDatabase theirs : workspace.plan().rival(workspace.newDatabase())) {
      String url = route.to(PlainTables.url(theirs));
      DebeziumSink sink = workspace.hold(new DebeziumSink(DebeziumSink.settings(theirs, url)));
      race.enter(
          BASELINE,
          feed,
          input -> () -> input.events().forEach(event -> sink.put(event.records())),
          () -> feed.checkMirror(theirs));
    }
    return race.run();
  }

  public Figures besidePlain(Traffic special, Traffic plain) throws Exception {
    enterMirror(TAILRACE, race.feed(special));
    return besidePlain(race.feed(plain));
  }

  /** Only the second delivery of each batch is timed. */
  public Figures redelivered() throws Exception {
    return delivered(
        sink ->
            input -> {
              Work delivery = sink.prepare(input);
              delivery.run();
              return delivery;
            });
  }

  /** The batches of each round come last first. */
  public Figures outOfOrder() throws Exception {
    return delivered(
        sink ->
            input -> {
              List<KafkaEvent> events = new ArrayList<>(input.events());
              Collections.reverse(events);
              return () -> sink.invoke(events);
            });
  }

  /** A constraint refuses the bad records, so that only the database can tell which they are. */
  public Figures withBadRecords() throws Exception {
    Feed feed = race.feed(traffic().withBadRecordEvery(1_000));
    TestDatabase database = workspace.newDatabase();
    Sink sink = tailrace(database, NO_RULES);
    race.enter(
        TAILRACE,
        feed,
        input -> {
          RowEvent first = input.changes().get(0);
          if (first.kind() != RowEvent.Kind.LOAD && first.sequence() == 0) {
            database.execute("ALTER TABLE %s ADD CHECK (id > 0)".formatted(feed.table().name()));
          }
          return sink.prepare(input);
        },
        () -> feed.checkMirror(database));
    return besidePlain(race.feed(traffic()));
  }

  public Figures history() throws Exception {
    Feed feed = race.feed(traffic());
    TestDatabase database = workspace.newDatabase();
    race.enter(
        TAILRACE, feed, tailrace(database, mode("history")), () -> feed.checkHistory(database));
    return besidePlain(feed);
  }

  public Figures changeLog() throws Exception {
    Feed feed = race.feed(traffic());
    TestDatabase database = workspace.newDatabase();
    race.enter(
        TAILRACE,
        feed,
        tailrace(database, mode("change_log")),
        () -> feed.checkChangeLog(database));
    return besidePlain(feed);
  }

  /** A handler for each partition, beside one handler that takes them in turn. */
  public Figures atOnce(int partitions) throws Exception {
    Feed feed = race.feed(traffic(20_000, 20_000).inPartitions(partitions));
    TestDatabase database = workspace.newDatabase();
    List<TailraceSink> sinks = new ArrayList<>();
    while (sinks.size() < partitions) {
      sinks.add(tailrace(database, NO_RULES));
    }
    race.enter(
        TAILRACE, feed, input -> () -> invokeAll(sinks, input), () -> feed.checkMirror(database));
    return besidePlain(feed);
  }

  public Figures largeTable() throws Exception {
    int rows = workspace.plan().largeRows();
    enterTailraceAndSql(SMALL, SQL_SMALL, rows / 10);
    enterTailraceAndSql(LARGE, SQL_LARGE, rows);
    return race.run().add(ROWS, rows);
  }

  private void enterTailraceAndSql(String ours, String theirs, int rows) throws Exception {
    Feed feed = race.feed(traffic(0, 10_000).afterLoadOf(rows));
    enterMirror(ours, feed);
    TestDatabase database = workspace.newDatabase();
    Sink sql = workspace.hold(new SqlSink(database, feed.table()));
    race.enter(theirs, feed, sql, () -> feed.checkMirror(database));
  }

  private static void invokeAll(List<TailraceSink> sinks, Feed.Input input) throws Exception {
    List<Callable<Void>> invocations = new ArrayList<>();
    for (List<KafkaEvent> partition : input.partitions()) {
      TailraceSink sink = sinks.get(invocations.size());
      invocations.add(
          () -> {
            sink.invoke(partition);
            return null;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> invocation : threads.invokeAll(invocations)) {
        invocation.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  private Figures delivered(Function<TailraceSink, Sink> manner) throws Exception {
    Feed feed = race.feed(traffic(5_000, 10_000));
    TestDatabase database = workspace.newDatabase();
    Sink sink = manner.apply(tailrace(database, NO_RULES));
    race.enter(TAILRACE, feed, sink, () -> feed.checkMirror(database));
    return besidePlain(feed);
  }

  private Figures besidePlain(Feed feed) throws Exception {
    enterMirror(BASELINE, feed);
    return race.run();
  }

  private void enterMirror(String name, Feed feed) {
    TestDatabase database = workspace.newDatabase();
    race.enter(name, feed, tailrace(database, NO_RULES), () -> feed.checkMirror(database));
  }

  private TailraceSink tailrace(TestDatabase database, String rules) {
    return workspace.hold(new TailraceSink(PlainTables.url(database), rules));
  }

  private static String mode(String mode) {
    return "tables:\n  - {source: '*', mode: " + mode + "}";
  }
}
