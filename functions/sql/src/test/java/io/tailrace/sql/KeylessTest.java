package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Gap;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A table without a key takes each change once. */
class KeylessTest {
  private static final String ROWS = "SELECT n, v FROM t";

  private final Topic t = new Topic("shop.t", List.of(), "n:int32", "v:string");

  @OnEachServer
  void twinsAreDeletedOneAtATime(Server server) {
    List<KafkaRecord> batch = List.of(t.insert(1, "x"), t.insert(1, "x"), t.delete(1, "x"));
    try (Copy copy = new Copy(server)) {
      copy.apply(batch);
      copy.apply(batch);
      assertThat(copy.rows(ROWS)).containsExactly("1|x");
    }
  }

  @OnEachServer
  void twinsAtOnePositionAreToldFromARestartsRepeats(Server server) {
    List<KafkaRecord> copied =
        List.of(t.insert(1, "x"), t.again().insert(1, "x"), t.again().insert(1, "x"));
    try (Copy copy = new Copy(server)) {
      copy.apply(copied.subList(0, 2));
      t.pause(30);
      copied.forEach(record -> copy.apply(t.repeat(record, null)));
      copied.forEach(record -> copy.apply(t.repeat(record, "third run")));
      assertThat(copy.rows(ROWS)).containsExactly("1|x", "1|x", "1|x");
    }
  }

