package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CaptureCommandTest {
  private static final String ORDERS =
      "CREATE TABLE orders (id int PRIMARY KEY, status varchar(20))";
  private static final String ROWS = "SELECT id, status FROM orders ORDER BY id";

  @TempDir Path folder;

  @OnEachServer
  void installsListsDrainsAndRemoves(Server server) {
    try (Copying pair =
        new Copying(folder, server, ORDERS, "INSERT INTO orders VALUES (1,'a'), (2,'b')")) {
      pair.rule("{source: orders, change_log: log}");
      assertThat(pair.cli().run("capture", "run").err()).contains("nothing to capture");
      String script = pair.succeed("capture", "install", "--print", "orders").out();
      assertThat(pair.cli().run("capture", "changes").status()).isEqualTo(2);
      runAsAClientWould(pair, server, script);

      pair.source.execute(
          "INSERT INTO orders VALUES (3, NULL)",
          "UPDATE orders SET id = 20, status = 'moved' WHERE id = 2",
          "DELETE FROM orders WHERE id = 1");
      JsonNode changes = pair.succeed("capture", "changes", "--since=5m", "--format=json").json();
      assertThat(changes.findValuesAsString("operation"))
          .containsExactly("insert", "update", "delete");
      assertThat(changes.get(1).at("/before/status").asString()).isEqualTo("b");
      assertThat(changes.get(1).at("/after/status").asString()).isEqualTo("moved");
      String since = "--since=" + changes.get(2).get("time").asString();
      assertThat(pair.succeed("capture", "changes", since).out())
          .contains("delete")
          .doesNotContain("insert");
      assertThat(pair.cli().run("capture", "remove").err()).contains("--discard");

      pair.succeed("capture", "run");
      pair.assertSame(ROWS);
      assertThat(pair.source.rows("SELECT * FROM tailrace_changes")).isEmpty();
      assertThat(pair.succeed("capture", "run").out()).contains("No changes");
      assertThat(pair.copy.values("SELECT _tailrace_operation FROM log"))
          .containsExactlyInAnyOrder("snapshot", "snapshot", "insert", "update", "delete");

      pair.succeed("capture", "remove");
      pair.source.execute("UPDATE orders SET status = 'unseen'");
      // The ids start again, and must not make new changes look old.
      pair.succeed("capture", "install", "orders");
      pair.source.execute("UPDATE orders SET status = 'again' WHERE id = 20");
      pair.succeed("capture", "run");
      pair.assertSame(ROWS);
    }
  }

  @OnEachServer
  void everyTypeSurvivesTheJsonAsItDoesADirectRead(Server server) throws IOException {
    String name = server == Server.POSTGRES ? "postgres-types" : "mysql-types";
    try (Copying pair = new Copying(folder, server)) {
      pair.rule(
          "{source: non_finite, columns: {c_real: text, c_double: text, c_numeric: text}, unstorable: {'*': nearest}},"
              + " {source: '*', unstorable: {'*': nearest}}");
      Map<Boolean, List<String>> isWrite =
          new RecordedSource(new Recording(name), pair.source)
              .statements().stream()
                  .collect(
                      Collectors.partitioningBy(
                          sql -> sql.matches("(?s)(INSERT|UPDATE|DELETE).*")));
      isWrite.get(false).forEach(pair.source::execute);
      pair.succeed("capture", "install", "*");
      pair.succeed("capture", "run");
      if (server == Server.POSTGRES) {
        pair.source.execute(
            "SET TimeZone = 'Asia/Kolkata'; SET extra_float_digits = -3; SET bytea_output = escape; SET IntervalStyle = sql_standard");
      }
      isWrite.get(true).forEach(pair.source::execute);
      pair.succeed("capture", "run");
      assertThat(pair.copy.rows("SELECT id FROM numbers")).isNotEmpty();
      assertThat(pair.differences()).isEmpty();
    }
  }

  @OnEachServer
  void keepsEveryDigitOfADoubleUnderAwkwardNames(Server server) {
    try (Copying pair = new Copying(folder, server)) {
      String name = "it's a $body$ \\ 100%s? \"`";
      String table = pair.source.quote(name);
      List<Double> numbers =
          List.of(-1.2345678901234568e-5, -0.0012345678901234567, -2.2250738585072014e-308, 1e22);
      Consumer<Integer> insert =
          id ->
              pair.source.execute(
                  "INSERT INTO %s VALUES (%d, %s)"
                      .formatted(table, id, "%.16e".formatted(numbers.get(id % 4))));
      pair.source.execute(
          "CREATE TABLE %s (id int PRIMARY KEY, %<s double precision)".formatted(table));
      IntStream.range(0, 4).forEach(insert::accept);
      pair.succeed("capture", "install", "*");
      pair.succeed("capture", "run");
      IntStream.range(4, 8).forEach(insert::accept);
      pair.succeed("capture", "run");

      assertThat(
              pair.copy.values("SELECT %s FROM %<s ORDER BY id".formatted(pair.copy.quote(name))))
          .map(Double::valueOf)
          .isEqualTo(Stream.concat(numbers.stream(), numbers.stream()).toList());
      pair.source.execute("DELETE FROM " + table + " WHERE id = 0");
      pair.repair();
    }
  }

  @OnEachServer
  void saysWhenTheTriggersNoLongerFit(Server server) {
    try (Copying pair = new Copying(folder, server, ORDERS)) {
      pair.succeed("capture", "install", "orders");
      pair.source.execute(
          "INSERT INTO orders VALUES (1, 'a')",
          "ALTER TABLE orders ADD n int",
          "INSERT INTO orders VALUES (2, 'b', 7)");
      if (server != Server.POSTGRES) {
        assertThat(pair.cli().run("capture", "run").err()).contains("tailrace capture install");
        pair.succeed("capture", "install", "orders");
      }
      pair.succeed("capture", "run");
      pair.assertSame("SELECT id, n FROM orders ORDER BY id");

      if (server == Server.POSTGRES) {
        pair.source.execute(
            "TRUNCATE orders", "ALTER TABLE orders DROP n", "INSERT INTO orders VALUES (3, 'c')");
        pair.succeed("capture", "run");
        pair.assertSame(ROWS);
      }
      pair.source.execute("DROP TABLE orders", ORDERS);
      Cli.Result result = pair.cli().run("capture", "run");
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).contains("changes are being lost");
    }
  }

  @Test
  void keepsWhatTheDestinationCannotTakeAndReplaysIt() {
    try (Copying pair =
        new Copying(
            folder,
            Server.POSTGRES,
            "CREATE TABLE readings (id int PRIMARY KEY, ratio float8, raw bytea)")) {
      pair.succeed("capture", "install", "readings");
      pair.succeed("capture", "run");
      pair.source.execute(
          "INSERT INTO readings VALUES (1, 'NaN', '\\x00ff'), (2, 0.5, NULL)",
          "INSERT INTO tailrace_changes (changed_at, table_schema, table_name, operation, new_row)"
              + " VALUES (now(), current_schema(), 'readings', 'insert', '[]')");
      assertThat(pair.cli().run("capture", "run").status()).isEqualTo(3);
      assertThat(pair.source.rows("SELECT * FROM tailrace_changes")).isEmpty();

      pair.rule("{source: readings, unstorable: {ratio: null}}");
      assertThat(pair.cli().run("replay").status()).isEqualTo(3);
      assertThat(pair.copy.values("SELECT raw FROM readings ORDER BY id"))
          .containsExactly("00ff", null);
      assertThat(pair.succeed("rejected", "--format=json").json()).hasSize(1);
    }
  }

  @Test
  void prunesNothingWhileTheDestinationFails() {
    try (Copying pair = new Copying(folder, Server.mysqlFamily(), ORDERS)) {
      pair.succeed("capture", "install", "orders");
      pair.succeed("capture", "run");
      pair.source.execute("INSERT INTO orders VALUES (1, 'a')");
      String readOnly = pair.copy.url() + "&options=-c%20default_transaction_read_only%3Don";
      assertThat(pair.cli().run("capture", "run", "--to", readOnly).status()).isEqualTo(1);
      assertThat(pair.source.rows("SELECT id FROM tailrace_changes")).hasSize(1);
    }
  }

  @OnEachServer
  void pollsAColumnOfWholeSecondsInALocalZone(Server server) {
    String type = server == Server.POSTGRES ? "timestamp(0)" : "datetime";
    String now =
        server == Server.POSTGRES
            ? "now() AT TIME ZONE 'America/Phoenix'"
            : "now() - INTERVAL 7 HOUR";
    try (Copying pair =
        new Copying(
            folder,
            server,
            "CREATE TABLE orders (id int PRIMARY KEY, status text, seen %s)".formatted(type),
            "CREATE TABLE visits (seen %s)".formatted(type),
            "INSERT INTO orders VALUES (0, 'old', NULL)")) {
      assertThat(pair.cli().run("capture", "run", "--poll=orders").err())
          .contains("no timestamp column updated_at");
      assertThat(pair.cli().run("capture", "run", "--poll=orders:seen").err())
          .contains("no time zone");
      assertThat(pair.cli().run("capture", "run", "--poll=orders:seen@Mars").status()).isEqualTo(2);
      assertThat(pair.cli().run("capture", "run", "--poll=visits:seen@UTC").err())
          .contains("no primary key");
      assertThat(
              pair.cli().run("capture", "install", "--timestamp", "--column=seen", "orders").err())
          .contains("already has");

      String poll = "--poll=orders:seen@America/Phoenix";
      for (int id = 1; id <= 3; id++) {
        pair.succeed("capture", "run", poll);
        pair.source.execute("INSERT INTO orders VALUES (%d, 'new', %s)".formatted(id, now));
      }
      catchUp(pair, poll);
    }
  }

  @OnEachServer
  void triggersMissNothingUnderConcurrentWritersAndLongTransactions(Server server)
      throws Exception {
    try (Copying pair = new Copying(folder, server, ORDERS, "CREATE TABLE visits (id int)")) {
      pair.succeed("capture", "install", "orders", "visits");
      whileWriting(
          pair,
          List.of("INSERT INTO visits VALUES (%d)", "DELETE FROM orders WHERE id = %d"),
          "--format=json");
      pair.succeed("capture", "run");
      pair.assertSame(ROWS);
      pair.assertSame("SELECT id FROM visits ORDER BY id");
    }
  }

  @OnEachServer
  void pollingMissesNothingUnderConcurrentWritersAndLongTransactions(Server server)
      throws Exception {
    try (Copying pair =
        new Copying(folder, server, ORDERS, "INSERT INTO orders VALUES (-1, 'before')")) {
      assertThat(pair.succeed("capture", "install", "--timestamp", "--print", "orders").out())
          .contains("ALTER TABLE");
      pair.succeed("capture", "install", "--timestamp", "orders");
      catchUp(pair, "--poll=orders");
      whileWriting(pair, List.of(), "--poll=orders");
      catchUp(pair, "--poll=orders");
    }
  }

  @OnEachServer
  void repairsThatRaceTheStreamLeaveNoRowBehind(Server server) throws Exception {
    try (Copying pair = new Copying(folder, server, ORDERS)) {
      pair.succeed("capture", "install", "orders");
      AtomicBoolean stop = new AtomicBoolean();
      // Without a wait, changes in flight are taken for differences and repaired.
      CompletableFuture<?> repairs =
          CompletableFuture.runAsync(
              () -> {
                while (!stop.get()) {
                  pair.succeed("verify", "--repair", "--wait=0");
                }
              });
      try {
        whileWriting(pair, List.of("DELETE FROM orders WHERE id = %d"), "--format=json");
      } finally {
        stop.set(true);
        repairs.join();
      }
      pair.succeed("capture", "run");
      pair.assertSame(ROWS);
    }
  }

  /** Any transaction in the server holds polling back, also another test's. */
  private static void catchUp(Copying pair, String poll) {
    Instant limit = Instant.now().plusSeconds(90);
    do {
      pair.succeed("capture", "run", poll);
    } while ((pair.copy.tables().isEmpty() || !pair.copy.rows(ROWS).equals(pair.source.rows(ROWS)))
        && Instant.now().isBefore(limit));
    pair.assertSame(ROWS);
  }

  /** Captures several times while others write, and while transactions span those runs. */
  private static void whileWriting(Copying pair, List<String> otherWrites, String option)
      throws Exception {
    List<String> writes = new ArrayList<>(otherWrites);
    writes.add(
        "INSERT INTO orders (id, status) VALUES (%d, 'v%d') "
            + (pair.source.server() == Server.POSTGRES
                ? "ON CONFLICT (id) DO UPDATE SET"
                : "ON DUPLICATE KEY UPDATE")
            + " status = 'v%<d'");
    AtomicBoolean stop = new AtomicBoolean();
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> writers = new ArrayList<>();
    for (int seed = 0; seed < 3; seed++) {
      Random random = new Random(seed);
      writers.add(threads.submit(() -> write(pair.source, writes, random, stop)));
    }
    try (Connection slow = pair.source.connect();
        Statement late = slow.createStatement()) {
      slow.setAutoCommit(false);
      for (int round = 0; round < 2; round++) {
        // These take the earliest ids and stamps, share one stamp, and commit last.
        late.execute(
            "INSERT INTO orders (id, status) VALUES (10%d, 'late'), (20%<d, 'late')"
                .formatted(round));
        pair.succeed("capture", "run", option);
        pair.succeed("capture", "run", option);
        slow.commit();
      }
    } finally {
      stop.set(true);
      threads.shutdown();
    }
    for (Future<?> writer : writers) {
      writer.get();
    }
    assertThat(pair.source.rows("SELECT id FROM orders WHERE status LIKE 'v%'")).isNotEmpty();
  }

  private static int write(
      TestDatabase source, List<String> writes, Random random, AtomicBoolean stop)
      throws Exception {
    int count = 0;
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      while (!stop.get()) {
        statement.execute(
            writes.get(random.nextInt(writes.size())).formatted(random.nextInt(20), count++));
        Thread.sleep(random.nextInt(30));
        if (random.nextInt(10) == 0) {
          connection.rollback();
        } else {
          connection.commit();
        }
      }
    }
    return count;
  }

  private static void runAsAClientWould(Copying pair, Server server, String script) {
    if (server == Server.POSTGRES) {
      pair.source.execute(script);
      return;
    }
    // Every other part stands between two DELIMITER lines, and is one statement.
    String[] parts = script.split("DELIMITER //\n|//\nDELIMITER ;\n", -1);
    for (int i = 0; i < parts.length; i++) {
      if (!parts[i].isBlank()) {
        pair.source.execute(i % 2 == 1 ? new String[] {parts[i]} : parts[i].split(";\n"));
      }
    }
  }
}
