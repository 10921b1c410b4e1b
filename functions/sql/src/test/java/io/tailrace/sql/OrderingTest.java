package io.tailrace.sql;

import static io.tailrace.sql.Topic.TOASTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.merge.TableCounts;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Outcome;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Guarantees 1 and 2 for tables with a key. */
class OrderingTest {
  private static final long HOUR = 3_600_000;
  private static final String ROWS = "SELECT id, v FROM t";

  private final Topic t = Topic.keyed("t", "v:string");

  @OnEachServer
  void foldingKeepsTheOrderOfEachKey(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"), t.insert(2, "a"));
      copy.apply(
          t.delete(2),
          t.insert(3, "b"),
          t.delete(1),
          t.insert(2, "b"),
          t.insert(5, "b"),
          t.delete(5));
      assertThat(copy.rows(ROWS)).containsExactly("2|b", "3|b");
    }
  }

  @OnEachServer
  void aLateRecordNeitherOverwritesNorRevives(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.at(20).update(1, "twenty"));
      assertThat(copy.apply(t.at(10).insert(1, "ten")).total(TableCounts::stale)).isEqualTo(1);
      assertThat(copy.rows(ROWS)).containsExactly("1|twenty");
      copy.applyEach(t.at(30).delete(1), t.at(20).update(1, "twenty"));
      assertThat(copy.rows(ROWS)).isEmpty();
    }
  }

  @OnEachServer
  void aLowerPositionStillAppliesToAnotherKey(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.at(200).insert(2, "b"), t.at(100).insert(1, "a"));
      assertThat(copy.rows(ROWS)).containsExactly("1|a", "2|b");
    }
  }

  @OnEachServer
  void aDeleteNeedsNoTombstoneAndATombstoneNeedsNoDelete(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.applyEach(
          t.insert(1, "a"), t.insert(2, "b"), t.insert(3, "c"), t.delete(1), t.tombstone(2));
      assertThat(copy.rows(ROWS)).containsExactly("3|c");
    }
  }

  @OnEachServer
  void aLateTruncateSparesWhatCameAfterIt(Server server) {
    KafkaRecord old = t.insert(1, "old");
    KafkaRecord older = t.insert(3, "old");
    KafkaRecord truncate = t.truncate();
    try (Copy copy = new Copy(server)) {
      copy.applyEach(old, t.insert(2, "new"), truncate, older, old, truncate);
      assertThat(copy.rows(ROWS)).containsExactly("2|new");
    }
  }

  @OnEachServer
  void aTruncateThatComesBeforeItsTableIsRemembered(Server server) {
    KafkaRecord old = t.insert(1, "old");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.truncate(), old, t.insert(2, "new"));
      assertThat(copy.rows(ROWS)).containsExactly("2|new");
    }
  }

  @OnEachServer
  void changesApplyAfterAFailoverAndTheOldOnesDoNot(Server server) {
    KafkaRecord beforeFailover = t.at(9000, 0).insert(1, "old primary");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(beforeFailover, t.at(10, 5000).update(1, "new primary"), beforeFailover);
      assertThat(copy.rows(ROWS)).containsExactly("1|new primary");
    }
  }

  @OnEachServer
  void aClockThatWentBackLosesNothing(Server server) {
    KafkaRecord first = t.at(10, HOUR).insert(1, "first");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(first, t.at(20, 0).update(1, "second"), first);
      assertThat(copy.rows(ROWS)).containsExactly("1|second");
    }
  }

  @OnEachServer
  void aNewSnapshotOnARecreatedTopicApplies(Server server) {
    List<KafkaRecord> old =
        List.of(t.at(9000, 0).insert(1, "old"), t.insert(2, "old"), t.delete(2));
    try (Copy copy = new Copy(server)) {
      copy.apply(old);
      copy.apply(
          t.recreated().at(10, HOUR).snapshot("first", 2, "new"),
          t.again().snapshot("last", 1, "new"));
      copy.apply(old);
      assertThat(copy.rows(ROWS)).containsExactly("1|new", "2|new");
    }
  }

  @OnEachServer
  void aSnapshotsClockMakesNoStreamedChangeStale(Server server) {
    try (Copy copy = new Copy(server)) {
      for (Topic.Connector connector : Topic.Connector.values()) {
        String table = "of_" + connector.name().toLowerCase(Locale.ROOT);
        Topic skewed = Topic.keyed(table, "v:string").from(connector).withSnapshotSkew(HOUR);
        KafkaRecord read = skewed.snapshot("last", 1, "old");
        copy.applyEach(read, skewed.onPartition(1).update(1, "new"), read);
        assertThat(copy.rows("SELECT v FROM " + table)).as(connector.name()).containsExactly("new");
      }
    }
  }

  @OnEachServer
  void aChangeLogHoldsEachChangeOfATransactionOnceAndInOrder(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: '*', mode: change_log}")) {
      for (Topic.Connector connector : EnumSet.range(Topic.Connector.MYSQL, Topic.Connector.DB2)) {
        String table = "of_" + connector.name().toLowerCase(Locale.ROOT);
        Topic one = Topic.keyed(table, "v:string").from(connector);
        List<String> values = List.of("open", "held", "open", "held", "done");
        List<KafkaRecord> sent = values.stream().map(v -> one.then().update(1, v)).toList();
        copy.apply(sent.subList(2, 5));
        copy.apply(sent);
        one.pause(30);
        sent.forEach(record -> copy.apply(one.repeat(record, null)));
        assertThat(
                copy.database.rows("SELECT after_v FROM " + table + " ORDER BY _tailrace_change"))
            .as(connector.name())
            .extracting(row -> row.get(0))
            .isEqualTo(values);
      }
    }
  }

  @OnEachServer
  void aChangeLogKnowsTheRepeatsOfALargeTransactionAndOfThoseBesideIt(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: '*', mode: change_log}")) {
      t.from(Topic.Connector.MYSQL);
      // Their markers share a page, which the large transaction splits.
      List<List<KafkaRecord>> transactions =
          List.of(
              List.of(t.insert(0, "first")),
              List.of(t.update(0, "second")),
              IntStream.rangeClosed(1, 1000)
                  .mapToObj(id -> t.at(1100).then().insert(id, "x"))
                  .toList(),
              List.of(t.update(0, "last")));
      transactions.forEach(copy::apply);

      t.pause(30);
      transactions.forEach(
          sent -> copy.apply(sent.stream().map(one -> t.repeat(one, null)).toList()));

      assertThat(copy.rows("SELECT count(*) FROM t")).containsExactly("1003");
    }
  }

  @OnEachServer
  void aTombstoneRemovesItsRowWhenTheDeliveryOfItsDeleteFailed(Server server) {
    try (Copy copy = new Copy(server)) {
      KafkaEvents events = new KafkaEvents(Rules.NONE);
      copy.apply(t.insert(1, "a"), t.insert(2, "b"));
      byte[] delete = KafkaRecord.event(List.of(t.delete(1)));
      byte[] tombstone = KafkaRecord.event(List.of(t.tombstone(1)));
      Consumer<DecodeContext> cutShort =
          sink -> {
            events.decode(delete, sink);
            throw new IllegalStateException("cut short");
          };
      assertThatThrownBy(() -> copy.engine().deliver(Deadline.NONE, cutShort))
          .hasMessage("cut short");

      // Compaction has removed the delete meanwhile.
      copy.engine().deliver(Deadline.NONE, sink -> events.decode(tombstone, sink));

      assertThat(copy.rows(ROWS)).containsExactly("2|b");
    }
  }

  @OnEachServer
  void aLargeValueSurvivesFolding(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "large"), t.update(1, TOASTED));
      assertThat(copy.rows(ROWS)).containsExactly("1|large");
    }
  }

  @OnEachServer
  void aValueIsMissingUntilItsLateChangeFillsItIn(Server server) {
    KafkaRecord insert = t.insert(1, "first");
    KafkaRecord update = t.update(1, "second");
    try (Copy copy = new Copy(server)) {
      assertThat(copy.apply(t.update(1, TOASTED)).total(TableCounts::missingValues)).isEqualTo(1);
      assertThat(copy.rows(ROWS)).containsExactly("1|null");
      copy.applyEach(insert, update, insert);
      assertThat(copy.rows(ROWS)).containsExactly("1|second");
    }
  }

  @OnEachServer
  void aLargeValueFollowsKeyChangesAcrossPartitions(Server server) {
    KafkaRecord insert = t.insert(1, "large");
    KafkaRecord leaveFirst = t.leave(1, 2);
    KafkaRecord arriveSecond = t.onPartition(1).arrive(1, 2, TOASTED);
    KafkaRecord leaveSecond = t.leave(2, 3);
    KafkaRecord arriveThird = t.onPartition(2).arrive(2, 3, TOASTED);
    try (Copy copy = new Copy(server)) {
      copy.applyEach(arriveThird, arriveSecond, leaveSecond, insert, leaveFirst);
      assertThat(copy.rows(ROWS)).containsExactly("3|large");
    }
  }

  @OnEachServer
  void twoRowsThatLeftOneKeyKeepTheirValuesWhenItsPartitionLags(Server server) {
    KafkaRecord insert = t.insert(1, "first");
    KafkaRecord firstLeaves = t.leave(1, 2);
    KafkaRecord firstArrives = t.onPartition(1).arrive(1, 2, TOASTED);
    KafkaRecord insertAgain = t.onPartition(0).insert(1, "second");
    KafkaRecord secondLeaves = t.leave(1, 3);
    KafkaRecord secondArrives = t.onPartition(2).arrive(1, 3, TOASTED);
    try (Copy copy = new Copy(server)) {
      copy.applyEach(insert, secondArrives, secondArrives);
      copy.applyEach(firstLeaves, insertAgain, secondLeaves, firstArrives);
      assertThat(copy.rows(ROWS)).containsExactly("2|first", "3|second");
      assertThat(copy.gaps("t")).isEmpty();
    }
  }

  @OnEachServer
  void aDeleteTakesARowThatWasCommittedJustAfterItLooked(Server server) {
    KafkaRecord first = t.insert(9, "z");
    KafkaRecord insert = t.insert(1, "a");
    try (Copy copy = new Copy(server)) {
      CountingConnector connector = new CountingConnector(copy.database.url());
      try (Engine deleter = copy.secondEngine(connector)) {
        Copy.apply(deleter, Deadline.NONE, List.of(first, t.at(1).delete(8)));
        // The bad record makes the deleter send its writes, and read, before it reaches the gate.
        KafkaRecord bad = new KafkaRecord("other", 0, 0, null, "{", Map.of());
        Report meanwhile = new Report();
        connector.beforeStatement(2, () -> meanwhile.add(copy.apply(insert)));
        Copy.apply(deleter, Deadline.NONE, List.of(t.at(9000).delete(1), bad));
        assertThat(meanwhile.records(Outcome.APPLIED)).isOne();
      }
      assertThat(copy.rows(ROWS)).containsExactly("9|z");
    }
  }

  @OnEachServer
  void oldMarkersArePruned(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.delete(1), t.delete(2));
      copy.database.execute("UPDATE tailrace_markers SET written_at = written_at - 31 * 86400");
      copy.withRules().apply(t.delete(3));
      assertThat(copy.rows("SELECT count(*) FROM tailrace_markers")).containsExactly("1");
    }
  }

  @OnEachServer
  void aMarkerOutlivesTheSetAsideRecordThatItGuardsAgainst(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.withRules("{source: shop.t, columns: {v: int}}")
          .applyEach(t.insert(1, "word"), t.delete(1));
      copy.database.execute(
          "UPDATE tailrace_markers SET written_at = written_at - 40 * 86400",
          "UPDATE tailrace_rejected SET sequence_number = sequence_number - 40 * 86400000000");
      copy.withRules().apply(t.insert(2, "b"));
      copy.replay();
      assertThat(copy.rows(ROWS)).containsExactly("2|b");
      assertThat(copy.rejected()).isEmpty();
    }
  }
}
