package io.tailrace.benchmark.stream;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;

import io.tailrace.benchmark.Build;
import io.tailrace.benchmark.Contender;
import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.Jvms.Owner;
import io.tailrace.benchmark.Tables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.benchmark.jvm.Jvm;
import io.tailrace.benchmark.stream.Sinks.Opener;
import io.tailrace.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Rounds that each send the same 60,000 changes to a new table of 11 columns. */
public final class EmptyTables {
  private final Workspace workspace;
  private final Sinks sinks;
  private final Supply supply;

  /** One row, which makes each contender create its table before the clock starts. */
  private final Supply.Input firstRow;

  private final Supply.Input changes;

  private EmptyTables(Workspace workspace, UnaryOperator<Traffic> variation) {
    this.workspace = workspace;
    sinks = new Sinks(workspace);
    supply =
        new Supply(
            variation.apply(new Traffic(workspace.plan(), 1, 60_000).of(Tables.withColumns(11))),
            1);
    firstRow = supply.load().next();
    changes = supply.round(0);
  }

  public static Figures json(Workspace workspace, boolean tombstones) throws Exception {
    EmptyTables rounds = new EmptyTables(workspace, traffic -> traffic.withTombstones(tombstones));
    List<Contender> contenders = new ArrayList<>();
    for (Build build : workspace.plan().builds()) {
      Opener tailrace = rounds.sinks.tailrace(Owner.TAILRACE, build, Map.of());
      contenders.add(rounds.warm(build.figure(TAILRACE), tailrace));
    }
    if (workspace.plan().hasRivals()) {
      contenders.add(rounds.warm(BASELINE, rounds.sinks.debezium(Owner.SINK, null)));
    }
    return Contender.alternate(contenders, 1, workspace.plan().rounds())
        .add(Figures.BATCH, rounds.changes.changesInEvent());
  }

  /** The first release reads no Avro. The warm-up had none, so there are more untimed rounds. */
  public static Figures avro(Workspace workspace, boolean tombstones) throws Exception {
    AvroRegistry registry = workspace.hold(new AvroRegistry());
    EmptyTables rounds =
        new EmptyTables(
            workspace,
            traffic ->
                traffic
                    .withTombstones(tombstones)
                    .rewritten((table, json) -> registry.inAvro(json)));
    Map<String, String> settings = Map.of("TAILRACE_SCHEMA_REGISTRY_URL", registry.url());
    List<Contender> contenders = new ArrayList<>();
    if (workspace.plan().hasRivals()) {
      contenders.add(rounds.warm(BASELINE, rounds.sinks.debezium(Owner.SINK, registry.url())));
    }
    contenders.add(
        rounds.warm(TAILRACE, rounds.sinks.tailrace(Owner.TAILRACE, Build.CURRENT, settings)));
    return Contender.alternate(contenders, 2, workspace.plan().rounds());
  }

  /** A new JVM in each round, beside one that has reached its full speed. */
  public static Figures afterSnapshot(Workspace workspace) throws Exception {
    EmptyTables rounds = new EmptyTables(workspace, traffic -> traffic);
    List<Contender> contenders = new ArrayList<>();
    for (Build build : workspace.plan().builds()) {
      contenders.add(rounds.restored(build));
    }
    Contender fullSpeed =
        rounds.warm(BASELINE, rounds.sinks.tailrace(Owner.BASELINE, Build.CURRENT, Map.of()));
    // Its first rounds on a new connection and table still compile code.
    Contender.alternate(List.of(fullSpeed), 2, 0);
    contenders.add(fullSpeed);
    return Contender.alternate(contenders, 0, workspace.plan().processRounds());
  }

  private Contender warm(String name, Opener opener) {
    return new Contender(
        name,
        round -> {
          try (TestDatabase database = workspace.server().newDatabase();
              Sink sink = opener.open(database)) {
            sink.prepare(firstRow).run();
            return checkedRate(Contender.seconds(sink.prepare(changes)), database);
          }
        });
  }

  /** The clock starts as the hooks return, so connecting and all compiling that is left count. */
  private Contender restored(Build build) throws Exception {
    Opener earlierInstance = sinks.tailrace(Owner.TAILRACE, build, Map.of());
    return new Contender(
        build.figure(TAILRACE),
        round -> {
          try (TestDatabase database = workspace.server().newDatabase();
              Jvm jvm = new Jvm(build.jars());
              Sink sink = Sinks.handlers(jvm, Map.of(), 1).open(database)) {
            try (Sink earlier = earlierInstance.open(database)) {
              earlier.prepare(firstRow).run();
            }
            Work work = sink.prepare(changes);
            jvm.runSnapshotHooks();
            return checkedRate(Contender.secondsFromNow(work), database);
          }
        });
  }

  private double checkedRate(double seconds, TestDatabase database) throws Exception {
    supply.checkMirror(database);
    return changes.changes().size() / seconds;
  }
}
