package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Gap;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a rule does to the rows that overtake the DDL of a rename. */
class RulesAcrossRenamesTest {
  private final MigratingSource source = new MigratingSource();

  private static Copy copy(String rule) {
    return new Copy(Server.POSTGRES).withRules(rule).retrying();
  }

  private void catchUp(Copy copy) {
    source.take().forEach(copy::apply);
  }

  /** Delivers the one statement that is waiting after the changes that follow it. */
  private void overtake(Copy copy, Runnable changes) {
    List<KafkaRecord> ddl = source.take();
    changes.run();
    catchUp(copy);
    copy.apply(ddl);
  }

  @Test
  void aColumnThatLeavesAPatternStaysHidden() {
    String rule = "{source: shop.t, mask: {'*_pin': redact}}";
    try (Copy copy = copy(rule)) {
      source.create("t", "card_pin", "door_pin").put("t", 1, 10);
      catchUp(copy);
      copy.withRules(rule);
      source.rename("t", Map.of("door_pin", "code"));
      overtake(copy, () -> source.put("t", 2, 20));
      copy.replay();

      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|***", "2|***");
    }
  }

  @Test
  void aTableThatIsRenamedIntoAHidingPatternIsHidden() {
    try (Copy copy =
        copy(
            "{source: shop.t, columns: {n: bigint}},"
                + " {source: 'shop.secret_*', mask: {pin: redact}}")) {
      source.create("t", "pin", "n").put("t", 1, 10).renameTable("t", "secret_t");
      source.put("secret_t", 2, 20);
      catchUp(copy);

      assertThat(copy.rows("SELECT id, pin FROM secret_t")).containsExactly("2|***");
      assertThat(copy.gaps("secret_t")).isNotEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shop.t  | mask: {card: redact}        | secret_u
          shop.t* | mask: {card: redact}        | secret_u
          shop.t  | exclude_columns: [card]     | secret_u
          shop.t  | include_columns: [pin, n]   | secret_u
          shop.t  | mask: {card: redact}        | u
          """)
  void aTableThatEntersAPatternHidesWhatBothRulesDo(String own, String hiding, String last) {
    try (Copy copy =
        copy(
            "{source: '%s', mask: {pin: redact}}, {source: 'shop.secret_*', %s}"
                .formatted(own, hiding))) {
      source.create("t", "pin", "card", "n").put("t", 1, 10);
      catchUp(copy);
      source.renameTable("t", "secret_t").renameTable("secret_t", last);
      overtake(copy, () -> source.put(last, 2, 20));

      assertThat(copy.rows("SELECT id, pin, n FROM " + last)).contains("2|***|22");
      assertThat(copy.rows("SELECT to_jsonb(x) ->> 'card' FROM %s x".formatted(last)))
          .isSubsetOf("***", "null");
      assertThat(copy.gaps(last)).isNotEmpty();
    }
  }

  @Test
  void aTableKeepsItsRowsInAPatternThatHidesNothingMore() {
    String rules = "{source: shop.t, mask: {pin: redact}}, {source: '*.u*', mask: {pin: null}}";
    try (Copy copy = copy(rules)) {
      source.create("t", "pin").put("t", 1, 10).renameTable("t", "u").put("u", 2, 20);
      catchUp(copy);

      assertThat(copy.rows("SELECT id, pin FROM u")).containsExactly("1|***", "2|***");
      assertThat(copy.gaps("u")).isEmpty();
    }
  }

  @Test
  void aTableThatEntersAnExcludingPatternIsLeftOut() {
    try (Copy copy =
        copy("{source: shop.t, mask: {pin: redact}}, {source: 'shop.secret_*', exclude: true}")) {
      source.create("t", "pin").put("t", 1, 10).renameTable("t", "secret_t").put("secret_t", 2, 20);
      catchUp(copy);

      assertThat(copy.database.tables()).containsExactly("t");
    }
  }

  @Test
  void aColumnStaysHiddenWhenANewOneTakesItsName() {
    String rule = "{source: shop.t, mask: {pin: redact}}";
    try (Copy copy = copy(rule)) {
      source.create("t", "pin", "n").put("t", 1, 10);
      catchUp(copy);
      source.rename("t", Map.of("pin", "former")).add("t", "pin", 0);
      overtake(copy, () -> source.put("t", 2, 20));

      assertThat(copy.rows("SELECT id, former FROM t")).containsExactly("1|***", "2|***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aColumnStaysHiddenWhenItSwapsNames() {
    try (Copy copy = copy("{source: shop.t, mask: {pin: redact}}")) {
      source.create("t", "pin", "m", "n").put("t", 1, 10);
      catchUp(copy);
      source.rename("t", Map.of("pin", "spare")).rename("t", Map.of("n", "pin"));
      source.rename("t", Map.of("spare", "n"));
      overtake(copy, () -> source.put("t", 2, 20));

      assertThat(copy.rows("SELECT n FROM t WHERE id = 2")).containsExactly("***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  /** Each list of columns is that of one row, which meets a new process. */
  @ParameterizedTest
  @CsvSource({
    "POSTGRES, n pin > n former pin, 1",
    "POSTGRES, pin n > former n added pin, 1",
    "POSTGRES, n m pin > pin m n, 1",
    "POSTGRES, pin n > n pin, 1",
    "POSTGRES, pin m n > n m k pin, 1",
    "POSTGRES, gone pin m > pin m > former m pin, 1",
    "POSTGRES, pin gone m > former m pin, 1",
    "POSTGRES, m pin > k pin > k former pin, 1",
    "POSTGRES, n m pin > m pin > m n, 1",
    "POSTGRES, pin m n > n m, 1",
    "MYSQL, pin m > pin k m > former k m pin, 1",
    "MYSQL, m k > m pin k > m former k pin, 1",
    "POSTGRES, m pin > k pin, 0",
    "POSTGRES, m pin k > m k, 0",
    "POSTGRES, pin m k > m k pin, 0",
    "POSTGRES, m pin > pin > pin m, 0",
    "POSTGRES, pin n > n > n pin > n pin added, 0",
    "POSTGRES, n pin > n pin added > n pin added more, 0",
    "MYSQL, n pin > n added pin > n added pin more, 0",
    "MYSQL, pin n > added pin n > more added pin n > more added pin next n, 0",
    "MYSQL, n m > pin n m > pin n m added > pin n m more added, 0",
    "MYSQL, pin m n > m n pin > n m added pin, 0"
  })
  void theOrderOfColumnsShowsWhereAHiddenOneWent(Topic.Connector from, String shapes, int held) {
    String rule = "{source: '*.t', mask: {pin: redact}}";
    Topic topic = Topic.keyed("t").from(from);
    try (Copy copy = copy(rule)) {
      int id = 0;
      for (String shape : shapes.split(" > ", -1)) {
        copy.withRules(rule).apply(row(topic, ++id, shape));
      }

      assertThat(copy.rejected()).hasSize(held);
      copy.withRules("{source: '*.t', mask: {pin: redact}, unmasked: [former, n]}").replay();
      assertThat(copy.rows("SELECT id FROM t")).hasSize(id);
    }
  }

  private static KafkaRecord row(Topic topic, int id, String shape) {
    String[] columns = ("id " + shape).replaceAll("\\w+", "$0:int32").split(" ", -1);
    return topic.columns(columns).insert(Collections.nCopies(columns.length, id).toArray());
  }

  @Test
  void aLateRowIsComparedWithTheColumnsOfItsOwnTime() {
    Topic topic = Topic.keyed("t");
    KafkaRecord oldest = row(topic, 1, "m code pin");
    KafkaRecord afterDrop = row(topic, 2, "m pin");
    try (Copy copy = copy("{source: '*.t', mask: {pin: redact}}")) {
      copy.applyEach(afterDrop, oldest, row(topic, 3, "m code"));

      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|1", "2|null");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @Test
  void anIncludedColumnMayBeReplacedByOneThatWasFilledBesideIt() {
    Topic topic = Topic.keyed("t");
    try (Copy copy = copy("{source: '*.t', include_columns: [price, n]}")) {
      copy.applyEach(row(topic, 1, "price n price_new"), row(topic, 2, "n price"));

      assertThat(copy.rows("SELECT id, price FROM t")).containsExactly("1|1", "2|2");
    }
  }

  @Test
  void aHiddenColumnIsRenamedAmongTheRowsOfOneEvent() {
    Topic topic = Topic.keyed("t");
    try (Copy copy = copy("{source: '*.t', mask: {pin: redact}}")) {
      copy.apply(row(topic, 1, "code m pin"), row(topic, 2, "m pin"), row(topic, 3, "m code"));

      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|1", "2|null");
    }
  }

  @OnEachServer
  void aColumnStaysHiddenWhenItTakesTheNameOfADroppedOne(Server server) {
    try (Copy copy =
        new Copy(server).withRules("{source: shop.t, mask: {pin: redact}}").retrying()) {
      source.create("t", "code", "pin").put("t", 1, 10).dropColumn("t", "code").put("t", 2, 20);
      catchUp(copy);
      source.rename("t", Map.of("pin", "code"));
      overtake(copy, () -> source.put("t", 3, 30));

      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|***", "2|***", "3|***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aHiddenNameIsWatchedAgainWhenANewColumnHasTakenIt() {
    try (Copy copy = copy("{source: shop.t, mask: {pin: redact}}")) {
      source.create("t", "pin").put("t", 1, 10).rename("t", Map.of("pin", "former"));
      source.add("t", "pin", null).put("t", 2, 20);
      catchUp(copy);
      source.rename("t", Map.of("pin", "code"));
      overtake(copy, () -> source.put("t", 3, 30));

      assertThat(copy.rows("SELECT code FROM t WHERE id = 3")).containsExactly("***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aDeleteDoesNotCarryARenamedColumnIn() {
    try (Copy copy = copy("{source: shop.t, mask: {pin: redact}, change_log: log}")) {
      source.create("t", "pin", "n").put("t", 1, 10);
      catchUp(copy);
      source.rename("t", Map.of("pin", "code", "n", "m"));
      overtake(copy, () -> source.delete("t", 1));

      assertThat(copy.rows("SELECT before_code FROM log")).containsExactly("***", "null");
    }
  }

  @Test
  void aColumnThatIsRenamedTwiceWithNoRowBetweenStaysHidden() {
    try (Copy copy = copy("{source: '*.t', mask: {pin: redact}}")) {
      source.create("t", "pin").put("t", 1, 10).rename("t", Map.of("pin", "spare"));
      catchUp(copy);
      source.rename("t", Map.of("spare", "code"));
      overtake(copy, () -> source.put("t", 2, 20));

      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|***", "2|***");
    }
  }

  @Test
  void aColumnThatIsRenamedJustAfterItsTableStaysHidden() {
    try (Copy copy = copy("{source: '*.t', mask: {pin: redact}}")) {
      source.create("t", "pin").put("t", 1, 10).renameTable("t", "u");
      catchUp(copy);
      source.rename("u", Map.of("pin", "code"));
      overtake(copy, () -> source.put("u", 2, 20));

      assertThat(copy.rows("SELECT id, code FROM u")).containsExactly("1|***", "2|***");
    }
  }

  @Test
  void aTableKeepsItsMaskWhenAnotherTakesTheSameWay() {
    try (Copy copy = copy("{source: shop.t, mask: {pin: redact}}")) {
      for (String archive : List.of("spring", "summer", "autumn")) {
        source.create("t", "pin").put("t", 1, 10);
        source.renameTable("t", "aside").renameTable("aside", archive);
      }
      source.put("spring", 2, 20).put("summer", 2, 20);
      catchUp(copy);

      assertThat(copy.rows("SELECT pin FROM spring UNION SELECT pin FROM summer"))
          .containsExactly("***");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"include_columns: [a, n]", "columns: {a: date}"})
  void aRowThatMissedItsColumnsRuleLeavesAMark(String setting) {
    try (Copy copy = copy("{source: shop.t, " + setting + "}")) {
      source.create("t", "a", "n").put("t", 1, 10).rename("t", Map.of("a", "b")).put("t", 2, 20);
      catchUp(copy);
      assertThat(copy.gaps("t")).isEmpty();

      source.rename("t", Map.of("b", "c"));
      overtake(copy, () -> source.put("t", 3, 30));

      assertThat(copy.gaps("t"))
          .as("%s", copy.rows("SELECT id, c FROM t"))
          .contains(Gap.Kind.SCHEMA_CHANGE);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"destination: kept", "where: {n: {below: 25}}"})
  void aRowThatMissedItsTablesRuleLeavesAMark(String setting) {
    boolean named = setting.startsWith("destination");
    try (Copy copy = copy("{source: shop.t, " + setting + "}")) {
      source.create("t", "n").put("t", 1, 10).renameTable("t", "u").put("u", 2, 20);
      catchUp(copy);
      assertThat(copy.gaps(named ? "kept" : "u")).isEmpty();

      source.renameTable("u", "v");
      overtake(copy, () -> source.put("v", 3, 30));

      String table = named ? "kept" : "v";
      assertThat(copy.gaps(table))
          .as("%s", copy.rows("SELECT id, n FROM " + table))
          .contains(Gap.Kind.SCHEMA_CHANGE);
    }
  }
}
