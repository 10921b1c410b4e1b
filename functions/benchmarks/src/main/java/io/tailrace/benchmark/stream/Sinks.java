package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Build;
import io.tailrace.benchmark.Jvms.Owner;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.benchmark.Workspace;
import io.tailrace.benchmark.jvm.DebeziumSink;
import io.tailrace.benchmark.jvm.Handlers;
import io.tailrace.benchmark.jvm.Jvm;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens the Kafka function and the Debezium sink, in JVMs that have had 300,000 changes. */
record Sinks(Workspace workspace) {
  private static final int WARM_UP_PASSES = 10;
  private static final int CHANGES_IN_PASS = 30_000;

  /** Opens a sink, which the caller closes, for a database that is reached at this URL. */
  interface Opener {
    Sink open(TestDatabase database, String url) throws IOException;

    default Sink open(TestDatabase database) throws IOException {
      return open(database, PlainTables.url(database));
    }
  }

  Opener tailrace(Owner owner, Build build, Map<String, String> settings, int instances)
      throws Exception {
    Jvm jvm = workspace.jvms().of(owner, build);
    warmUp(jvm, "Tailrace", handlers(jvm, Map.of(), 1));
    return handlers(jvm, settings, instances);
  }

  Opener tailrace(Owner owner, Build build, Map<String, String> settings) throws Exception {
    return tailrace(owner, build, settings, 1);
  }

  Opener debezium(Owner owner, @Nullable String registry) throws Exception {
    Jvm jvm = workspace.jvms().of(owner, Build.CURRENT);
    warmUp(jvm, "sink", task(jvm, null));
    return task(jvm, registry);
  }

  /** One instance takes all partitions in turn. Several take one each. */
  static Opener handlers(Jvm jvm, Map<String, String> settings, int instances) {
    return (database, url) -> {
      Map<String, String> all = new HashMap<>(settings);
      all.put("TAILRACE_DESTINATION_URL", url);
      return new Sink.Hosted<>(
          jvm.start(new Handlers.Of("KafkaHandler", all, instances)),
          input ->
              (instances == 1 ? List.of(input.events()) : input.partitions())
                  .stream().map(events -> events.stream().map(KafkaEvent::json).toList()).toList());
    };
  }

  private static Opener task(Jvm jvm, @Nullable String registry) {
    return (database, url) ->
        new Sink.Hosted<>(
            jvm.start(new DebeziumSink.Of(DebeziumSink.settings(database, url), registry)),
            input -> DebeziumSink.batches(input.events()));
  }

  /** Each pass starts anew, or the start of a scenario would undo compiled code. */
  private void warmUp(Jvm jvm, String program, Opener opener) throws Exception {
    if (!workspace.jvms().needsWarmUp(jvm, program)) {
      return;
    }
    Supply.Input input = new Supply(new Traffic(workspace.plan(), 0, CHANGES_IN_PASS), 1).round(0);
    for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
      try (TestDatabase database = workspace.server().newDatabase();
          Sink sink = opener.open(database)) {
        sink.prepare(input).run();
      }
    }
    jvm.forgetInput();
  }
}