  @OnEachServer
  void aDeleteWaitsForItsRowButTakesNoLaterOne(Server server) {
    KafkaRecord insert = t.insert(1, "x");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.onPartition(1).delete(1, "x"), insert, t.delete(2, "y"), t.insert(2, "y"));
      assertThat(copy.rows(ROWS)).containsExactly("2|y");
    }
  }

  @OnEachServer
  void aNewSnapshotReplacesTheRows(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.snapshot("first", 1, "x"), t.again().snapshot("true", 1, "x"));
      copy.apply(
          t.again().snapshot("first", 1, "x"),
          t.again().snapshot("last", 1, "x"),
          t.insert(2, "y"));
      assertThat(copy.rows(ROWS)).containsExactly("1|x", "1|x", "2|y");
      copy.apply(t.snapshot("last", 2, "y"));
      assertThat(copy.rows(ROWS)).containsExactly("2|y");
    }
  }

  @OnEachServer
  void aDeleteWithoutItsRowMarksTheTableUntilTheRowComes(Server server) {
    KafkaRecord insert = t.insert(1, "x");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.onPartition(1).updateFrom(List.of(1, "x"), 1, "y"));
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.UNMATCHED_DELETE);
      copy.apply(insert);
      assertThat(copy.rows(ROWS)).containsExactly("1|y");
      assertThat(copy.gaps("t")).isEmpty();
    }
  }

  @OnEachServer
  void aSnapshotWithoutALogReplacesTheRowsAndMarksTheTable(Server server) {
    t.from(Topic.Connector.UNKNOWN).withSnapshotSkew(3_600_000);
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.snapshot("first", 1, "x"), t.snapshot("last", 2, "y"), t.delete(2, "y"));
      assertThat(copy.gaps("t")).isEmpty();
      copy.applyEach(t.insert(3, "z"), t.snapshot("last", 1, "x"));
      assertThat(copy.rows(ROWS)).containsExactly("1|x");
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @OnEachServer
  void aSnapshotWithNoFirstRowIsToldFromItsRestartByTheRun(Server server) {
    KafkaRecord first = t.snapshot("true", 1, "x");
    KafkaRecord second = t.again().snapshot("true", 2, "y");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.repeat(first, "one"), t.repeat(first, "two"), t.repeat(second, "two"));
      assertThat(copy.rows(ROWS)).containsExactly("1|x", "2|y");
    }
  }

  @OnEachServer
  void aStreamedRowThatABlockingSnapshotMayHaveReadMarksTheTable(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.at(100, 500).snapshot("last", 1, "x"), t.at(110, 490).insert(2, "y"));
      assertThat(copy.gaps("t")).isEmpty();
      copy.apply(t.at(120, 495).insert(1, "x"));
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @OnEachServer
  void anEmptiedTableTakesItsRecordsAgain(Server server) {
    KafkaRecord[] all = {t.insert(1, "x"), t.insert(2, "y"), t.delete(2, "y"), t.insert(3, "z")};
    try (Copy copy = new Copy(server)) {
      copy.apply(all);
      copy.database.execute("TRUNCATE TABLE t");
      copy.applyEach(all);
      assertThat(copy.rows(ROWS)).containsExactly("1|x", "3|z");
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.ROWS_REMOVED);
    }
  }

  @OnEachServer
  void aTableThatItsSourceEmptiedTakesNothingAgain(Server server) {
    KafkaRecord insert = t.insert(1, "x");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(insert, t.delete(1, "x"), insert);
      assertThat(copy.rows(ROWS)).isEmpty();
      assertThat(copy.gaps("t")).isEmpty();
    }
  }

  @OnEachServer
  void aTableThatLostSomeRowsIsMarked(Server server) {
    KafkaRecord[] all = {t.insert(1, "x"), t.insert(2, "y")};
    try (Copy copy = new Copy(server)) {
      copy.apply(all);
      copy.database.execute("DELETE FROM t WHERE n = 2");
      copy.apply(all);
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.ROWS_REMOVED);
    }
  }

  @OnEachServer
  void rowsAreFoundAfterColumnsComeAndGo(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "x"), t.insert(2, "y"), t.insert(3, "z"));
      t.columns("n:int32", "v:string", "region:string");
      copy.apply(t.delete(1, "x", null));
      t.columns("n:string", "region:string");
      copy.apply(t.updateFrom(Arrays.asList("2", null), "20", "V"));
      assertThat(copy.rows("SELECT n, region FROM t")).containsExactly("20|V", "3|null");
    }
  }

  @OnEachServer
  void anAdoptedTablesOwnRowsCanBeDeleted(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t, destination: t}")) {
      copy.database.execute(
          "CREATE TABLE t (n int, v varchar(9))",
          "INSERT INTO t VALUES (1, 'x'), (1, 'x'), (1, 'X')");
      copy.apply(t.delete(1, "x"), t.insert(2, "y"));
      assertThat(copy.rows(ROWS)).containsExactly("1|X", "1|x", "2|y");
    }
  }

  @OnEachServer
  void aDroppedTableTakesTheSameChangesAgain(Server server) {
    KafkaRecord insert = t.insert(1, "x");
    try (Copy copy = new Copy(server)) {
      copy.apply(insert);
      copy.database.execute("DROP TABLE t");
      copy.apply(insert);
      assertThat(copy.rows(ROWS)).containsExactly("1|x");
    }
  }

  @OnEachServer
  void anUpdateWithoutItsOldRowIsSetAside(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "x"), t.update(1, "y"));
      assertThat(copy.rows(ROWS)).containsExactly("1|x");
      assertThat(copy.rejected())
          .extracting(r -> r.rejection().reason())
          .containsExactly(Reason.BAD_KEY);
    }
  }

  @OnEachServer
  void changesAreTakenOnceAlsoWhereThousandsLieCloseInTheLog(Server server) {
    Topic dense = new Topic("shop.dense", List.of(), "v:int32");
    List<KafkaRecord> all = IntStream.range(0, 2400).mapToObj(i -> dense.insert(i % 2)).toList();
    try (Copy copy = new Copy(server)) {
      for (int to = 400; to <= all.size(); to += 400) {
        copy.apply(all.subList(Math.max(0, to - 500), to));
      }
      copy.apply(all);

      assertThat(copy.rows("SELECT v, count(*) FROM dense GROUP BY v"))
          .containsExactly("0|1200", "1|1200");
      // The page has been split by now.
      assertThat(copy.rows("SELECT count(*) FROM tailrace_markers")).containsExactly("2401");
    }
  }

  /** A release that spelled these otherwise would take a repeated change a second time. */
  @OnEachServer
  void theMarkersOfTakenChangesKeepTheirStoredForm(Server server) {
    Topic pinned = new Topic("shop.pinned", List.of(), "v:int32");
    try (Copy copy = new Copy(server)) {
      copy.apply(pinned.snapshot("last", 1), pinned.updateFrom(List.of(1), 2), pinned.insert(3));

      assertThat(copy.rows("SELECT marker, data FROM tailrace_markers"))
          .filteredOn(marker -> marker.startsWith("74"))
          .containsExactly(
              "74302d302d30|0284f986a2c7e185a8be010099bd80f0f0cab7e04e1c01d1d3ecbfd681d3ed86010100a7cd899f"
                  + "0e0281878ffe9eca9cc318",
              "74323130363639373038323533|01bcb6f1afd6c1fcb9c20100");
    }
  }

  @OnEachServer
  void aRowIsFoundHoweverItsIntervalIsSpelt(Server server) {
    Topic spans =
        new Topic("shop.spans", List.of(), "span:string:'name':'io.debezium.time.Interval'");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(spans.insert("1 day"), spans.insert("2 days"), spans.delete("P0Y0M1DT0H0M0S"));
      assertThat(copy.rows("SELECT concat(span, '') FROM spans")).containsExactly("2 days");
    }
  }
}
