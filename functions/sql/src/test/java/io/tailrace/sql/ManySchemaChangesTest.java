package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A function that lives through many schema changes keeps only the latest few. */
class ManySchemaChangesTest {
  private final Topic t = Topic.keyed("t");
  private final List<String> columns = new ArrayList<>(List.of("id:int32"));

  /** One for all events, as in a function. */
  private final KafkaEvents decoder = new KafkaEvents(Rules.NONE);

  /** The serial collector leaves some garbage in place, except in every fourth full collection. */
  private static long heapInUse() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      System.gc();
      least =
          Math.min(least, Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    }
    return least;
  }

  private void addColumns(Copy copy, int count) {
    for (int i = 0; i < count; i++) {
      columns.add("c" + columns.size() + ":int32");
      byte[] event =
          KafkaRecord.event(
              List.of(t.columns(columns.toArray(String[]::new)).insert(columns.size())));
      copy.engine().deliver(Deadline.NONE, sink -> decoder.decode(event, sink));
    }
  }

  @Test
  void theHeapStopsGrowingOnceTheCachesAreFull() {
    try (Copy copy =
        new Copy(Server.POSTGRES)
            .withLimits(new BatchLimits(1 << 20, 100, 1000, Duration.ofHours(1)))) {
      addColumns(copy, 280);
      long full = heapInUse();
      // Keeping these too would take 35 MB.
      addColumns(copy, 120);

      assertThat(heapInUse() - full).isLessThan(10 << 20);
      assertThat(copy.database.columns("t")).hasSize(401);
    }
  }
}
