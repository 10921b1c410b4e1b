package io.tailrace.source.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.MySqlFlavor;
import io.tailrace.source.Source;
import io.tailrace.source.capture.Capture.Outcome;
import io.tailrace.source.mysql.MySqlCapture;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.EmbeddedServer;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tables whose columns change under their triggers. */
class AlteredSourceTest {
  private static final String ORDERS = "CREATE TABLE t (id int PRIMARY KEY, a text, b int)";
  private static final Rules RULES =
      Rules.parse("tables: [{source: t, change_log: log}]".getBytes(UTF_8), "rules");

  @OnEachServer
  void writesGoOnAndNoValueIsLost(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(ORDERS, "INSERT INTO t VALUES (1, 'x', 1), (2, 'x', 2), (3, 'x', 3)");
      install(source.url());
      run(source.url(), copy);

      source.execute(
          "ALTER TABLE t DROP b",
          "UPDATE t SET a = 'y' WHERE id = 1",
          "ALTER TABLE t RENAME COLUMN a TO c",
          "ALTER TABLE t ADD d int",
          "UPDATE t SET c = 'z', d = 1 WHERE id = 1",
          "UPDATE t SET d = 2 WHERE id = 2",
          "DELETE FROM t WHERE id = 3",
          "INSERT INTO t VALUES (4, 'new', 4)");
      assertThat(run(source.url(), copy).problems()).isEmpty();
      String rows = "SELECT id, c, d FROM t ORDER BY id";
      assertThat(copy.rows(rows)).hasSize(3).isEqualTo(source.rows(rows));

      source.execute("UPDATE t SET c = 'a \"quote\"\né', d = NULL");
      assertThat(run(source.url(), copy)).isEqualTo(new Outcome(List.of(), List.of()));
      assertThat(copy.rows(rows)).isEqualTo(source.rows(rows));
    }
  }

  @OnEachServer
  void anAlterThatIsUndoneBetweenTwoRunsLosesNoValue(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute(ORDERS, "INSERT INTO t VALUES (1, 'x', 1)");
      install(source.url());
      run(source.url(), copy);

      source.execute(
          "ALTER TABLE t RENAME COLUMN a TO c",
          "UPDATE t SET c = 'y'",
          "ALTER TABLE t RENAME COLUMN c TO a");
      run(source.url(), copy);
      // PostgreSQL's triggers follow the table, so the value comes under the name that it had.
      String column = server == Server.POSTGRES ? "c" : "a";
      assertThat(copy.values("SELECT " + column + " FROM t")).containsExactly("y");
    }
  }

  @OnEachServer
  void aKeylessTableKeepsItsLogAndMayEndEmpty(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase()) {
      source.execute("CREATE TABLE t (a text, b int)", "INSERT INTO t VALUES ('x', 1), ('y', 2)");
      install(source.url());
      run(source.url(), copy);

      source.execute("DELETE FROM t WHERE b = 1", "ALTER TABLE t DROP b");
      install(source.url());
      source.execute("DELETE FROM t");
      run(source.url(), copy);
      assertThat(copy.rows("SELECT a FROM t")).isEmpty();
      assertThat(copy.values("SELECT before_a FROM log WHERE _tailrace_operation = 'delete'"))
          .containsExactly("x");

      source.execute("INSERT INTO t VALUES ('z')");
      run(source.url(), copy);
      assertThat(copy.values("SELECT a FROM t")).containsExactly("z");
    }
  }

  @Test
  void aLoginThatMayNotInstallLeavesTheOldTriggersWorking() throws Exception {
    try (EmbeddedServer server = EmbeddedServer.start(Server.MARIADB, List.of());
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Connection admin = DriverManager.getConnection(server.url());
        Statement sql = admin.createStatement()) {
      sql.execute("CREATE DATABASE shop");
      sql.execute("USE shop");
      sql.execute(ORDERS);
      sql.execute("CREATE USER runner@localhost");
      sql.execute("GRANT SELECT, DELETE, TRIGGER, LOCK TABLES ON shop.* TO runner@localhost");
      install(server.url().replaceFirst("(//[^/?]+)[^?]*", "$1/shop"));
      String runner = server.url().replaceFirst("(//[^/?]+).*", "$1/shop?user=runner");
      run(runner, copy);

      sql.execute("ALTER TABLE t ADD d int");
      assertThat(run(runner, copy).problems()).singleElement().asString().contains("INSERT");
      sql.execute("INSERT INTO t VALUES (1, 'x', 1, 7)");
      run(runner, copy);
      assertThat(copy.values("SELECT a FROM t")).containsExactly("x");

      sql.execute("GRANT INSERT ON shop.* TO runner@localhost");
      assertThat(run(runner, copy).problems()).isEmpty();
      assertThat(copy.values("SELECT d FROM t")).containsExactly("7");
    }
  }

  @Test
  void aPrintedTriggerHasADelimiterOfItsOwn() {
    MySqlCapture dialect = new MySqlCapture(new MySqlFlavor(), "shop");

    assertThat(dialect.forClient("UNLOCK TABLES")).isEqualTo("UNLOCK TABLES;\n");
    assertThat(dialect.forClient("CREATE TRIGGER t BEGIN DO 1; END"))
        .isEqualTo("DELIMITER //\nCREATE TRIGGER t BEGIN DO 1; END//\nDELIMITER ;\n");
  }

  private static void install(String url) {
    try (Installer installer = new Installer(new Source(Connector.of(url), ""))) {
      installer.run(installer.triggers(List.of("t")));
    }
  }

  private static Outcome run(String url, TestDatabase copy) {
    Capture capture = new Capture(new Source(Connector.of(url), ""), List.of(), RULES);
    List<Outcome> outcome = new ArrayList<>();
    try (Engine engine =
        new Engine(new JdbcDestination(Connector.of(copy.url())), RULES, Secrecy.NONE)) {
      assertThat(
              engine
                  .deliver(Deadline.NONE, sink -> outcome.add(capture.run(Deadline.NONE, sink)))
                  .rejections())
          .isEmpty();
    }
    return outcome.get(0);
  }
}
