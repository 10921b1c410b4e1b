package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyCommandTest {
  private static final String ORDERS =
      "CREATE TABLE orders (id int PRIMARY KEY, status varchar(20), note text)";

  @TempDir Path folder;

  /** Applies a change to orders as Debezium would send it from this place in a binlog. */
  private void stream(Copying pair, int position, String op, int id, String status, String note) {
    apply(pair, change(pair, position, op, id, status, note));
  }

  private static String change(
      Copying pair, int position, String op, int id, String status, String note) {
    String row = "{\"id\":%d,\"status\":\"%s\",\"note\":\"%s\"}".formatted(id, status, note);
    return """
          {"topic":"cdc.orders","partition":0,"offset":%d,"key":{"id":%d},"value":{"op":"%s","%s":%s,\
          "source":{"connector":"mysql","name":"cdc","db":"%s","table":"orders","server_id":1,\
          "ts_ms":%d,"file":"bin.000001","pos":%1$d,"row":0}}}
          """
        .formatted(
            position,
            id,
            op,
            op.equals("d") ? "before" : "after",
            row,
            pair.source.name(),
            1_700_000_000_000L + 1000L * position);
  }

  private void apply(Copying pair, String records) {
    try {
      Cli.Result result =
          pair.cli().run("apply", Files.writeString(folder.resolve("change.jsonl"), records));
      assertThat(result.status()).as(result.out() + result.err()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @OnEachServer
  void loadsThenListsAndRepairsEachKindOfDifference(Server server) {
    try (Copying pair =
        new Copying(
            folder,
            server,
            ORDERS,
            "INSERT INTO orders VALUES (1,'a','x'), (2,'b',''), (3,'c',NULL)")) {
      assertThat(pair.differences())
          .containsExactly("missing id:1", "missing id:2", "missing id:3");
      assertThat(pair.copy.tables()).isEmpty();
      pair.repair();

      pair.source.execute(
          "DELETE FROM orders WHERE id = 1",
          "UPDATE orders SET note = NULL WHERE id = 2",
          "INSERT INTO orders VALUES (4, 'd', 'y')",
          "ALTER TABLE orders ADD late int",
          "UPDATE orders SET late = 7, status = 'C' WHERE id = 3");
      assertThat(pair.differences())
          .containsExactly(
              "extra id:1", "different id:2 note", "different id:3 status,late", "missing id:4");
      assertThat(pair.verify().out()).contains("id=3", "4 row(s) differ");
      pair.repair();
      String rows = "SELECT id, status, note, late FROM orders ORDER BY id";
      assertThat(pair.copy.rows(rows)).isEqualTo(pair.source.rows(rows));
    }
  }

  @OnEachServer
  void copesWithManyRowsAndKeysThatTheEnginesSortDifferently(Server server) {
    String type = server == Server.POSTGRES ? "text" : "varchar(20) COLLATE utf8mb4_bin";
    String values =
        IntStream.range(0, 5000)
            .mapToObj(i -> "('%s%d', %d)".formatted("aAá_é".charAt(i % 5), i / 5, i % 2))
            .collect(Collectors.joining(","));
    try (Copying pair =
        new Copying(
            folder,
            server,
            "CREATE TABLE words (w %s, n int, v int, PRIMARY KEY (w, n))".formatted(type),
            "INSERT INTO words (w, n) VALUES " + values)) {
      pair.repair();
      pair.source.execute(
          "UPDATE words SET v = 1 WHERE w = 'A7'", "DELETE FROM words WHERE w = 'á7'");
      assertThat(pair.differences()).containsExactly("different w:A7,n:0 v", "extra w:á7,n:1");
    }
  }

  @OnEachServer
  void repairsIntegerKeysThatLieCloseTogetherOrFarApart(Server server) {
    String values =
        LongStream.concat(LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE), LongStream.range(0, 5000))
            .mapToObj(id -> "(%d, '2026-03-01 08:00:00.000001')".formatted(id))
            .collect(Collectors.joining(","));
    String type = server == Server.POSTGRES ? "timestamp(6)" : "datetime(6)";
    try (Copying pair =
        new Copying(
            folder,
            server,
            "CREATE TABLE ticks (id bigint PRIMARY KEY, seen %s)".formatted(type),
            "INSERT INTO ticks VALUES " + values)) {
      assertThat(pair.verify("--repair").out()).contains("Repaired 5,002 of 5,002");

      pair.source.execute(
          "UPDATE ticks SET seen = '2026-03-01 08:00:00.000002' WHERE id IN (7, 9)",
          "DELETE FROM ticks WHERE id = 10");
      assertThat(pair.differences())
          .containsExactly("different id:7 seen", "different id:9 seen", "extra id:10");
      assertThat(pair.verify("--repair").out()).contains("Repaired 3 of 3");

      pair.source.execute("DELETE FROM ticks WHERE id < 0 OR id > 5000");
      assertThat(pair.verify("--repair").out()).contains("Repaired 2 of 2");
      assertThat(pair.differences()).isEmpty();
      pair.assertSame("SELECT id FROM ticks ORDER BY id");
    }
  }

  @OnEachServer
  void honoursRulesAndShowsNoHiddenValue(Server server) {
    try (Copying pair =
        new Copying(
                folder,
                server,
                "CREATE TABLE people (email varchar(40) PRIMARY KEY, region text, ssn text, pin text)",
                "CREATE TABLE scratch (id int)",
                "INSERT INTO scratch VALUES (1)",
                "INSERT INTO people VALUES ('a@secret','eu','secret1','secret'),"
                    + " ('b@secret','us','secret2','secret'), ('c@secret','other','secret3','secret')")
            .rule(
                """
                {source: scratch, exclude: true},
                {source: people, mask: {email: hash, ssn: hash}, exclude_columns: [pin],
                 rename: {region: area}, routes: [
                   {destination: eu, where: {region: eu}}, {destination: us, where: {region: us}}]}""")) {
      pair.repair();
      assertThat(pair.copy.tables()).containsExactly("eu", "us");
      assertThat(pair.copy.columns("eu")).containsExactly("email", "area", "ssn");

      pair.source.execute(
          "UPDATE people SET pin = 'x'",
          "UPDATE people SET region = 'us' WHERE email = 'a@secret'",
          "UPDATE people SET ssn = 'secret4' WHERE email = 'b@secret'");
      assertThat(pair.differences().stream().map(text -> text.replaceAll(":\\w{64}", "")))
          .containsExactlyInAnyOrder("extra email", "missing email", "different email ssn");
      assertThat(pair.verify("--repair").out())
          .contains("Repaired 3 of 3")
          .doesNotContain("secret");
      assertThat(pair.copy.rows("SELECT * FROM eu")).isEmpty();
      assertThat(pair.copy.rows("SELECT * FROM us")).hasSize(2).asString().doesNotContain("secret");
    }
  }

  @OnEachServer
  void doesNotCopyAMaskedTableUnderANewNameUntilARuleNamesIt(Server server) {
    String hiding = "{source: people, mask: {pin: redact}}";
    try (Copying pair =
        new Copying(
                folder,
                server,
                "CREATE TABLE people (id int PRIMARY KEY, name text, pin text)",
                "CREATE TABLE robots (id int PRIMARY KEY, name text, pin text)",
                "INSERT INTO people VALUES (1, 'a', 'secret')",
                "INSERT INTO robots VALUES (1, 'r', 'open')")
            .rule(hiding)) {
      pair.repair();
      pair.source.execute("ALTER TABLE people RENAME TO members");

      Cli.Result refused = pair.verify("--repair");

      assertThat(refused.status()).isEqualTo(1);
      assertThat(refused.out()).contains("members\"`").doesNotContain("secret");
      assertThat(pair.copy.tables()).containsExactly("people", "robots");
      pair.rule(hiding + ", {source: members, mask: {pin: redact}}").repair();
      assertThat(pair.copy.values("SELECT pin FROM members")).containsExactly("***");
      assertThat(pair.copy.values("SELECT pin FROM robots")).containsExactly("open");
    }
  }

  @Test
  void doesNotCopyAnExcludedTableOfTheStreamUnderANewName() {
    try (Copying pair =
        new Copying(folder, Server.mysqlFamily(), ORDERS, "INSERT INTO orders VALUES (1,'a','x')")
            .rule("{source: orders, exclude: true}")) {
      stream(pair, 10, "c", 1, "a", "x");
      pair.source.execute("ALTER TABLE orders RENAME TO sales");

      assertThat(pair.verify("--repair").out()).contains("whose rule excludes it");
      assertThat(pair.copy.tables()).isEmpty();
    }
  }

  @OnEachServer
  void leavesTheRowsOfOtherOriginsAlone(Server server) {
    try (Copying pair =
        new Copying(folder, server, ORDERS, "INSERT INTO orders VALUES (1,'a','x'), (2,'b','y')")
            .rule("{source: orders, destination: everyone, origin: '{server}'}")) {
      assertThat(pair.verify("--repair").err()).contains("--source-name");
      assertThat(pair.verify("--repair", "--source-name=east").status()).isZero();
      pair.source.execute("DELETE FROM orders WHERE id = 1");
      assertThat(pair.verify("--repair", "--source-name=west").status()).isZero();

      assertThat(pair.verify().err()).contains("[east, west]");
      assertThat(pair.differences("--source-name=west")).isEmpty();
      assertThat(pair.differences("--source-name=east"))
          .containsExactly("extra _tailrace_origin:east,id:1");
      assertThat(pair.copy.rows("SELECT * FROM everyone")).hasSize(3);
    }
  }

  @OnEachServer
  void countsTheEqualRowsOfAKeylessTable(Server server) {
    try (Copying pair =
        new Copying(
            folder,
            server,
            "CREATE TABLE visits (page text, n int)",
            "INSERT INTO visits VALUES ('a',1), ('a',1), ('a',1), ('b',NULL)")) {
      pair.repair();
      pair.source.execute(
          "DELETE FROM visits", "INSERT INTO visits VALUES ('a',1), ('b',NULL), ('b',NULL)");
      assertThat(pair.verify().out()).contains("2 alike", "3 row(s) differ");
      pair.repair();
      assertThat(pair.copy.values("SELECT page FROM visits ORDER BY 1"))
          .containsExactly("a", "b", "b");
    }
  }

  @OnEachServer
  void repairsSoftDeletesAndHistoryWithoutLosingThePast(Server server) {
    for (String mode : List.of("soft_delete", "history")) {
      try (Copying pair =
          new Copying(
                  folder, server, ORDERS, "INSERT INTO orders VALUES (1,'new','x'), (3,'new','x')")
              .rule("{source: orders, mode: " + mode + "}")) {
        stream(pair, 10, "c", 1, "old", "x");
        stream(pair, 11, "c", 2, "old", "x");
        assertThat(pair.differences())
            .containsExactly("different id:1 status", "extra id:2", "missing id:3");
        pair.repair();
        assertThat(pair.copy.values("SELECT id FROM orders WHERE status = 'old' ORDER BY id"))
            .isEqualTo(mode.equals("history") ? List.of("1", "2") : List.of("2"));

        pair.source.execute(
            "UPDATE orders SET status = 'last'", "INSERT INTO orders VALUES (2,'last','x')");
        for (int id = 1; id <= 3; id++) {
          stream(pair, 20 + id, "u", id, "next", "x");
          stream(pair, 30 + id, "u", id, "last", "x");
        }
        assertThat(pair.differences()).isEmpty();
      }
    }
  }

  @OnEachServer
  void aRepairEndsTheLastVersionOfALongHistory(Server server) {
    int versions = 80;
    try (Copying pair =
        new Copying(folder, server, ORDERS, "INSERT INTO orders VALUES (1,'fixed','x')")
            .rule("{source: orders, mode: history}")) {
      apply(
          pair,
          IntStream.rangeClosed(1, versions)
              .mapToObj(n -> change(pair, n, n == 1 ? "c" : "u", 1, "v" + n, "x"))
              .collect(Collectors.joining()));
      pair.repair();

      assertThat(pair.copy.values("SELECT status FROM orders")).hasSize(versions + 1);
      assertThat(pair.copy.values("SELECT status FROM orders WHERE _tailrace_valid_to IS NULL"))
          .containsExactly("fixed");
      assertThat(
              pair.copy.values(
                  "SELECT status FROM orders WHERE _tailrace_valid_to ="
                      + " (SELECT _tailrace_valid_from FROM orders WHERE status = 'fixed')"))
          .containsExactly("v" + versions);

      // No marker leads to a delete that a repair wrote, so the next one must search for it.
      pair.source.execute("DELETE FROM orders");
      pair.repair();
      pair.source.execute("INSERT INTO orders VALUES (1,'back','x')");
      pair.repair();
      assertThat(pair.copy.values("SELECT status FROM orders ORDER BY _tailrace_change"))
          .endsWith("v" + versions, "fixed", null, "back");
    }
  }

  @OnEachServer
  void aRepairKeepsOldChangesStaleAndLetsNewOnesApply(Server server) {
    try (Copying pair =
        new Copying(
            folder,
            server,
            ORDERS,
            "INSERT INTO orders VALUES (1,'fixed','long'), (3,'fixed','x'), (4,'fixed','x')")) {
      stream(pair, 20, "u", 1, "fixed", "__debezium_unavailable_value");
      stream(pair, 21, "c", 2, "extra", "x");
      stream(pair, 22, "d", 3, "gone", "x");
      assertThat(pair.differences())
          .containsExactly("different id:1 note", "extra id:2", "missing id:3", "missing id:4");
      pair.repair();

      for (int id = 1; id <= 3; id++) {
        stream(pair, id, "u", id, "stale", "stale");
      }
      assertThat(pair.differences()).isEmpty();
      for (int id = 1; id <= 4; id++) {
        stream(pair, 30 + id, "u", id, "newer", "x");
      }
      assertThat(pair.copy.values("SELECT status FROM orders")).hasSize(4).containsOnly("newer");
    }
  }

  @Test
  void aChangeInFlightIsNeitherReportedNorOverwritten() throws Exception {
    try (Copying pair =
            new Copying(
                folder, Server.mysqlFamily(), ORDERS, "INSERT INTO orders VALUES (1,'a','x')");
        Connection writer = pair.copy.connect();
        Statement gate = writer.createStatement()) {
      stream(pair, 1, "c", 1, "a", "x");
      pair.source.execute("UPDATE orders SET status = 'b'");
      CompletableFuture<Cli.Result> checking =
          CompletableFuture.supplyAsync(() -> pair.cli().run("verify", "--wait=3"));
      Thread.sleep(1000);
      pair.copy.execute("UPDATE orders SET status = 'b'");
      assertThat(checking.join().out()).contains("The copy equals the source.");

      // A writer commits a newer change while the repair stands at the gate.
      pair.source.execute("UPDATE orders SET status = 'c'");
      writer.setAutoCommit(false);
      gate.execute("SELECT * FROM tailrace_progress FOR UPDATE");
      CompletableFuture<Cli.Result> repairing =
          CompletableFuture.supplyAsync(() -> pair.verify("--repair"));
      String waiting =
          "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%%%s%%'";
      while (!repairing.isDone() && pair.copy.rows(waiting.formatted(pair.copy.name())).isEmpty()) {
        Thread.sleep(20);
      }
      pair.source.execute("UPDATE orders SET status = 'd'");
      gate.execute("UPDATE orders SET status = 'd'");
      writer.commit();
      assertThat(repairing.join().status()).isZero();
      assertThat(pair.copy.values("SELECT status FROM orders")).containsExactly("d");
    }
  }

  @Test
  void saysWhichRowsCannotBeRepairedAndRepairsTheRest() {
    try (Copying pair =
        new Copying(
                folder,
                Server.POSTGRES,
                "CREATE TABLE readings (id int PRIMARY KEY, ratio float8, tag varchar(9))",
                "INSERT INTO readings VALUES (1, 'NaN', 'a'), (2, 0.5, 'bad'), (3, 0.25, 'c')")
            .rule("{source: readings, destination: mine}")) {
      pair.copy.execute(
          "CREATE TABLE mine (id int PRIMARY KEY, ratio double, tag varchar(9), CHECK (tag <> 'bad'))");
      Cli.Result result = pair.verify("--repair");
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.out()).contains("no NaN", "refused a row", "Repaired 1 of 3");

      pair.source.execute("DELETE FROM readings WHERE id = 2");
      pair.rule("{source: readings, destination: mine, unstorable: {ratio: null}}").repair();
      assertThat(pair.copy.values("SELECT ratio FROM mine ORDER BY id"))
          .containsExactly(null, "0.25");
    }
  }

  @Test
  void refusesWrongUsage() {
    try (Copying pair = new Copying(folder, Server.mysqlFamily(), ORDERS)) {
      assertThat(pair.verify("nothing").err()).contains("no table that matches nothing");
      assertThat(pair.verify("--limit=-1").status()).isEqualTo(2);
      assertThat(new Cli(folder).run("verify").err()).contains("--source");
      assertThat(
              pair.rule("{source: 'cdc.*.orders', mask: {note: redact}}").verify("--repair").err())
          .contains("--source-name");
    }
  }

  @Test
  void aHiddenColumnThatIsRenamedAfterAFirstLoadIsNotCopied() {
    try (Copying pair =
        new Copying(
            folder,
            Server.POSTGRES,
            "CREATE TABLE t (id int PRIMARY KEY, pin text, n int)",
            "INSERT INTO t VALUES (1, 'secret', 1)")) {
      pair.rule("{source: '*', mask: {pin: redact}}").repair();
      pair.source.execute("ALTER TABLE t RENAME pin TO code");

      assertThat(pair.verify("--repair").status()).isOne();
      assertThat(pair.copy.rows("SELECT * FROM t").toString()).doesNotContain("secret");
    }
  }
}
