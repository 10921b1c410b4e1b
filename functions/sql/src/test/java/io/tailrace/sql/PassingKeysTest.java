package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.kafka.Message;
import io.tailrace.engine.Deadline;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Rows that take each other's keys in one transaction, as a deferrable key allows. */
class PassingKeysTest {
  private static final long COMMIT = 5000;

  private final List<Change> changes = new ArrayList<>();
  private final Schema schema =
      new Schema(
          List.of(new Column("id", ColumnType.INT64), new Column("v", ColumnType.TEXT)),
          List.of("id"));
  private final SourceTable table = SourceTable.of("shop", "steps");
  private final Origin origin = new Message("steps", 0, 0, 0, null, null, List.of());

  private Position next(long commit, boolean newPlace) {
    long place = newPlace ? changes.size() + 1 : changes.size();
    Position.Log log = new Position.Log(1, 0, commit, place, 0, Position.Grade.SHARED);
    return new Position(log, commit, 1, changes.size(), 0, 0);
  }

  private Row row(long id, String value) {
    return new Row(schema, new Object[] {id, value});
  }

  private void write(long commit, Operation operation, long id, String value) {
    changes.add(
        new Change.Upsert(origin, table, next(commit, true), operation, row(id, value), null));
  }

  private void keyChange(long from, long to, String value) {
    changes.add(
        new Change.Delete(origin, table, next(COMMIT, true), row(from, value), row(to, value)));
    changes.add(
        new Change.Upsert(
            origin,
            table,
            next(COMMIT, false),
            Operation.INSERT,
            row(to, value),
            row(from, value)));
  }

  private void shiftAllAndMoveOneTwice() {
    for (int id = 1; id <= 3; id++) {
      write(id, Operation.INSERT, id, "v" + id);
    }
    write(4, Operation.INSERT, 10, "x");
    write(COMMIT, Operation.UPDATE, 2, "v2 changed");
    keyChange(1, 2, "v1");
    keyChange(2, 3, "v2 changed");
    keyChange(3, 4, "v3");
    keyChange(10, 11, "x");
    write(COMMIT, Operation.UPDATE, 11, "y");
    keyChange(11, 12, "y");
  }

  private static void deliver(Copy copy, List<Change> all, int size) {
    for (int from = 0; from < all.size(); from += size) {
      List<Change> batch = all.subList(from, Math.min(all.size(), from + size));
      copy.engine().deliver(Deadline.NONE, sink -> batch.forEach(sink::accept));
    }
  }

  @OnEachServer
  void allSurviveInAnyOrder(Server server) {
    shiftAllAndMoveOneTwice();
    for (int seed = 0; seed < 8; seed++) {
      try (Copy copy = new Copy(server)) {
        deliver(copy, changes, seed == 0 ? changes.size() : 1 + seed % 4);
        assertThat(copy.rows("SELECT id, v FROM steps"))
            .as("seed %d", seed)
            .containsExactly("12|y", "2|v1", "3|v2 changed", "4|v3");
        Collections.shuffle(changes, new Random(seed));
        deliver(copy, changes, 3);
        assertThat(copy.rows("SELECT id, v FROM steps"))
            .as("again, seed %d", seed)
            .containsExactly("12|y", "2|v1", "3|v2 changed", "4|v3");
      }
    }
  }

  /** The key change has the same place and row number as the update before it. */
  @OnEachServer
  void anOldUpdateInACompressedBinlogIsNoRowThatTookTheKey(Server server) {
    Topic t = Topic.keyed("steps", "v:string").from(Topic.Connector.MYSQL);
    KafkaRecord insert = t.insert(9, "a");
    KafkaRecord first = t.update(9, "b");
    KafkaRecord second = t.then().update(9, "c");
    KafkaRecord leave = t.then().then().leaveAs(new Object[] {9, "c"}, 4);
    KafkaRecord arrive = t.arrive(9, 4, "c");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(insert, first, second, leave, arrive, first, second);

      assertThat(copy.rows("SELECT id, v FROM steps")).containsExactly("4|c");
    }
  }

  @OnEachServer
  void allAreCurrentInAHistoryOrSoftDeleteTable(Server server) {
    shiftAllAndMoveOneTwice();
    Map<String, String> current =
        Map.of("history", "_tailrace_valid_to IS NULL", "soft_delete", "NOT _tailrace_deleted");
    current.forEach(
        (mode, test) -> {
          try (Copy copy = new Copy(server).withRules("{source: steps, mode: " + mode + "}")) {
            deliver(copy, changes, 4);
            deliver(copy, changes, 5);
            assertThat(copy.rows("SELECT id, v FROM steps WHERE " + test))
                .as(mode)
                .containsExactly("12|y", "2|v1", "3|v2 changed", "4|v3");
          }
        });
  }
}
