package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Repairs after migrations that no event has shown. */
class RepairShapeTest {

  private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY, n varchar(9))";
  private static final String ROWS = "INSERT INTO items VALUES (1, '9'), (2, 'x')";

  @TempDir Path folder;

  /** A large copy in PostgreSQL is changed by way of a twin. */
  static Stream<Arguments> sourcesAndSizes() {
    return Stream.concat(
        Server.available().stream().map(server -> Arguments.of(server, false)),
        Stream.of(Arguments.of(Server.mysqlFamily(), true)));
  }

  private static void load(Copying pair, boolean large) {
    pair.repair();
    if (large) {
      pair.copy.execute(
          "ALTER TABLE items ADD ballast text",
          "ALTER TABLE items ALTER ballast SET STORAGE EXTERNAL, ALTER ballast SET DEFAULT repeat('x', 5000000)",
          "UPDATE items SET ballast = DEFAULT");
    }
  }

  private static void migrate(Copying pair, String columns, String rows) {
    pair.source.execute(
        "DROP TABLE items",
        "CREATE TABLE items (" + columns + ")",
        "INSERT INTO items VALUES " + rows);
  }

  @ParameterizedTest
  @MethodSource("sourcesAndSizes")
  void retypesAndKeepsWhatTheUserBuilt(Server server, boolean large) {
    try (Copying pair = new Copying(folder, server, ITEMS, ROWS)) {
      load(pair, large);
      pair.copy.execute(
          "ALTER TABLE items ADD remark varchar(9)",
          "UPDATE items SET remark = 'mine'",
          "CREATE INDEX by_n ON items (n)",
          "CREATE VIEW near AS SELECT id, n, remark FROM items",
          "CREATE VIEW far AS SELECT * FROM near");
      if (server != Server.POSTGRES) {
        pair.copy.execute("GRANT SELECT ON far TO PUBLIC", "COMMENT ON VIEW far IS 'it''s mine'");
      } else {
        pair.copy.execute("ALTER TABLE items MODIFY n varchar(9) COMMENT 'a count'");
      }
      migrate(pair, "id int PRIMARY KEY, n int", "(1, 9), (2, 10)");
      assertThat(pair.differences())
          .anyMatch(line -> line.contains("n is varchar(9), and should be integer"));

      pair.repair();

      assertThat(pair.copy.values("SELECT concat(n, remark) FROM far ORDER BY n"))
          .containsExactly("9mine", "10mine");
      pair.copy.execute(server == Server.POSTGRES ? "DROP INDEX by_n ON items" : "DROP INDEX by_n");
      if (server != Server.POSTGRES) {
        assertThat(
                pair.copy.values(
                    "SELECT obj_description('far'::regclass) WHERE has_table_privilege('public', 'far', 'SELECT')"))
            .containsExactly("it's mine");
      } else {
        assertThat(
                pair.copy.values(
                    "SELECT column_comment FROM information_schema.columns WHERE table_schema = database() AND table_name = 'items'"))
            .contains("a count");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("sourcesAndSizes")
  void followsTheKeyThroughEveryKindOfChange(Server server, boolean large) {
    try (Copying pair = new Copying(folder, server, ITEMS, ROWS)) {
      load(pair, large);
      pair.copy.execute(
          "ALTER TABLE items ADD remark varchar(9)", "UPDATE items SET remark = 'mine'");

      migrate(
          pair,
          "id int, n varchar(9), shop int, PRIMARY KEY (shop, id)",
          "(1, '9', 7), (2, 'x', 7), (2, 'y', 8)");
      assertThat(pair.differences()).anyMatch(line -> line.contains("should be [shop, id]"));
      pair.repair();
      migrate(
          pair,
          "item int, n varchar(9), shop int, PRIMARY KEY (shop, item)",
          "(1, '9', 7), (2, 'x', 7), (2, 'y', 8)");
      pair.repair();
      pair.assertSame("SELECT shop, item, n FROM items ORDER BY 1, 2");
      assertThat(pair.copy.values("SELECT id FROM items WHERE remark = 'mine' ORDER BY 1"))
          .containsExactly("1", "2");

      migrate(pair, "item int, n varchar(9), shop int", "(1, 'a', 7), (1, 'a', 7), (2, 'x', 7)");
      pair.repair();
      pair.assertSame("SELECT shop, item, n FROM items ORDER BY 1, 2");
      migrate(pair, "n varchar(9) PRIMARY KEY", "('a'), ('x')");
      pair.repair();
      migrate(pair, "n date PRIMARY KEY", "('2020-01-02')");
      pair.repair();
      pair.assertSame("SELECT n FROM items");
    }
  }

  @ParameterizedTest
  @MethodSource("sourcesAndSizes")
  void aHistoryKeepsItsPastThroughANewTypeAndKey(Server server, boolean large) {
    try (Copying pair =
        new Copying(folder, server, ITEMS, ROWS).rule("{source: items, mode: history}")) {
      load(pair, large);
      migrate(pair, "id int, n int, shop int, PRIMARY KEY (shop, id)", "(1, 90, 7), (1, 5, 8)");

      pair.repair();

      String kept =
          pair.copy.columns("items").stream()
              .filter(name -> name.startsWith("n_before_"))
              .findFirst()
              .orElseThrow();
      assertThat(pair.copy.values("SELECT %s FROM items WHERE shop IS NULL".formatted(kept)))
          .contains("9", "x");
      assertThat(
              pair.copy.values(
                  "SELECT n FROM items WHERE _tailrace_valid_to IS NULL ORDER BY shop"))
          .containsExactly("90", "5");
    }
  }

  @Test
  void aRepairThatIsCutOffLeavesNoRoundedValueInThePast() {
    String items = "CREATE TABLE items (id int PRIMARY KEY, n numeric(5,2))";
    String rows = "INSERT INTO items VALUES (1, 1.25)";
    try (Copying pair =
        new Copying(folder, Server.POSTGRES, items, rows).rule("{source: items, mode: history}")) {
      pair.repair();
      migrate(pair, "id int PRIMARY KEY, n numeric(5,1)", "(2, 7.5)");
      pair.copy.execute(
          """
          CREATE TRIGGER cut BEFORE UPDATE ON items FOR EACH ROW
          IF NEW.n IS NULL THEN SIGNAL SQLSTATE '45000'; END IF
          """);
      pair.verify("--repair");
      pair.copy.execute("DROP TRIGGER cut");

      pair.repair();

      assertThat(pair.copy.values("SELECT n FROM items")).contains("7.5").doesNotContain("1.3");
    }
  }

  @Test
  void aLargeTableStaysReadableWhileItIsRetyped() {
    try (Copying pair = new Copying(folder, Server.mysqlFamily(), ITEMS, ROWS)) {
      load(pair, true);
      // The server checks this for each row that it rewrites.
      pair.copy.execute(
          """
          CREATE FUNCTION is_readable(text) RETURNS boolean LANGUAGE sql AS
          'SELECT NOT EXISTS (SELECT FROM pg_locks WHERE relation = ''items''::regclass AND mode = ''AccessExclusiveLock'')'
          """,
          "ALTER TABLE items ADD CHECK (is_readable(n::text)) NOT VALID",
          "ALTER TABLE items VALIDATE CONSTRAINT items_n_check");
      migrate(pair, "id int PRIMARY KEY, n int", "(1, 9), (2, 10)");

      pair.repair();

      assertThat(pair.copy.values("SELECT n + 1 FROM items ORDER BY n"))
          .containsExactly("10", "11");
      assertThat(
              pair.copy.rows(
                  "SELECT 1 FROM pg_class WHERE relname LIKE '%twin%' AND pg_table_is_visible(oid)"))
          .isEmpty();
    }
  }

  @Test
  void aViewWithTriggersStopsARetypeAndIsNamed() {
    try (Copying pair = new Copying(folder, Server.mysqlFamily(), ITEMS, ROWS)) {
      pair.repair();
      pair.copy.execute(
          "CREATE VIEW near AS SELECT id, n FROM items",
          "CREATE TRIGGER quiet INSTEAD OF UPDATE ON near FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
      migrate(pair, "id int PRIMARY KEY, n int", "(1, 9), (2, 10)");

      assertThat(pair.verify("--repair").out()).contains("view near");
      assertThat(pair.copy.values("SELECT n FROM near ORDER BY n")).containsExactly("10", "9");
    }
  }

  @OnEachServer
  void anAdoptedTableKeepsItsTypesAndKey(Server server) {
    try (Copying pair =
        new Copying(folder, server, ITEMS, ROWS).rule("{source: items, destination: mine}")) {
      pair.copy.execute("CREATE TABLE mine (id int PRIMARY KEY, n varchar(9))");
      pair.repair();
      migrate(pair, "id int PRIMARY KEY, n int", "(1, 9), (2, 10)");
      pair.repair();
      assertThat(pair.copy.values("SELECT n FROM mine ORDER BY n")).containsExactly("10", "9");

      migrate(pair, "id int, n int PRIMARY KEY", "(1, 9), (2, 10)");
      assertThat(pair.verify("--repair").out()).contains("Tailrace did not create it");
      assertThat(status(pair).get("health").asString()).isEqualTo("needs_repair");
    }
  }

  @OnEachServer
  void statusShowsTheLastProof(Server server) {
    try (Copying pair = new Copying(folder, server, ITEMS, ROWS)) {
      Instant start = Instant.now().minusSeconds(1);
      pair.repair();
      assertThat(Instant.parse(status(pair).get("verifiedAt").asString())).isAfter(start);
      assertThat(status(pair).get("health").asString()).isEqualTo("ok");
    }
  }

  @Test
  void changesFromBeforeTheReadAreStaleAndLaterOnesApply() throws IOException {
    try (Copying pair =
        new Copying(folder, Server.POSTGRES, "CREATE TABLE items (id int PRIMARY KEY, n int)")) {
      String[] oldType = {change(pair, 1, "\"nine\""), change(pair, 2, "\"gone\"")};
      pair.source.execute("INSERT INTO items VALUES (1, 9)");
      pair.repair();
      String later = change(pair, 3, "10");

      Path file = Files.write(folder.resolve("late.jsonl"), List.of(oldType[0], oldType[1], later));
      assertThat(pair.succeed("apply", file).out()).containsPattern("2 stale");

      assertThat(pair.copy.values("SELECT n FROM items ORDER BY n")).containsExactly("9", "10");
    }
  }

  /** An insert as Debezium would send it from the place where the source's log is now. */
  private static String change(Copying pair, int id, String value) {
    List<String> now =
        pair.source
            .rows(
                "SELECT pg_current_wal_insert_lsn() - '0/0', floor(extract(epoch FROM clock_timestamp()) * 1000)")
            .get(0);
    return """
        {"topic":"cdc.items","partition":0,"offset":%d,"key":{"id":%<d},"value":{"op":"c",\
        "after":{"id":%<d,"n":%s},"source":{"connector":"postgresql","name":"cdc","schema":"%s",\
        "table":"items","lsn":%s,"ts_ms":%s}}}"""
        .formatted(id, value, pair.source.name(), now.get(0), now.get(1));
  }

  private static JsonNode status(Copying pair) {
    return pair.succeed("status", "--format=json").json().get(0);
  }
}
