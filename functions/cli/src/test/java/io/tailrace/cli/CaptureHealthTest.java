package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What changes rows without firing a trigger marks the table, and nothing else does. */
class CaptureHealthTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "ALTER TABLE t ADD n int DEFAULT 1, true",
    "TRUNCATE low, true",
    "ALTER TABLE t DETACH PARTITION low, true",
    "ALTER TABLE t DISABLE TRIGGER ALL, true",
    "ALTER TABLE t ADD n int, false",
    "TRUNCATE t, false",
    "TRUNCATE t; INSERT INTO t VALUES (2), false",
    "TRUNCATE t; INSERT INTO t VALUES (2); DROP TABLE low, true",
    "BEGIN; TRUNCATE t; INSERT INTO t VALUES (2); COMMIT; TRUNCATE low, true",
    "CREATE TABLE rest PARTITION OF t DEFAULT, false"
  })
  void onPostgres(String statement, boolean marks) {
    try (Copying pair =
        new Copying(
            folder,
            Server.POSTGRES,
            "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
            "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (9)",
            "INSERT INTO t VALUES (1)")) {
      pair.succeed("capture", "install", "t");
      pair.succeed("capture", "run");

      assertThat(markedAfter(pair, statement)).isEqualTo(marks ? List.of("t") : List.of());
    }
  }

  @OnEachServer
  void aCascadeIsCopiedOrMarksItsTable(Server server) {
    try (Copying pair =
        new Copying(
            folder,
            server,
            "CREATE TABLE parent (id int PRIMARY KEY, n int)",
            "CREATE TABLE child (id int PRIMARY KEY,"
                + " FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)",
            "INSERT INTO parent VALUES (1, 1)",
            "INSERT INTO child VALUES (1)")) {
      pair.succeed("capture", "install", "parent", "child");
      pair.succeed("capture", "run");
      assertThat(markedAfter(pair, "UPDATE parent SET n = 2")).isEmpty();

      List<String> marked = markedAfter(pair, "DELETE FROM parent");
      if (server == Server.POSTGRES) {
        assertThat(marked).isEmpty();
        pair.assertSame("SELECT id FROM child");
      } else {
        assertThat(marked).containsExactly("child");
      }
    }
  }

  @OnEachServer
  void rowsThatShareAKeyFromTheRulesMarkTheTable(Server server) {
    try (Copying pair = new Copying(folder, server, "CREATE TABLE t (id int, n int)")) {
      pair.rule("{source: t, key: [id]}").succeed("capture", "install", "t");
      pair.succeed("capture", "run");
      pair.source.execute("INSERT INTO t VALUES (1, 10), (2, 20)", "UPDATE t SET n = n + 1");
      assertThat(markedAfter(pair, "UPDATE t SET id = id + 10")).isEmpty();

      assertThat(markedAfter(pair, "UPDATE t SET id = id + 1")).containsExactly("t");
    }
  }

  private static List<String> markedAfter(Copying pair, String statement) {
    pair.source.execute(statement);
    Cli.Result run = pair.cli().run("capture", "run");
    List<String> marked =
        pair.succeed("status", "--format=json")
            .json()
            .valueStream()
            .filter(table -> table.path("health").asString().equals("needs_repair"))
            .map(table -> table.path("table").asString())
            .toList();
    if (marked.isEmpty()) {
      assertThat(run.status()).as(run.err()).isZero();
    }
    return marked;
  }
}
