package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL fires row triggers late and by name, which is not the order in which rows change. */
class CaptureOrderTest {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int)";
  private static final String ROWS = "SELECT id, n FROM t ORDER BY id";

  @TempDir Path folder;

  @Test
  void aTriggerThatUpdatesItsOwnRowIsLoggedAfterTheInsert() {
    String trigger = afterInsert("Fill_total", "UPDATE t SET n = 7 WHERE id = NEW.id");
    try (Copying pair = captured(TABLE, trigger)) {
      change(pair, "INSERT INTO t VALUES (1, 0)");

      assertThat(pair.copy.values("SELECT after_n FROM log ORDER BY _tailrace_change"))
          .containsExactly("0", "7");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE t SET n = n + 1",
        "DELETE FROM t WHERE id = NEW.id + 1",
        "UPDATE t SET id = id + 10 WHERE id IN (NEW.id, 3)"
      })
  void aTriggerMayFireFirstAndChangeRowsWhoseInsertIsNotRecordedYet(String statement) {
    try (Copying pair = captured(TABLE, afterInsert(" first", statement))) {
      change(pair, "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITION BY RANGE (id)"})
  void rowsThatPassEachOtherUnderADeferrableKeyAllSurvive(String partitioning) {
    try (Copying pair =
        captured(
            "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, n int)"
                + partitioning,
            partitioning.isEmpty() ? "" : "CREATE TABLE rest PARTITION OF t DEFAULT",
            "INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)")) {
      change(pair, "UPDATE t SET id = id + 1");
      change(pair, "UPDATE t SET id = 6 - id");
      change(pair, "BEGIN; INSERT INTO t VALUES (2, 99); DELETE FROM t WHERE n = 30; COMMIT");
      change(pair, "BEGIN; INSERT INTO t VALUES (3, 98); DELETE FROM t WHERE n = 98; COMMIT");
      assertThat(pair.copy.values("SELECT n FROM t ORDER BY id")).containsExactly("99", "20", "10");
    }
  }

  @Test
  void aRowThatOnlyAnOldSnapshotShowsIsNotRevived() throws Exception {
    try (Copying pair = captured(TABLE, "INSERT INTO t VALUES (1, 1)");
        var other = pair.source.connect()) {
      pair.source.execute("BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM t");
      other.createStatement().execute("DELETE FROM t");
      change(pair, "INSERT INTO t VALUES (1, 2); DELETE FROM t WHERE n = 2; COMMIT");
    }
  }

  @Test
  void aReplicatingSessionIsCapturedToo() {
    try (Copying pair = captured(TABLE)) {
      change(pair, "SET session_replication_role = replica; INSERT INTO t VALUES (1, 1)");
    }
  }

  private Copying captured(String... statements) {
    Copying pair = new Copying(folder, Server.POSTGRES, statements);
    pair.rule("{source: t, change_log: log}").succeed("capture", "install", "t");
    pair.succeed("capture", "run");
    return pair;
  }

  private static void change(Copying pair, String sql) {
    pair.source.execute(sql);
    assertThat(pair.succeed("capture", "run").err()).doesNotContain("earlier release");
    pair.assertSame(ROWS);
  }

  private static String afterInsert(String name, String statement) {
    return """
        CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s; RETURN NULL; END';
        CREATE TRIGGER "%s" AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()"""
        .formatted(statement, name);
  }
}
