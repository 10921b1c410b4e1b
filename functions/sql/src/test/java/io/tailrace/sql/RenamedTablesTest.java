package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Rejection.Reason;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A hidden table's rows under a new name, and the tables that must not be taken for them. */
class RenamedTablesTest {
  private static final String MASK = "{source: shop.t, mask: {pin: redact}}";
  private static final String EXCLUDE = "{source: shop.t, exclude: true}";

  private final MigratingSource source = new MigratingSource();

  /** Each record meets a new process, which knows only what the destination has stored. */
  private static void deliver(Copy copy, List<KafkaRecord> records, String... rules) {
    for (KafkaRecord record : records) {
      copy.withRules(rules).retrying().apply(record);
    }
  }

  private static void assertHeld(Copy copy, String table) {
    assertThat(copy.database.tables()).doesNotContain(table);
    assertThat(copy.rejected())
        .isNotEmpty()
        .allMatch(held -> held.rejection().message().contains("`source: \"shop." + table + "\"`"));
    assertThat(copy.rows("SELECT content FROM tailrace_rejected")).containsOnly("null");
  }

  @OnEachServer
  void anExcludedTablesNewNameWaitsForItsDdl(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(copy, source.create("t", "pin", "n").put("t", 1, 20).take(), EXCLUDE);
      assertThat(copy.engine().sources()).isEmpty();
      List<KafkaRecord> ddl = source.renameTable("t", "people").take();
      deliver(copy, source.put("people", 2, 30).take(), EXCLUDE);
      assertHeld(copy, "people");

      deliver(copy, ddl, EXCLUDE);

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.database.tables()).isEmpty();
    }
  }

  @Test
  void aMaskedTableIsKnownEvenIfItsRuleHasTakenNoRow() {
    String rule = "{source: shop.t, mask: {pin: redact}, where: {id: 7}}";
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, source.create("t", "pin").put("t", 1, 20).take(), rule);
      source.renameTable("t", "people").take();
      deliver(copy, source.put("people", 2, 30).take(), rule);
      assertHeld(copy, "people");
    }
  }

  @Test
  void aColumnThatWasSeenOnlyWhileExcludedIsNotTakenAsCleared() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, source.create("t", "code").put("t", 1, 20).take(), EXCLUDE);
      deliver(copy, source.put("t", 2, 30).take(), MASK);
      assertThat(copy.database.tables()).isEmpty();
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aTableWaitsThoughItsHiddenColumnIsRenamedWithIt(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(copy, source.create("t", "pin", "n", "m").put("t", 1, 20).take(), MASK);
      List<KafkaRecord> ddl =
          source.renameTable("t", "people").rename("people", Map.of("pin", "code")).take();
      deliver(copy, source.put("people", 2, 30).take(), MASK);
      assertHeld(copy, "people");

      deliver(copy, ddl, MASK);

      assertThat(copy.rows("SELECT id, code, n FROM people"))
          .containsExactly("1|***|21", "2|***|31");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aTableWaitsThoughAnotherColumnIsRenamedWithIt() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, source.create("t", "pin", "n").put("t", 1, 20).take(), MASK);
      source.renameTable("t", "people").rename("people", Map.of("n", "m")).take();
      deliver(copy, source.put("people", 2, 30).take(), MASK);
      assertHeld(copy, "people");
    }
  }

  @Test
  void aTableWaitsThoughItsHiddenColumnWasRenamedEarlier() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      source.create("t", "pin").put("t", 1, 20).rename("t", Map.of("pin", "code"));
      deliver(copy, source.put("t", 2, 30).take(), MASK);
      source.renameTable("t", "people").take();
      deliver(copy, source.put("people", 3, 40).take(), MASK);
      assertHeld(copy, "people");
    }
  }

  @OnEachServer
  void laterSnapshotsOfARenamedTableWaitForARule(Server server) {
    try (Copy copy = new Copy(server)) {
      source.create("t", "pin").put("t", 1, 20).put("t", 2, 30).take();
      deliver(copy, source.snapshot("t").take(), MASK);
      source.renameTable("t", "people").take();
      deliver(copy, source.snapshot("people").incrementalSnapshot("people").take(), MASK);
      assertHeld(copy, "people");

      copy.withRules(MASK, "{source: shop.people, mask: {pin: redact}}").replay();

      assertThat(copy.rows("SELECT id, pin FROM people")).containsExactly("1|***", "2|***");
    }
  }

  @Test
  void lookAlikesInOneFirstSnapshotGoThrough() {
    for (boolean incremental : List.of(false, true)) {
      try (Copy copy = new Copy(Server.POSTGRES)) {
        String[] names = {"t", "secrets", "a", "b"};
        for (String name : names) {
          source.create(name, "pin", "created_at").put(name, 1, 20).take();
        }
        List<KafkaRecord> load =
            (incremental ? source.incrementalSnapshot(names) : source.snapshot(names)).take();
        deliver(copy, load, MASK, "{source: shop.secrets, exclude: true}");

        assertThat(copy.rows("SELECT t.pin, a.pin, b.pin FROM t, a, b"))
            .containsExactly("***|20|20");
      }
    }
  }

  @Test
  void aSnapshotsRowsGoThroughWhenALaterChangeOfAMaskedTableOvertakesThem() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      source.create("t", "pin").create("a", "pin").put("a", 1, 20).take();
      List<KafkaRecord> load = source.snapshot("a").take();
      deliver(copy, source.put("t", 1, 30).take(), MASK);
      deliver(copy, load, MASK);
      assertThat(copy.rows("SELECT pin FROM a")).containsExactly("20");
    }
  }

  @Test
  void recordsWithNoPlaceInALogAreOneLoadForADay() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, List.of(unplaced("t", 0), unplaced("a", 23), unplaced("people", 25)), MASK);

      assertThat(copy.rows("SELECT t.pin, a.pin FROM t, a")).containsExactly("***|20");
      assertHeld(copy, "people");
    }
  }

  private static KafkaRecord unplaced(String table, int hour) {
    String value =
        """
        {"op":"c","ts_ms":%d,"after":{"id":1,"pin":20},"source":{"db":"shop","table":"%s"}}"""
            .formatted(Topic.START_MILLIS + Duration.ofHours(hour).toMillis(), table);
    return new KafkaRecord("cdc.shop." + table, 0, 0, "{\"id\":1}", value, Map.of());
  }

  @Test
  void newTablesThatShareOnlyRoutineColumnsGoThrough() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      Map<String, String> own = Map.of("t", "pin", "secrets", "token", "carts", "total");
      for (String name : List.of("t", "secrets", "carts")) {
        source.create(name, "user_id", "created_at", "updated_at", own.get(name)).put(name, 1, 20);
      }
      deliver(copy, source.take(), MASK, "{source: shop.secrets, exclude: true}");
      assertThat(copy.rows("SELECT total FROM carts")).containsExactly("23");
    }
  }

  @Test
  void anExcludedListOfNamesHoldsNoOtherBack() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      source.create("t", "name").put("t", 1, 20).create("colours", "name").put("colours", 1, 30);

      deliver(copy, source.take(), EXCLUDE);

      assertThat(copy.rows("SELECT name FROM colours")).containsExactly("30");
    }
  }

  @Test
  void newShardsGoThrough() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      for (String name : List.of("log_0", "log_1", "log_2")) {
        source.create(name, "line", "level").put(name, 1, 10);
      }
      for (String name : List.of("user_1", "user_2")) {
        source.create(name, "pin").put(name, 1, 20);
      }
      deliver(
          copy,
          source.take(),
          "{source: shop.log_0, exclude: true}",
          "{source: shop.user_*, mask: {pin: redact}}");

      assertThat(copy.database.tables()).containsExactly("log_1", "log_2", "user_1", "user_2");
      assertThat(copy.rows("SELECT line, pin FROM log_2, user_2")).containsExactly("10|***");
    }
  }

  @Test
  void aRecordThatIsRefusedBeforeItsColumnsAreComparedGoesToTheVault() {
    try (Copy copy = new Copy(Server.POSTGRES).withRules(MASK)) {
      String keylessDelete =
          """
          {"op":"d","before":null,"source":{"name":"cdc","db":"shop","table":"people"}}""";
      copy.apply(new KafkaRecord("cdc.shop.people", 0, 0, null, keylessDelete, Map.of()));
      assertThat(copy.rejected())
          .singleElement()
          .matches(held -> held.rejection().reason() == Reason.BAD_KEY);
      assertThat(copy.rows("SELECT content FROM tailrace_rejected")).containsExactly("null");
    }
  }

  @OnEachServer
  void aTableWaitsThoughItTakesTheNameOfAKnownOne(Server server) {
    try (Copy copy = new Copy(server).withRules(MASK).retrying()) {
      source.create("people", "name").put("people", 1, 10).create("t", "pin", "n").put("t", 1, 20);
      source.take().forEach(copy::apply);
      List<KafkaRecord> ddl = source.drop("people").renameTable("t", "people").take();
      copy.apply(source.put("people", 2, 30).take());
      assertThat(copy.rows("SELECT id FROM people")).containsExactly("1");

      deliver(copy, ddl, MASK);

      assertThat(copy.rows("SELECT pin FROM people WHERE id = 2")).containsExactly("***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aKnownTableThatGrowsLikeAHiddenOneGoesThrough() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      source
          .create("t", "pin", "n", "m")
          .put("t", 1, 20)
          .create("people", "k")
          .put("people", 1, 10);
      source.add("people", "n", null).add("people", "m", null).add("people", "pin", null);
      deliver(copy, source.put("people", 2, 30).take(), MASK);

      assertThat(copy.rows("SELECT id, pin FROM people")).containsExactly("1|null", "2|33");
    }
  }
}
