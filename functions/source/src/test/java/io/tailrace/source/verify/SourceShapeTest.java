package io.tailrace.source.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceShapeTest {
  @Test
  void anArrayOfBoxesIsKeptAsItIsPrinted() throws InterruptedException {
    String boxes = "{(1,1),(0,0);(2,2),(1,1)}";
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE plans (id int PRIMARY KEY, rooms box[])",
          "INSERT INTO plans VALUES (1, '%s')".formatted(boxes));

      repair(source, copy);

      assertThat(copy.values("SELECT rooms::text || ' is ' || pg_typeof(rooms) FROM plans"))
          .containsExactly(boxes + " is text");
    }
  }

  @OnEachServer
  void aJsonNullInAnArrayDiffersFromNullOnlyWhereTheCopyCanTellThemApart(Server server)
      throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, items jsonb[])",
          "INSERT INTO t VALUES (1, '{\"null\",NULL,1}'), (2, '{NULL}'), (3, '{1}')");
      repair(source, copy);
      source.execute(
          "UPDATE t SET items = '{\"null\"}' WHERE id = 2",
          "UPDATE t SET items = '{2}' WHERE id = 3");

      assertThat(repair(source, copy).found()).isEqualTo(server == Server.POSTGRES ? 2 : 1);
      assertThat(repair(source, copy).found()).isZero();
    }
  }

  @Test
  void aKeyStaysTextWhileOneOfItsNumbersNeedsThat() throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.mysqlFamily().newDatabase()) {
      source.execute(
          "CREATE TABLE tokens (id numeric PRIMARY KEY)", "INSERT INTO tokens VALUES (1), (1e70)");
      repair(source, copy);

      TableResult again = repair(source, copy);

      assertThat(again.reshaped()).isEmpty();
      assertThat(again.problems()).isEmpty();
      assertThat(again.repaired()).isZero();
      assertThat(copy.values("SELECT id FROM tokens")).hasSize(2);
    }
  }

  private static TableResult repair(TestDatabase source, TestDatabase copy)
      throws InterruptedException {
    Connector to = Connector.of(copy.url());
    Verifier.Request request =
        new Verifier.Request(List.of(), Verifier.Action.REPAIR, Duration.ZERO, 10);
    try (Engine engine = new Engine(new JdbcDestination(to), Rules.NONE, Secrecy.NONE)) {
      Source from = new Source(Connector.of(source.url()), "");
      return new Verifier(from, engine, to, request).run(table -> {}).get(0);
    }
  }
}
