package io.tailrace.source.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.source.capture.Capture;
import io.tailrace.source.capture.Installer;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Repairs of a keyless table whose changes take longer than the wait. */
class KeylessRepairTest {
  private static final String ROWS = "SELECT n FROM visits ORDER BY n";

  @OnEachServer
  void aChangeThatCaptureStillHoldsIsNotTakenTwice(Server server) throws InterruptedException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      Capture capture = capturedVisits(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      source.execute("INSERT INTO visits VALUES (3)");
      copy.execute("DELETE FROM visits WHERE n = 2");

      assertThat(repair(source, copy, engine, Duration.ZERO).repaired()).isEqualTo(2);
      assertThat(repair(source, copy, engine, Duration.ZERO).repaired()).isZero();
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("1", "1", "2", "3");
    }
  }

  @OnEachServer
  void aFirstCopyAfterARepairBringsTheChangesSince(Server server) throws InterruptedException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      Capture capture = capturedVisits(source);
      repair(source, copy, engine, Duration.ZERO);
      source.execute("INSERT INTO visits VALUES (3)", "DELETE FROM visits WHERE n = 2");

      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("1", "1", "3");

      copy.execute("DELETE FROM visits WHERE n = 3");
      install(source);
      repair(source, copy, engine, Duration.ZERO);
      source.execute("INSERT INTO visits VALUES (4)");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      source.execute("DELETE FROM visits WHERE n = 1");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("3", "4");
    }
  }

  @OnEachServer
  void aTransactionThatIsOpenDuringARepairIsNotLost(Server server) throws Exception {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy);
        Connection writer = source.connect();
        Statement statement = writer.createStatement()) {
      Capture capture = capturedVisits(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      copy.execute("DELETE FROM visits WHERE n = 2");
      writer.setAutoCommit(false);
      statement.execute("INSERT INTO visits VALUES (3)");

      TableResult result = repair(source, copy, engine, Duration.ZERO);
      writer.commit();
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));

      assertThat(copy.values(ROWS)).contains("3");
      assertThat(result.problems()).singleElement().asString().contains("still open");
    }
  }

  @OnEachServer
  void aFirstCopyOfNoRowsRemovesThoseThatARepairLoaded(Server server) throws InterruptedException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      Capture capture = capturedVisits(source);
      repair(source, copy, engine, Duration.ZERO);
      source.execute("DELETE FROM visits");

      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).isEmpty();

      source.execute("INSERT INTO visits VALUES (3)");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("3");
    }
  }

  @Test
  void aFirstCopyThatStartsAgainWithNoRowsRemovesThoseRepairedMeanwhile()
      throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      // Too many to be removed at once, so that each row's position decides.
      source.execute("CREATE TABLE visits AS SELECT generate_series(1, 20002) n");
      Capture capture = install(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      // As if the function had died before the last row.
      copy.execute(
          "DELETE FROM visits WHERE n = 20002",
          "UPDATE tailrace_checkpoints SET value = replace(replace(value, 'true', 'false'), ':20002', ':0')");
      assertThat(repair(source, copy, engine, Duration.ZERO).repaired()).isEqualTo(1);
      source.execute("TRUNCATE visits");

      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).isEmpty();

      source.execute("INSERT INTO visits VALUES (3)");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("3");
    }
  }

  @Test
  void aSecondRepairThatRetypesStillKeepsRowsFromBeingTakenTwice() throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      Capture capture = capturedVisits(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      source.execute("INSERT INTO visits VALUES (3)");
      repair(source, copy, engine, Duration.ZERO);
      source.execute("ALTER TABLE visits ALTER n TYPE numeric(20, 0)");
      assertThat(repair(source, copy, engine, Duration.ZERO).reshaped()).isNotEmpty();

      source.execute("INSERT INTO visits VALUES (4)");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("1", "1", "2", "3", "4");
    }
  }

  @Test
  void aRepairThatDropsTheKeyKeepsRowsFromBeingTakenTwice() throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      source.execute("CREATE TABLE visits (id int PRIMARY KEY, n int)");
      Capture capture = install(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      source.execute("INSERT INTO visits VALUES (1, 1)");
      repair(source, copy, engine, Duration.ZERO);
      source.execute("ALTER TABLE visits DROP id");
      assertThat(repair(source, copy, engine, Duration.ZERO).problems()).isEmpty();

      source.execute("INSERT INTO visits VALUES (2)");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      assertThat(copy.values(ROWS)).containsExactly("1", "2");
    }
  }

  @Test
  void textInAnotherCharacterSetIsReadAsTheTriggersRecordIt() throws InterruptedException {
    try (TestDatabase source = Server.mysqlFamily().newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine = engine(copy)) {
      source.execute(
          "CREATE TABLE visits (n varchar(9) CHARACTER SET latin1)",
          "INSERT INTO visits VALUES (x'c381'), (x'c38d')");
      Capture capture = install(source);
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));
      source.execute("DELETE FROM visits WHERE hex(n) = 'C38D'");
      engine.deliver(Deadline.NONE, sink -> capture.run(Deadline.NONE, sink));

      assertThat(copy.values(ROWS)).containsExactly("Ã\u0081");
      assertThat(repair(source, copy, engine, Duration.ZERO).repaired()).isZero();
    }
  }

  private static Capture capturedVisits(TestDatabase source) {
    source.execute("CREATE TABLE visits (n int)", "INSERT INTO visits VALUES (1), (1), (2)");
    return install(source);
  }

  private static Capture install(TestDatabase source) {
    Source from = new Source(Connector.of(source.url()), "");
    try (Installer installer = new Installer(from)) {
      installer.run(installer.triggers(List.of("visits")));
    }
    return new Capture(from, List.of(), Rules.NONE);
  }

  @Test
  void aStoppedStreamDoesNotAddRepairedRowsAgain() throws InterruptedException {
    int rows = 5;
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine stream = engine(copy);
        Engine engine = engine(copy)) {
      source.execute("CREATE TABLE visits AS SELECT generate_series(1, %d) n".formatted(rows));
      insert(stream, source, 1);
      assertThat(repair(source, copy, engine, Duration.ZERO).repaired()).isEqualTo(rows - 1);
      for (int n = 2; n <= rows; n++) {
        insert(stream, source, n);
      }

      assertThat(copy.values(ROWS)).isEqualTo(source.values(ROWS));
    }
  }

  private static void insert(Engine engine, TestDatabase source, int n) {
    byte[] json =
        """
        {"action":"I","schema":"%s","table":"visits","timestamp":"2020-01-01 00:00:00.%06d+00",\
        "lsn":"0/%<X","pk":[],"columns":[{"name":"n","type":"integer","value":%<d}]}"""
            .formatted(source.name(), n)
            .getBytes(UTF_8);
    engine.deliver(
        Deadline.NONE,
        sink ->
            new JsonLines(Rules.NONE).decode(new ByteArrayInputStream(json), "f" + n, null, sink));
  }

  private static Engine engine(TestDatabase copy) {
    return new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE);
  }

  private static TableResult repair(
      TestDatabase source, TestDatabase copy, Engine engine, Duration wait)
      throws InterruptedException {
    Verifier.Request request = new Verifier.Request(List.of(), Verifier.Action.REPAIR, wait, 10);
    return new Verifier(
            new Source(Connector.of(source.url()), ""), engine, Connector.of(copy.url()), request)
        .run(table -> {})
        .get(0);
  }
}
