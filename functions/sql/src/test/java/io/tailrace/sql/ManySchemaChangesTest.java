package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.BatchLimits;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A function that lives through many schema changes keeps only the last. */
class ManySchemaChangesTest {
  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void theHeapDoesNotKeepEveryFormerTable() {
    int changes = Integer.getInteger("tailrace.changes", 300);
    Topic t = Topic.keyed("t");
    List<String> columns = new ArrayList<>(List.of("id:int32"));
    try (Copy copy =
        new Copy(Server.POSTGRES)
            .withLimits(new BatchLimits(1 << 20, 100, 1000, Duration.ofHours(1)))) {
      copy.apply(t.insert(-1));
      long before = heapInUse();
      for (int i = 0; i < changes; i++) {
        columns.add("c" + i + ":int32");
        copy.apply(t.columns(columns.toArray(String[]::new)).insert(i));
      }

      assertThat(heapInUse() - before).isLessThan(20 << 20);
      assertThat(copy.database.columns("t")).hasSize(changes + 1);
    }
  }
}
