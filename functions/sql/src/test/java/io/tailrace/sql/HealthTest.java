package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Report;
import io.tailrace.model.Gap;
import io.tailrace.model.SourceTable;
import io.tailrace.storage.Health;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A table is marked while its events show a gap, and no longer. */
class HealthTest {
  private final Topic t = Topic.keyed("items", "note:string");

  private static List<Gap.Kind> gaps(Copy copy) {
    return copy.engine().status().stream()
        .flatMap(table -> table.reasons().stream())
        .map(Health.Reason::kind)
        .toList();
  }

  @OnEachServer
  void aValueThatNeverCameMarksTheTableUntilItDoes(Server server) {
    KafkaRecord first = t.insert(1, "large");
    KafkaRecord second = t.insert(2, "large");
    try (Copy copy = new Copy(server)) {
      Report report = copy.apply(t.update(1, Topic.TOASTED), t.update(2, Topic.TOASTED));
      assertThat(report.needingRepair()).containsOnlyKeys("items");
      assertThat(gaps(copy)).containsExactly(Gap.Kind.MISSING_VALUE, Gap.Kind.JOINED_MIDSTREAM);
      copy.apply(first);
      assertThat(gaps(copy)).containsExactly(Gap.Kind.MISSING_VALUE, Gap.Kind.JOINED_MIDSTREAM);
      assertThat(copy.apply(second).needingRepair()).isEmpty();
      assertThat(gaps(copy)).isEmpty();
      assertThat(copy.rows("SELECT id, note FROM items")).containsExactly("1|large", "2|large");
    }
  }

  @OnEachServer
  void aNewerValueOrADeleteAlsoFillsTheGap(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(
          t.insert(1, Topic.TOASTED), t.insert(2, Topic.TOASTED), t.insert(3, Topic.TOASTED));
      copy.apply(t.update(1, "new"), t.delete(2));
      assertThat(gaps(copy)).containsExactly(Gap.Kind.MISSING_VALUE);
      copy.apply(t.truncate());
      assertThat(gaps(copy)).isEmpty();
    }
  }

  @OnEachServer
  void aStreamJoinedInTheMiddleIsMarkedUntilAnOperatorClearsIt(Server server) {
    for (String mode : List.of("mirror", "soft_delete", "history")) {
      try (Copy copy = new Copy(server).withRules("{source: items, mode: " + mode + "}")) {
        copy.applyEach(t.insert(9, "new"), t.update(1, "old"));
        assertThat(gaps(copy)).as(mode).containsExactly(Gap.Kind.JOINED_MIDSTREAM);
        assertThat(copy.engine().clearHealth("items")).isTrue();
        copy.apply(t.update(1, "again"));
        assertThat(gaps(copy)).isEmpty();
      }
    }
  }

  @OnEachServer
  void oneLostInsertAmongManyRowsMarksTheTable(Server server) {
    for (boolean deleted : List.of(false, true)) {
      try (Copy copy = new Copy(server)) {
        copy.apply(IntStream.range(0, 1000).mapToObj(id -> t.insert(id, "new")).toList());
        copy.apply(IntStream.range(0, 500).mapToObj(id -> t.update(id, "changed")).toList());
        assertThat(gaps(copy)).isEmpty();

        KafkaRecord lost = t.insert(1000, "new");
        copy.apply(
            IntStream.rangeClosed(500, 1000)
                .mapToObj(id -> deleted ? t.delete(id) : t.update(id, "changed"))
                .toList());
        assertThat(gaps(copy)).containsExactly(Gap.Kind.JOINED_MIDSTREAM);

        copy.apply(lost);
        assertThat(gaps(copy)).isEmpty();
        assertThat(copy.rows("SELECT note, count(*) FROM items GROUP BY note"))
            .containsExactly(deleted ? "changed|500" : "changed|1001");
      }
    }
  }

  @Test
  void aCopyThatItsOwnerHasPartitionedTakesUpdatesAndShowsALostInsert() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      copy.apply(t.insert(1, "new"));
      copy.database.execute(
          "CREATE TABLE parts (LIKE items INCLUDING ALL) PARTITION BY RANGE (id)",
          "CREATE TABLE part PARTITION OF parts DEFAULT",
          "INSERT INTO parts SELECT * FROM items",
          "DROP TABLE items",
          "ALTER TABLE parts RENAME TO items");

      copy.apply(t.update(1, "changed"));
      assertThat(gaps(copy)).isEmpty();
      copy.apply(t.update(2, "changed"));

      assertThat(gaps(copy)).containsExactly(Gap.Kind.JOINED_MIDSTREAM);
      assertThat(copy.rows("SELECT id, note FROM items")).containsExactly("1|changed", "2|changed");
    }
  }

  @OnEachServer
  void onlyASnapshotOverEarlierRowsMarksTheTableInEitherOrder(Server server) {
    List<KafkaRecord> first =
        List.of(t.at(100).snapshot("first", 1, "a"), t.again().snapshot("last", 2, "a"));
    List<KafkaRecord> streamed = List.of(t.update(1, "b"));
    List<KafkaRecord> second = List.of(t.at(90_000).snapshot("last", 1, "c"));
    try (Copy copy = new Copy(server)) {
      List.of(streamed, first, first).forEach(copy::apply);
      assertThat(gaps(copy)).isEmpty();
      copy.apply(second);
      assertThat(gaps(copy)).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
    try (Copy copy = new Copy(server)) {
      List.of(second, first).forEach(copy::apply);
      assertThat(gaps(copy)).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @OnEachServer
  void aDecoderMarksATableThatDoesNotExistYet(Server server) {
    SourceTable source = new SourceTable("cdc", "app", "shop", "items");
    Gap gap = new Gap(Gap.Kind.VANISHED_FILE, "s3://bucket/a.csv", "A file was gone.");
    try (Copy copy = new Copy(server)) {
      copy.engine().deliver(Deadline.NONE, sink -> sink.openGap(source, gap));
      copy.apply(t.insert(1, "a"));
      assertThat(gaps(copy)).containsExactly(Gap.Kind.VANISHED_FILE);
      copy.engine().deliver(Deadline.NONE, sink -> sink.closeGap(source, gap));
      assertThat(gaps(copy)).isEmpty();
    }
  }

  @OnEachServer
  void shuffledAndRepeatedTrafficLeavesNoMark(Server server) {
    List<KafkaRecord> records = new ArrayList<>();
    for (int id = 1; id <= 80; id++) {
      records.addAll(List.of(t.insert(id, "large"), t.update(id, Topic.TOASTED)));
      if (id % 3 == 0) {
        records.addAll(List.of(t.delete(id), t.tombstone(id)));
      } else if (id % 7 == 0) {
        records.addAll(List.of(t.leave(id, id + 1000), t.arrive(id, id + 1000, Topic.TOASTED)));
      }
    }
    records.addAll(List.copyOf(records.subList(0, 50)));
    Collections.shuffle(records, new Random(1));
    for (String mode : List.of("mirror", "history")) {
      try (Copy copy = new Copy(server).withRules("{source: items, mode: " + mode + "}")) {
        for (int from = 0; from < records.size(); from += 40) {
          copy.apply(records.subList(from, Math.min(from + 40, records.size())));
        }
        assertThat(gaps(copy)).as(mode).isEmpty();
      }
    }
  }
}
