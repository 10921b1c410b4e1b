package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.model.Change.Operation;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The start of a large batch is written while its end is decoded, whatever that end turns out to
 * be.
 */
class LargeBatchTest {
  private static final String COUNTS = "SELECT v, count(*) FROM t GROUP BY v";

  private final Topic t = Topic.keyed("t", "v:int32");

  /** Lets the engine learn the table, after which it writes ahead. */
  private void warm(Copy copy) {
    copy.apply(t.insert(0, 0), t.delete(0));
  }

  private List<KafkaRecord> inserts() {
    return new ArrayList<>(IntStream.rangeClosed(1, 500).mapToObj(id -> t.insert(id, 1)).toList());
  }

  @OnEachServer
  void itsEndMayChangeRowsOfItsStart(Server server) {
    try (Copy copy = new Copy(server)) {
      warm(copy);
      List<KafkaRecord> batch = inserts();
      batch.addAll(
          List.of(t.update(1, 2), t.delete(2), t.delete(3), t.insert(3, 3), t.at(1).update(4, 9)));
      Report report = copy.apply(batch);
      assertThat(copy.rows(COUNTS)).containsExactly("1|497", "2|1", "3|1");
      assertThat(report.total(counts -> counts.changes(Operation.INSERT))).isEqualTo(501);
    }
  }

  @OnEachServer
  void itsEndMayNeedDdlOrATruncateOrBeRefused(Server server) {
    try (Copy copy = new Copy(server)) {
      warm(copy);
      List<KafkaRecord> batch = inserts();
      batch.addAll(List.of(t.truncate(), t.insert(0, 5)));
      copy.apply(batch);
      assertThat(copy.rows(COUNTS)).containsExactly("5|1");

      warm(copy.withRules());
      batch = inserts();
      batch.add(t.columns("id:int32", "v:int64").insert(0, 1L << 40));
      copy.apply(batch);
      assertThat(copy.rows(COUNTS)).containsExactly("1099511627776|1", "1|500");

      copy.database.execute("ALTER TABLE t ADD CHECK (v <> 7)");
      copy.apply(t.update(0, 0));
      copy.apply(
          IntStream.rangeClosed(1, 500)
              .mapToObj(id -> t.update(id, id == 9 || id == 499 ? 7 : 2))
              .toList());
      assertThat(copy.rows(COUNTS)).containsExactly("0|1", "1|2", "2|498");
      assertThat(copy.rejected()).hasSize(2);
    }
  }

  @OnEachServer
  void itsStartNeverOverwritesAnotherWritersNewerChange(Server server) {
    try (Copy copy = new Copy(server);
        Engine other = copy.secondEngine()) {
      warm(copy);
      List<KafkaRecord> batch =
          IntStream.rangeClosed(1, 500).mapToObj(id -> t.update(id, 1)).toList();
      Copy.apply(other, Deadline.NONE, List.of(t.update(1, 2), t.delete(2)));
      copy.apply(batch);
      assertThat(copy.rows(COUNTS)).containsExactly("1|498", "2|1");
    }
  }

  @OnEachServer
  void itsStartIsUndoneIfTheDecoderFails(Server server) {
    try (Copy copy = new Copy(server)) {
      warm(copy);
      byte[] event = KafkaRecord.event(inserts());
      assertThatThrownBy(
              () ->
                  copy.engine()
                      .deliver(
                          Deadline.NONE,
                          sink -> {
                            new KafkaEvents(Rules.NONE).decode(event, sink);
                            throw new IllegalStateException("cut off");
                          }))
          .hasMessage("cut off");
      copy.apply(t.insert(0, 4));
      assertThat(copy.rows(COUNTS)).containsExactly("4|1");
    }
  }

  @OnEachServer
  void itsStartIsWrittenAgainForATableThatHasSilentlyChanged(Server server) {
    Topic prices = Topic.keyed("t", "v:float64");
    try (Copy copy = new Copy(server).withLimits(new BatchLimits(1 << 20, 1, 2, Duration.ZERO))) {
      copy.apply(prices.insert(0, 1.0));
      copy.database.execute(
          server == Server.POSTGRES
              ? "ALTER TABLE t ALTER v TYPE int"
              : "ALTER TABLE t MODIFY v int");

      copy.apply(prices.insert(1, 1.5), prices.insert(2, 1.5), prices.insert(3, 1.5));

      assertThat(copy.rows("SELECT id FROM t WHERE v = 1.5")).containsExactly("1", "2", "3");
    }
  }

  @OnEachServer
  void aFailureToPruneCountsNothingTwice(Server server) {
    try (Copy copy = new Copy(server)) {
      warm(copy);
      copy.database.execute("ALTER TABLE tailrace_rejected RENAME TO out_of_reach");

      Report report = copy.withRules().apply(t.insert(1, 1));

      assertThat(report.total(counts -> counts.changes(Operation.INSERT))).isEqualTo(1);
      assertThat(copy.rows(COUNTS)).containsExactly("1|1");
    }
  }
}
