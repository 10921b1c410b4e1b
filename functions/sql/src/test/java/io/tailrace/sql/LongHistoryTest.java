package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A key with a long past, of which a batch reads only a little. */
class LongHistoryTest {
  private static final String RULE = "{source: '*', mode: history}";
  private static final String VERSIONS =
      "SELECT id, v, body, _tailrace_operation, _tailrace_valid_from, _tailrace_valid_to FROM t";

  /** One batch reads nothing, so its result is the model for any other way to deliver the same. */
  @OnEachServer
  void lateAndRepeatedChangesEndAsIfTheyHadComeInOrder(Server server) {
    Random random = new Random(5);
    Topic t = Topic.keyed("t", "v:int32", "body:string");
    List<KafkaRecord> records = new ArrayList<>(List.of(t.insert(1, 0, "first")));
    int id = 1;
    for (int v = 1; v < 500; v++) {
      int roll = random.nextInt(40);
      if (roll == 0) {
        records.addAll(List.of(t.delete(id), t.insert(id, v, "again " + v)));
      } else if (roll == 1) {
        records.addAll(List.of(t.leave(id, 3 - id), t.arrive(id, 3 - id, v, Topic.TOASTED)));
        id = 3 - id;
      } else {
        records.add(t.update(id, v, roll == 2 ? "body " + v : Topic.TOASTED));
      }
    }
    List<List<KafkaRecord>> batches = new ArrayList<>(TableSql.chunks(records, 9));
    Collections.shuffle(batches.subList(10, 40), random);
    Collections.rotate(batches, -2);
    batches.add(records.subList(100, 130));
    try (Copy model = new Copy(server).withRules(RULE);
        Copy copy = new Copy(server).withRules(RULE)) {
      model.apply(records);
      batches.forEach(copy::apply);
      assertThat(copy.rows(VERSIONS)).isEqualTo(model.rows(VERSIONS));
      assertThat(copy.gaps("t")).isEmpty();
    }
  }

  /** The old versions are made unreadable, so reading any of them would fail the batch. */
  @OnEachServer
  void aNewChangeReadsNoneOfThePast(Server server) {
    Topic t = Topic.keyed("t", "v:int32", "body:string");
    try (Copy copy = new Copy(server).withRules(RULE)) {
      copy.apply(t.at(5_000_000).insert(1, 0, "kept"));
      copy.apply(IntStream.range(1, 100).mapToObj(v -> t.update(1, v, Topic.TOASTED)).toList());
      copy.database.execute("UPDATE t SET _tailrace_position = 'x' WHERE v < 99");

      copy.apply(t.update(1, 100, Topic.TOASTED));
      copy.database.execute("UPDATE t SET _tailrace_position = 'x' WHERE v < 100");
      assertThat(copy.rows("SELECT v, body FROM t WHERE _tailrace_valid_to IS NULL"))
          .containsExactly("100|kept");
      copy.applyEach(t.delete(1), t.insert(1, 101, "new"), t.update(1, 102, Topic.TOASTED));
      assertThat(copy.rows("SELECT v, body FROM t WHERE _tailrace_valid_to IS NULL"))
          .containsExactly("102|new");
      assertThat(copy.rejected()).isEmpty();
    }
  }
}
