package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.model.Gap;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a rule does to the rows that overtake the DDL of a rename. */
class RulesAcrossRenamesTest {
  private final MigratingSource source = new MigratingSource();

  private static Copy copy(String rule) {
    Copy copy = new Copy(Server.POSTGRES).withRules(rule);
    copy.engine().replayWith(new JsonLines(copy.engine().rules())::replay);
    return copy;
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
