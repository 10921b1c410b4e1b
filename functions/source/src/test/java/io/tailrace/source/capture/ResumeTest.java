package io.tailrace.source.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Change.Operation;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs that are cut short, as a function's are by its deadline. */
class ResumeTest {
  private static final String COUNTS = "SELECT count(*), sum(a), sum(b), sum(v) FROM cells";

  /** 12,100 rows in one statement, so that they share a timestamp where it is the statement's. */
  private static final String FILL =
      "INSERT INTO cells (a, b, v) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 110)"
          + " SELECT x.i, y.i, 0 FROM n x, n y";

  private static final String CELLS =
      "CREATE TABLE cells (a int, b int, v int, %sPRIMARY KEY (a, b))";

  @OnEachServer
  void aFirstCopyAndADrainGoOnWhereTheyStopped(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine =
            new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE)) {
      source.execute(CELLS.formatted(""), FILL);
      Source from = new Source(Connector.of(source.url()), "");
      try (Installer installer = new Installer(from)) {
        installer.run(installer.triggers(List.of("cells")));
      }
      Capture capture = new Capture(from, List.of(), Rules.NONE);

      assertThat(onePage(engine, capture, Operation.SNAPSHOT)).isEqualTo(10_000);
      source.execute("UPDATE cells SET v = 1 WHERE b <= 50", "DELETE FROM cells WHERE b = 1");
      assertThat(onePage(engine, capture, Operation.SNAPSHOT)).isEqualTo(2100 - 19);
      assertThat(onePage(engine, capture, Operation.UPDATE)).isEqualTo(5000);
      assertThat(onePage(engine, capture, Operation.UPDATE)).isEqualTo(500);
      assertThat(copy.rows(COUNTS)).isEqualTo(source.rows(COUNTS));
    }
  }

  @OnEachServer
  void aPollGoesOnAmongRowsThatShareATimestamp(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine =
            new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE)) {
      String type = server == Server.POSTGRES ? "timestamptz" : "timestamp(6)";
      source.execute(CELLS.formatted("updated_at " + type + " DEFAULT current_timestamp(6), "));
      Capture capture =
          new Capture(
              new Source(Connector.of(source.url()), ""), Polled.parse("cells"), Rules.NONE);
      Instant limit = Instant.now().plusSeconds(90);
      while (copy.tables().isEmpty() && Instant.now().isBefore(limit)) {
        onePage(engine, capture, Operation.UPDATE);
      }
      source.execute(FILL);

      List<Long> pages = new ArrayList<>();
      while (pages.size() < 2 && Instant.now().isBefore(limit)) {
        pages.add(onePage(engine, capture, Operation.UPDATE));
        pages.remove(0L);
      }
      assertThat(pages).containsExactly(10_000L, 2100L);
      assertThat(copy.rows(COUNTS)).isEqualTo(source.rows(COUNTS));
    }
  }

  @OnEachServer
  void aKeylessCopyThatWasCutOffStartsAgainWithoutDoubling(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine =
            new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE)) {
      source.execute("CREATE TABLE visits (n int)", "INSERT INTO visits VALUES (1), (1), (2)");
      Source from = new Source(Connector.of(source.url()), "");
      try (Installer installer = new Installer(from)) {
        installer.run(installer.triggers(List.of("visits")));
      }
      Capture capture = new Capture(from, List.of(), Rules.NONE);
      source.execute("INSERT INTO visits VALUES (1)");
      onePage(engine, capture, Operation.SNAPSHOT);
      // As if the function had died between the rows and the note that they are all there.
      copy.execute(
          "UPDATE tailrace_checkpoints SET value = replace(replace(value, 'true', 'false'), '\"rows\":4', '\"rows\":0')");
      source.execute("DELETE FROM visits WHERE n = 2", "INSERT INTO visits VALUES (3)");

      assertThat(onePage(engine, capture, Operation.SNAPSHOT)).isEqualTo(4);
      source.execute("UPDATE visits SET n = 4 WHERE n = 3");
      onePage(engine, capture, Operation.UPDATE);
      assertThat(copy.values("SELECT n FROM visits ORDER BY n"))
          .containsExactly("1", "1", "1", "4");
    }
  }

  private static long onePage(Engine engine, Capture capture, Operation counted) {
    AtomicBoolean hasTime = new AtomicBoolean(true);
    return engine
        .deliver(
            Deadline.NONE, sink -> capture.run(Deadline.NONE, () -> hasTime.getAndSet(false), sink))
        .total(counts -> counts.changes(counted));
  }
}
