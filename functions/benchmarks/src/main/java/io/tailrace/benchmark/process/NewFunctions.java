package io.tailrace.benchmark.process;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;

import io.tailrace.benchmark.Build;
import io.tailrace.benchmark.Contender;
import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.benchmark.jvm.DebeziumSink;
import io.tailrace.benchmark.stream.Supply;
import io.tailrace.benchmark.stream.Traffic;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.lambda.KafkaHandler;
import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Starts the packaged jar anew in each round, under AWS's runtime interface client. */
public final class NewFunctions {
  public static final int MEMORY_MB = 512;

  private NewFunctions() {}

  /** Seconds to the commit of a first small batch. The warm-up round creates the table. */
  public static Figures start(Workspace workspace) throws Exception {
    int rounds = workspace.plan().processRounds();
    Supply supply = new Supply(new Traffic(workspace.plan(), 0, 100), 1 + rounds);
    List<Contender> contenders = new ArrayList<>();
    for (Build build : workspace.plan().builds()) {
      TestDatabase database = workspace.newDatabase();
      Contender.Lap lap =
          round -> {
            List<KafkaEvent> events = supply.round(round).events();
            Contender.settle();
            long start = System.nanoTime();
            try (LambdaFunction function = function(build, database)) {
              invoke(function, events);
              double seconds = (System.nanoTime() - start) / 1e9;
              supply.checkMirror(database);
              return seconds;
            }
          };
      contenders.add(new Contender(build.figure(TAILRACE), lap));
    }
    if (workspace.plan().hasRivals()) {
      contenders.add(sink(workspace, supply));
    }
    return Contender.alternate(contenders, 1, rounds);
  }

  /** The peak of resident memory over about ten full events, with the heap at 85% of the whole. */
  public static Figures memory(Workspace workspace) throws Exception {
    int rounds = workspace.plan().processRounds();
    Supply supply = new Supply(new Traffic(workspace.plan(), 0, 10_000), rounds);
    List<Contender> contenders = new ArrayList<>();
    for (Build build : workspace.plan().builds()) {
      TestDatabase database = workspace.newDatabase();
      Contender.Lap lap =
          round -> {
            try (LambdaFunction function =
                function(build, database, "-Xmx" + MEMORY_MB * 85 / 100 + "m", "-Xms8m")) {
              invoke(function, supply.round(round).events());
              supply.checkMirror(database);
              return peakMegabytes(function.pid());
            }
          };
      contenders.add(new Contender(build.figure(TAILRACE), lap));
    }
    return Contender.alternate(contenders, 0, rounds);
  }

  private static Contender sink(Workspace workspace, Supply supply) throws IOException {
    TestDatabase database = workspace.newDatabase();
    Path input = workspace.newFolder().resolve("batch");
    Map<String, String> settings = DebeziumSink.settings(database, PlainTables.url(database));
    return new Contender(
        BASELINE,
        round -> {
          ProcessBuilder sink = SinkProcess.prepare(input, settings, supply.round(round).events());
          double seconds = Contender.seconds(() -> Commands.run(sink, 0));
          supply.checkMirror(database);
          return seconds;
        });
  }

  private static LambdaFunction function(Build build, TestDatabase database, String... jvmOptions) {
    return LambdaFunction.start(
        build.functions(),
        KafkaHandler.class.getName(),
        Map.of("TAILRACE_DESTINATION_URL", PlainTables.url(database)),
        jvmOptions);
  }

  private static void invoke(LambdaFunction function, List<KafkaEvent> events) {
    for (KafkaEvent event : events) {
      LambdaFunction.Result result = function.invoke(event.json());
      if (result.outcome() != LambdaFunction.Outcome.SUCCESS) {
        throw new IllegalStateException(result + "\n" + function.log());
      }
    }
  }

  private static double peakMegabytes(long pid) throws IOException {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + pid, "status"))) {
      String peak = status.filter(line -> line.startsWith("VmHWM:")).findAny().orElseThrow();
      return Long.parseLong(peak.replaceAll("\\D", "")) / 1024.0;
    }
  }
}
