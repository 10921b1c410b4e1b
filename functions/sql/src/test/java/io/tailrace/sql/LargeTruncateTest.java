package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A truncate of more rows than one transaction takes. */
class LargeTruncateTest {
  private static final int DOUBLINGS = 16;
  private static final int LAST = 1 << DOUBLINGS;

  /** Stands for a function that is killed. */
  private static final class Crash extends RuntimeException {}

  private static void fill(Copy copy, Topic t) {
    copy.apply(t.insert(1, 0, "old"));
    String others =
        String.join(
            ", ",
            copy.database.values(
                ("SELECT column_name FROM information_schema.columns WHERE table_schema = '%s'"
                        + " AND table_name = 't' AND column_name NOT IN ('id', '_tailrace_row')")
                    .formatted(copy.database.name())));
    for (int i = 0; i < DOUBLINGS; i++) {
      copy.database.execute(
          "INSERT INTO t (id, %s) SELECT id + %d, %1$s FROM t".formatted(others, 1 << i));
    }
  }

  /** Delivers records to a function that dies before its transaction of this number. */
  private static void crash(Copy copy, int transaction, List<KafkaRecord> records) {
    AtomicInteger begun = new AtomicInteger();
    Consumer<String> dying =
        method -> {
          if (method.equals("transaction") && begun.incrementAndGet() == transaction) {
            throw new Crash();
          }
        };
    try (Engine engine = copy.watchedEngine(dying)) {
      assertThatThrownBy(() -> Copy.apply(engine, Deadline.NONE, records))
          .isInstanceOf(Crash.class);
    }
  }

  private static long count(Copy copy, String condition) {
    return Long.parseLong(copy.rows("SELECT count(*) FROM t WHERE " + condition).get(0));
  }

  @OnEachServer
  void itGoesOnAfterCrashesAndSparesWhatFollowsIt(Server server) {
    Topic t = Topic.keyed("t", "v:int32", "body:string");
    try (Copy copy = new Copy(server)) {
      fill(copy, t);
      List<KafkaRecord> records =
          List.of(t.truncate(), t.insert(2, 1, "new"), t.update(LAST, 1, Topic.TOASTED));
      crash(copy, 2, records);
      long left = count(copy, "v = 0");
      assertThat(left).isBetween(1L, LAST - 2L);
      crash(copy, 3, records);
      assertThat(count(copy, "v = 0")).isBetween(1L, left - 1);

      // As with a file, whose checkpoint says that all of it has been read.
      copy.engine().deliver(Deadline.NONE, sink -> {});
      assertThat(copy.rows("SELECT id, body FROM t")).containsExactly("2|new", LAST + "|null");
    }
  }

  @Test
  void everyOtherKindOfTableFinishesToo() {
    Map.of(
            "soft_delete",
            "NOT _tailrace_deleted",
            "history",
            "_tailrace_valid_to IS NULL",
            "mirror",
            "TRUE")
        .forEach(
            (mode, current) -> {
              Topic t =
                  new Topic(
                      "shop.t",
                      mode.equals("mirror") ? List.of() : List.of("id"),
                      "id:int32",
                      "v:int32",
                      "body:string");
              try (Copy copy =
                  new Copy(Server.POSTGRES).withRules("{source: '*', mode: " + mode + "}")) {
                fill(copy, t);
                List<KafkaRecord> records = List.of(t.truncate(), t.insert(LAST, 1, "new"));
                crash(copy, 2, records);
                copy.apply(records);
                assertThat(copy.rows("SELECT body FROM t WHERE " + current))
                    .as(mode)
                    .containsExactly("new");
              }
            });
  }
}
