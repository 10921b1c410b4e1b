package io.tailrace.source.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceShapeTest {
  @Test
  void aKeyStaysTextWhileOneOfItsNumbersNeedsThat() throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.mysqlFamily().newDatabase();
        Engine engine =
            new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE)) {
      source.execute(
          "CREATE TABLE tokens (id numeric PRIMARY KEY)", "INSERT INTO tokens VALUES (1), (1e70)");
      Source from = new Source(Connector.of(source.url()), "");
      Connector to = Connector.of(copy.url());
      Verifier.Request repair =
          new Verifier.Request(List.of(), Verifier.Action.REPAIR, Duration.ZERO, 10);
      new Verifier(from, engine, to, repair).run(table -> {});

      TableResult again = new Verifier(from, engine, to, repair).run(table -> {}).get(0);

      assertThat(again.reshaped()).isEmpty();
      assertThat(again.problems()).isEmpty();
      assertThat(again.repaired()).isZero();
      assertThat(copy.values("SELECT id FROM tokens")).hasSize(2);
    }
  }
}
