package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Change.Operation;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** However many rows a table refuses, and wherever in a batch, exactly those are set aside. */
class SiftingTest {
  private static final int BAD = -1;

  @OnEachServer
  void refusedRowsAreFoundAtAnyDensity(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    Random random = new Random(3);
    Map<Integer, Integer> model = new TreeMap<>(Map.of(0, 0));
    List<String> refused = new ArrayList<>();
    try (Copy copy =
        new Copy(server).withLimits(new BatchLimits(1 << 20, 3, 12, Duration.ofHours(1)))) {
      copy.apply(t.insert(0, 0));
      copy.database.execute("ALTER TABLE t ADD CHECK (v >= 0)");
      for (int badOneIn : List.of(40, 40, 1000, 10, 2, 1, 40, 1000)) {
        List<KafkaRecord> batch = new ArrayList<>();
        int inserts = 0;
        while (batch.size() < 80) {
          int id = random.nextInt(model.size() + 20);
          if (random.nextInt(badOneIn) == 0) {
            batch.add(t.insert(-refused.size() - 1, BAD));
            refused.add("cdc.shop.t-0 offset " + batch.get(batch.size() - 1).offset());
          } else if (model.containsKey(id) && random.nextInt(4) == 0) {
            model.remove(id);
            batch.add(t.delete(id));
          } else {
            int value = random.nextInt(100);
            boolean isNew = model.put(id, value) == null;
            inserts += isNew ? 1 : 0;
            batch.add(isNew ? t.insert(id, value) : t.update(id, value));
          }
        }

        Report report = copy.apply(batch);

        assertThat(report.total(counts -> counts.changes(Operation.INSERT))).isEqualTo(inserts);
        assertThat(copy.rows("SELECT id, v FROM t"))
            .containsExactlyInAnyOrderElementsOf(
                model.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList());
        assertThat(copy.rejected())
            .extracting(RejectedRecord::origin)
            .containsExactlyInAnyOrderElementsOf(refused);
      }
    }
  }

  @OnEachServer
  void aRefusedRowIsLookedForWhileItsBatchIsStillDecoded(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    KafkaEvents decoder = new KafkaEvents(Rules.NONE);
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(0, 0));
      copy.database.execute("ALTER TABLE t ADD CHECK (v >= 0)");
      CountingConnector counted = new CountingConnector(copy.database.url());
      BatchLimits pieces = new BatchLimits(1 << 20, 4, 4, Duration.ofHours(1));
      try (Engine engine =
          new Engine(new JdbcDestination(counted), Rules.NONE, Secrecy.NONE, pieces)) {
        Copy.apply(engine, decoder, Deadline.NONE, List.of(t.insert(-1, BAD), t.insert(1, 1)));
        AtomicInteger rows = new AtomicInteger(1);
        AtomicBoolean wentOn = new AtomicBoolean();
        // Without the search, the first piece would be the last statement until the batch is whole.
        counted.beforeStatement(4, () -> wentOn.set(true));

        engine.deliver(
            Deadline.NONE,
            sink -> {
              decoder.decode(KafkaRecord.event(List.of(t.insert(-2, BAD))), sink);
              while (!wentOn.get() && rows.get() < 400) {
                decoder.decode(
                    KafkaRecord.event(List.of(t.insert(rows.incrementAndGet(), 1))), sink);
                LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
              }
              assertThat(wentOn).isTrue();
            });

        assertThat(copy.rows("SELECT sum(v) FROM t")).containsExactly(rows.toString());
        assertThat(copy.rejected()).hasSize(2);
      }
    }
  }

  @OnEachServer
  void aKeylessTableTakesTheRestOnce(Server server) {
    Topic t = new Topic("shop.t", List.of(), "v:int32");
    try (Copy copy =
        new Copy(server).withLimits(new BatchLimits(1 << 20, 2, 4, Duration.ofHours(1)))) {
      copy.apply(t.insert(0));
      copy.database.execute("ALTER TABLE t ADD CHECK (v >= 0)");
      for (int badAt : List.of(0, 5, 9)) {
        List<KafkaRecord> batch = new ArrayList<>();
        while (batch.size() < 10) {
          batch.add(t.insert(batch.size() == badAt ? BAD : 1));
        }
        copy.apply(batch);
        copy.apply(batch);
      }

      assertThat(copy.rows("SELECT v, count(*) FROM t GROUP BY v")).containsExactly("0|1", "1|27");
      assertThat(copy.rejected()).hasSize(3);
    }
  }
}
