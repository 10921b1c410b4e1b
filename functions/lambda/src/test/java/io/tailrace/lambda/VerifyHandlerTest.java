package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.config.Settings;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Gap;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.source.verify.ScheduledRepair.Summary;
import io.tailrace.source.verify.Verifier;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerifyHandlerTest {

  private static final String ITEMS =
      "CREATE TABLE items (code varchar(9) PRIMARY KEY, n varchar(9))";
  private static final String ALL = "SELECT code, n FROM items";

  private final List<String> lines = new ArrayList<>();

  private static void load(TestDatabase source, TestDatabase copy, int rows)
      throws InterruptedException {
    source.execute(
        ITEMS,
        IntStream.range(0, rows)
            .mapToObj(i -> "('%s%d', '%<d')".formatted(i % 2 == 0 ? "a" : "B", i))
            .collect(Collectors.joining(",", "INSERT INTO items VALUES ", "")));
    try (Engine engine = engine(copy, Rules.NONE)) {
      Verifier.Request request =
          new Verifier.Request(List.of(), Verifier.Action.REPAIR, Duration.ZERO, 0);
      new Verifier(
              new Source(Connector.of(source.url()), ""), engine, Connector.of(copy.url()), request)
          .run(table -> {});
    }
  }

  private static Engine engine(TestDatabase copy, Rules rules) {
    return new Engine(new JdbcDestination(Connector.of(copy.url())), rules, Secrecy.NONE);
  }

  private static void mark(TestDatabase source, TestDatabase copy, String table) {
    mark(source, copy, table, Rules.NONE);
  }

  private static void mark(TestDatabase source, TestDatabase copy, String table, Rules rules) {
    try (Engine engine = engine(copy, rules)) {
      Gap gap = new Gap(Gap.Kind.VANISHED_FILE, "a file", "A file was gone.");
      engine.deliver(
          Deadline.NONE, sink -> sink.openGap(SourceTable.of(source.name(), table), gap));
    }
  }

  private VerifyHandler handler(TestDatabase source, TestDatabase copy, int rate) {
    return new VerifyHandler(
        new Settings(
            Map.of(
                "TAILRACE_SOURCE_URL",
                source.url(),
                "TAILRACE_DESTINATION_URL",
                copy.url(),
                VerifyHandler.ROWS_PER_SECOND,
                String.valueOf(rate))),
        lines::add);
  }

  private Summary run(TestDatabase source, TestDatabase copy) throws IOException {
    try (VerifyHandler handler = handler(source, copy, 20_000)) {
      return handler.run(Deadline.after(Duration.ofSeconds(30)));
    }
  }

  @OnEachServer
  void findsWhatNoEventShowsAndLeavesUncopiedTablesAlone(Server server) throws Exception {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      load(source, copy, 3);
      source.execute("CREATE TABLE private (id int PRIMARY KEY)");
      assertThat(run(source, copy))
          .extracting(Summary::tablesVerified, Summary::tablesRepaired)
          .containsExactly(1L, 0L);

      source.execute(
          "DROP TABLE items",
          "CREATE TABLE items (code varchar(9), n int PRIMARY KEY)",
          "INSERT INTO items VALUES ('z', 7)");
      assertThat(run(source, copy).failures()).isEmpty();

      assertThat(copy.rows(ALL)).isEqualTo(source.rows(ALL));
      assertThat(copy.tables()).containsExactly("items");
      assertThat(lines.get(lines.size() - 1))
          .contains(
              "\"TablesRepaired\":1",
              "\"RowsRepaired\":4",
              "\"NeedsRepair\":0",
              "\"RepairFailures\":0",
              "\"OldestProofSeconds\":");
    }
  }

  @OnEachServer
  void goesOnWhereTheLastRunStoppedAndKeepsAMarkFromMeanwhile(Server server) throws Exception {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      load(source, copy, 300);
      source.execute("ALTER TABLE items ADD late int DEFAULT 7", "DELETE FROM items WHERE n = '5'");
      mark(source, copy, "items");
      long rows = 0;
      try (VerifyHandler slow = handler(source, copy, 100)) {
        while (rows == 0) {
          rows += slow.run(Deadline.after(Duration.ofSeconds(2))).rowsRepaired();
        }
      }
      assertThat(rows).isLessThan(300);
      mark(source, copy, "items");

      Summary rest = run(source, copy);

      assertThat(rest.rowsRepaired()).isBetween(1L, 300 - rows);
      assertThat(copy.values("SELECT late FROM items")).hasSize(299).containsOnly("7");
      assertThat(rest.needsRepair()).isEqualTo(1);
      assertThat(run(source, copy).needsRepair()).isZero();
    }
  }

  @Test
  void keepsTheMarkOfATableWhoseTriggerSpoilsAnotherRow() throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      String rules = "tables: [{source: items, destination: items}]";
      source.execute(ITEMS, "INSERT INTO items VALUES ('a', '1'), ('b', '2')");
      copy.execute(
          ITEMS,
          "INSERT INTO items VALUES ('a', '1'), ('b', 'old')",
          """
          CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN UPDATE items SET n = 'spoilt' WHERE code = 'a'; RETURN NULL; END $$""",
          "CREATE TRIGGER spoil AFTER UPDATE ON items FOR EACH ROW WHEN (NEW.code = 'b') EXECUTE FUNCTION spoil()");
      mark(source, copy, "items", Rules.parse(rules.getBytes(UTF_8), "rules"));
      Settings settings =
          new Settings(
              Map.of(
                  "TAILRACE_SOURCE_URL",
                  source.url(),
                  "TAILRACE_DESTINATION_URL",
                  copy.url(),
                  "TAILRACE_RULES",
                  rules));

      try (VerifyHandler handler = new VerifyHandler(settings, lines::add)) {
        Summary first = handler.run(Deadline.after(Duration.ofSeconds(60)));

        assertThat(copy.values("SELECT n FROM items ORDER BY code")).containsExactly("spoilt", "2");
        assertThat(first.needsRepair()).isEqualTo(1);
        assertThat(first.failures().toString()).contains("Look for a trigger");
      }
    }
  }

  @OnEachServer
  void findsEveryKindOfDifferenceInRangesOfAnIntegerKey(Server server) throws Exception {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE numbered (id int PRIMARY KEY, n int)",
          IntStream.range(-150, 150)
              .mapToObj(i -> "(%d, 0)".formatted(i))
              .collect(Collectors.joining(",", "INSERT INTO numbered VALUES ", "")));
      load(source, copy, 1);
      // Each gap is wider than a slice, and the last rows are only in the copy.
      copy.execute(
          "DELETE FROM numbered WHERE id BETWEEN -60 AND -1",
          "UPDATE numbered SET n = 1 WHERE id = 0");
      source.execute("DELETE FROM numbered WHERE id BETWEEN 10 AND 69 OR id >= 140");

      mark(source, copy, "numbered");

      long rows = 0;
      try (VerifyHandler sliced = handler(source, copy, 200)) {
        for (int run = 0; run < 20 && rows < 131; run++) {
          rows += sliced.run(Deadline.after(Duration.ofSeconds(2))).rowsRepaired();
        }
      }

      assertThat(rows).isEqualTo(60 + 1 + 60 + 10);
      assertThat(copy.rows("SELECT id, n FROM numbered"))
          .containsExactlyInAnyOrderElementsOf(source.rows("SELECT id, n FROM numbered"));
    }
  }

  /**
   * A copy of more rows than a slice of a 20-second run, whose source has since filled a new
   * column.
   */
  private static void loadAndAddColumn(TestDatabase source, TestDatabase copy)
      throws InterruptedException {
    source.execute(
        "CREATE TABLE numbered (id int PRIMARY KEY, n int, note text)",
        IntStream.range(0, 25_000)
            .mapToObj(i -> "(%d, %<d, 'old')".formatted(i))
            .collect(Collectors.joining(",", "INSERT INTO numbered VALUES ", "")));
    load(source, copy, 1);
    source.execute("ALTER TABLE numbered ADD late int", "UPDATE numbered SET late = id + 1");
  }

  private void assertRepairs(TestDatabase source, TestDatabase copy, int rows) throws IOException {
    try (VerifyHandler handler = handler(source, copy, 1_000_000)) {
      Summary summary = handler.run(Deadline.after(Duration.ofSeconds(20)));
      assertThat(summary.failures()).isEmpty();
      assertThat(summary.rowsRepaired()).isEqualTo(rows);
    }
    String all = "SELECT id, n, note, late FROM numbered ORDER BY id";
    assertThat(copy.rows(all)).isEqualTo(source.rows(all));
  }

  @OnEachServer
  void mendsEveryOtherDifferenceWhileItFillsANewColumn(Server server) throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      loadAndAddColumn(source, copy);
      copy.execute(
          "DELETE FROM numbered WHERE id BETWEEN 21000 AND 21009",
          "UPDATE numbered SET n = NULL WHERE id = 22000");
      source.execute(
          "UPDATE numbered SET note = NULL WHERE id = 23500",
          "DELETE FROM numbered WHERE id BETWEEN 23600 AND 23609 OR id > 24990");

      assertRepairs(source, copy, 25_000);
    }
  }

  @Test
  void fillsANewColumnInRowsThatAreTooWideForAWholePage() throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      loadAndAddColumn(source, copy);
      source.execute("UPDATE numbered SET note = repeat('x', 5000) WHERE id > 21000");

      assertRepairs(source, copy, 25_000);
    }
  }

  @Test
  void reportsTwoRowsWithOneKeyWhileItFillsANewColumn() throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      loadAndAddColumn(source, copy);
      source.execute(
          "CREATE TABLE heir () INHERITS (numbered)", "INSERT INTO heir VALUES (23000, -1)");

      try (VerifyHandler handler = handler(source, copy, 1_000_000)) {
        Summary summary = handler.run(Deadline.after(Duration.ofSeconds(20)));
        assertThat(summary.failures()).singleElement().asString().contains("share one key");
        assertThat(summary.needsRepair()).isEqualTo(1);
      }
    }
  }

  @Test
  void aLargeTableWithAWidenedColumnDoesNotHoldUpTheOthers() throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE amounts (id int PRIMARY KEY, n text)",
          "INSERT INTO amounts SELECT i, '1' FROM generate_series(1, 450) i");
      load(source, copy, 1);
      source.execute("ALTER TABLE amounts ALTER n TYPE numeric USING n::numeric");
      copy.execute("DELETE FROM amounts WHERE id = 450", "UPDATE items SET n = 'wrong'");

      long rows = 0;
      try (VerifyHandler slow = handler(source, copy, 200)) {
        for (int run = 0; run < 12 && rows < 2; run++) {
          rows += slow.run(Deadline.after(Duration.ofSeconds(2))).rowsRepaired();
        }
      }

      assertThat(rows).as("%s", lines).isEqualTo(2);
    }
  }

  @Test
  void aTableThatGetsNowhereInAWholeRunLetsTheOthersGoFirst() throws Exception {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute("CREATE TABLE slow (id int PRIMARY KEY)", "INSERT INTO slow VALUES (1)");
      load(source, copy, 1);
      run(source, copy);
      copy.execute("DELETE FROM slow", "UPDATE items SET n = 'wrong'");
      mark(source, copy, "slow");

      try (Connection holder = copy.connect();
          Statement statement = holder.createStatement();
          VerifyHandler handler = handler(source, copy, 20_000)) {
        holder.setAutoCommit(false);
        statement.execute("LOCK TABLE slow");
        for (int run = 0; run < 5 && !copy.rows(ALL).equals(source.rows(ALL)); run++) {
          handler.run(Deadline.after(Duration.ofSeconds(2)));
        }
      }

      assertThat(copy.rows(ALL)).as("%s", lines).isEqualTo(source.rows(ALL));
      assertThat(run(source, copy).needsRepair()).isZero();
      assertThat(copy.values("SELECT id FROM slow")).containsExactly("1");
    }
  }

  @Test
  void goesOnAfterASliceThatEndsOnAZeroDate() throws Exception {
    try (TestDatabase source = Server.mysqlFamily().newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE visits (day date, id int, PRIMARY KEY (day, id))",
          "INSERT INTO visits VALUES ('2020-01-01', 1)");
      load(source, copy, 1);
      // Each run of equal dates is longer than a slice.
      source.execute(
          "SET sql_mode = ''",
          IntStream.range(0, 25)
              .mapToObj(i -> "('0000-00-00', %d), ('2020-00-00', %<d)".formatted(i))
              .collect(Collectors.joining(",", "INSERT INTO visits VALUES ", "")),
          "INSERT INTO visits VALUES ('2020-01-01', 2)");
      mark(source, copy, "visits");

      String ids = "SELECT id FROM visits ORDER BY id";
      try (VerifyHandler sliced = handler(source, copy, 100)) {
        for (int run = 0; run < 10 && copy.values(ids).size() < 2; run++) {
          sliced.run(Deadline.after(Duration.ofSeconds(2)));
        }
      }

      assertThat(copy.values(ids)).as("%s", lines).containsExactly("1", "2");
    }
  }

  @OnEachServer
  void refusesASourceThatIsEmptyOrAnotherOne(Server server) throws Exception {
    try (TestDatabase source = server.newDatabase();
        TestDatabase other = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      load(source, copy, 4);
      mark(source, copy, "items");
      other.execute(ITEMS);
      assertThat(run(other, copy).failures())
          .singleElement()
          .asString()
          .contains("none of the copy's tables");

      source.execute("UPDATE items SET n = 'other'");
      assertThat(run(source, copy).failures())
          .singleElement()
          .asString()
          .contains("wrong database");
      source.execute("UPDATE items SET n = substr(code, 2)");
      assertThat(run(source, copy).needsRepair()).isZero();

      source.execute("DELETE FROM items");
      assertThat(run(source, copy).failures())
          .singleElement()
          .asString()
          .contains("source is empty");
      assertThat(copy.rows(ALL)).hasSize(4);
    }
  }
}
