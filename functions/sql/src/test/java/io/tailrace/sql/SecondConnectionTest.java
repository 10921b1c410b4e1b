package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Outcome;
import io.tailrace.rules.Rules;
import io.tailrace.sql.SecondConnection.Timing;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Batches that two connections write, and what is left when either of them fails. */
class SecondConnectionTest {
  static final SecondConnection.Limits ALWAYS =
      new SecondConnection.Limits(1, timing -> true, 0, Duration.ofSeconds(10));

  private static final BatchLimits PIECES_OF_FOUR =
      new BatchLimits(1 << 20, 4, 4, Duration.ofMinutes(1));
  private static final String ROWS = "SELECT id, v FROM items";
  private static final List<String> BEFORE = List.of("1|old", "2|old");
  private static final List<String> AFTER = List.of("1|new", "2|again", "3|newer", "5|new");

  private final Topic items = Topic.keyed("items", "v:string");
  private final KafkaEvents decoder = new KafkaEvents(Rules.NONE);

  /** Opens real connections, and lets a test refuse the second or act at the first one's commit. */
  private static final class Connections implements Connector {
    private final String url;
    private String secondUrl;
    private SecondConnection.Limits limits = ALWAYS;
    private Connection first;
    private int opened;
    private int most = Integer.MAX_VALUE;
    private Runnable beforeFirstCommits = () -> {};

    Connections(Copy copy) {
      url = copy.database.url();
      secondUrl = url;
    }

    @Override
    public String url() {
      return url;
    }

    @Override
    public Connection open(Properties tuning) throws SQLException {
      if (opened == most) {
        throw new SQLException("too many connections", "53300");
      }
      opened++;
      boolean isFirst = first == null || first.isClosed();
      Connection real = Connector.of(isFirst ? url : secondUrl).open(tuning);
      first = isFirst ? real : first;
      return (Connection)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) -> {
                if (isFirst && method.getName().equals("commit")) {
                  beforeFirstCommits.run();
                }
                try {
                  return method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
              });
    }
  }

  /** An engine whose table has two rows, and that will share its next batch. */
  private Engine started(Copy copy, Connections connections, String... changesToTable) {
    copy.apply(items.insert(1, "old"));
    copy.database.execute(changesToTable);
    Engine engine =
        new Engine(
            new JdbcDestination(connections, connections.limits),
            Rules.NONE,
            Secrecy.NONE,
            PIECES_OF_FOUR);
    // A batch is sent in pieces only once the engine has met each kind of change.
    deliver(engine, List.of(items.insert(2, "old"), items.insert(0, "old")));
    deliver(engine, List.of(items.update(0, "new"), items.delete(0)));
    return engine;
  }

  private Report deliver(Engine engine, List<KafkaRecord> batch) {
    return Copy.apply(engine, decoder, Deadline.NONE, batch);
  }

  /** Later pieces change rows that earlier ones brought, and bring back one that they deleted. */
  private List<KafkaRecord> mixedBatch() {
    return List.of(
        items.update(1, "new"),
        items.delete(2),
        items.insert(3, "new"),
        items.insert(4, "new"),
        items.insert(5, "new"),
        items.insert(2, "again"),
        items.update(3, "newer"),
        items.delete(4));
  }

  @OnEachServer
  void eachKeyStaysWithOneConnection(Server server) {
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      try (Engine engine = started(copy, connections)) {
        List<List<String>> seen = new ArrayList<>();
        connections.beforeFirstCommits = () -> seen.add(copy.rows(ROWS));

        Report report = deliver(engine, mixedBatch());

        assertThat(seen).hasSize(1);
        assertThat(seen.get(0)).containsAll(BEFORE).contains("3|newer").doesNotContain("4|new");
        assertThat(copy.rows(ROWS)).isEqualTo(AFTER);
        assertThat(report.records(Outcome.APPLIED)).isEqualTo(8);
      }
    }
  }

  @OnEachServer
  void aCrashBetweenTheCommitsLosesNothingAndLetsNoOlderChangeWin(Server server) {
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      List<KafkaRecord> batch;
      try (Engine engine = started(copy, connections)) {
        batch = mixedBatch();
        byte[] event = KafkaRecord.event(batch);
        connections.beforeFirstCommits = SecondConnectionTest::crash;
        assertThatThrownBy(
                () ->
                    engine.deliver(
                        Deadline.NONE,
                        sink -> {
                          decoder.decode(event, sink);
                          sink.checkpoints().writeProgress("file", "done");
                        }))
            .hasMessage("killed");
      }
      assertThat(copy.rows(ROWS)).containsAll(BEFORE).contains("3|newer");
      assertThat(copy.rows("SELECT value FROM tailrace_checkpoints WHERE value = 'done'"))
          .isEmpty();

      try (Engine other = copy.secondEngine()) {
        Copy.apply(other, Deadline.NONE, List.of(batch.get(2)));
        assertThat(copy.rows(ROWS)).contains("3|newer");
        Copy.apply(other, Deadline.NONE, batch);
        Copy.apply(other, Deadline.NONE, List.of(batch.get(3)));
      }
      assertThat(copy.rows(ROWS)).isEqualTo(AFTER);
      assertThat(copy.gaps("items")).isEmpty();
    }
  }

  @OnEachServer
  void aRandomStreamEndsRightWhateverCrashesAndComesAgain(Server server) {
    Random random = new Random(1);
    Map<Integer, String> model = new HashMap<>(Map.of(1, "old", 2, "old"));
    int halfCommitted = 0;
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      try (Engine engine = started(copy, connections)) {
        for (int round = 0; round < 80; round++) {
          List<KafkaRecord> batch = randomBatch(model, round, random);
          if (random.nextInt(5) == 0) {
            List<String> before = copy.rows(ROWS);
            connections.beforeFirstCommits = SecondConnectionTest::crash;
            assertThatThrownBy(() -> deliver(engine, batch)).hasMessage("killed");
            connections.beforeFirstCommits = () -> {};
            halfCommitted += copy.rows(ROWS).equals(before) ? 0 : 1;
            deliver(engine, batch.subList(0, 1 + random.nextInt(batch.size())));
          }
          deliver(engine, batch);
          assertThat(copy.rows(ROWS))
              .as("round %d", round)
              .containsExactlyInAnyOrderElementsOf(
                  model.entrySet().stream()
                      .map(row -> row.getKey() + "|" + row.getValue())
                      .toList());
        }
      }
      assertThat(copy.gaps("items")).isEmpty();
    }
    assertThat(halfCommitted).isPositive();
  }

  private List<KafkaRecord> randomBatch(Map<Integer, String> model, int round, Random random) {
    List<KafkaRecord> batch = new ArrayList<>();
    while (batch.size() < 14) {
      int id = 3 * round + 1 + random.nextInt(10);
      String value = round + "." + batch.size();
      if (model.containsKey(id) && random.nextBoolean()) {
        model.remove(id);
        batch.add(items.delete(id));
      } else {
        batch.add(model.put(id, value) == null ? items.insert(id, value) : items.update(id, value));
      }
    }
    return batch;
  }

  private static void crash() {
    throw new IllegalStateException("killed");
  }

  @OnEachServer
  void noRowIsStoredWithoutANoteThatCameBeforeIt(Server server) {
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      try (Engine engine = started(copy, connections)) {
        byte[] early = KafkaRecord.event(mixedBatch());
        byte[] late = KafkaRecord.event(List.of(items.update(5, "after the note")));
        List<List<String>> seen = new ArrayList<>();
        connections.beforeFirstCommits = () -> seen.add(copy.rows(ROWS));

        engine.deliver(
            Deadline.NONE,
            sink -> {
              decoder.decode(early, sink);
              sink.checkpoints().write("edition", "second");
              decoder.decode(late, sink);
            });

        assertThat(connections.opened).isEqualTo(2);
        assertThat(seen).containsExactly(BEFORE);
        assertThat(copy.rows(ROWS)).hasSameSizeAs(AFTER).contains("5|after the note");
      }
    }
  }

  @OnEachServer
  void aRowThatAnotherWriterHasDeletedMeanwhileIsNotBroughtBack(Server server) {
    try (Copy copy = new Copy(server);
        Engine engine = started(copy, new Connections(copy))) {
      List<KafkaRecord> batch = mixedBatch();
      copy.apply(items.onPartition(1).delete(3));

      deliver(engine, batch);

      assertThat(copy.rows(ROWS)).containsExactly("1|new", "2|again", "5|new");
    }
  }

  @OnEachServer
  void aBatchThatMustReadStartsOverOnOneConnection(Server server) {
    try (Copy copy = new Copy(server);
        Engine engine = started(copy, new Connections(copy))) {
      List<KafkaRecord> batch = new ArrayList<>(mixedBatch());
      batch.addAll(
          List.of(items.tombstone(7), items.update(1, "last"), batch.get(2), batch.get(3)));

      deliver(engine, batch);

      assertThat(copy.rows(ROWS)).containsExactly("1|last", "2|again", "3|newer", "5|new");
    }
  }

  @OnEachServer
  void aServerThatGrantsOnlyOneConnectionStillGetsEveryRow(Server server) {
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      connections.most = 1;
      try (Engine engine = started(copy, connections)) {
        deliver(engine, mixedBatch());
      }
      assertThat(copy.rows(ROWS)).isEqualTo(AFTER);
    }
  }

  /** A full pool lets a client log in, and holds its statements until a connection is free. */
  @OnEachServer
  void aSecondConnectionThatIsNeverAnsweredIsGivenUp(Server server) throws IOException {
    try (Copy copy = new Copy(server);
        SilentProxy pool = new SilentProxy(copy.database.url())) {
      pool.goSilentAt("INSERT");
      Connections connections = new Connections(copy);
      connections.secondUrl = pool.url();
      connections.limits = new SecondConnection.Limits(1, timing -> true, 0, Duration.ofSeconds(1));
      try (Engine engine = started(copy, connections)) {
        assertThat(deliver(engine, mixedBatch()).records(Outcome.APPLIED)).isEqualTo(8);
      }
      assertThat(connections.opened).isEqualTo(2);
      assertThat(copy.rows(ROWS)).isEqualTo(AFTER);
    }
  }

  @OnEachServer
  void aTableWithAUniqueIndexOfTheUsersIsNotShared(Server server) {
    try (Copy copy = new Copy(server)) {
      Connections connections = new Connections(copy);
      try (Engine engine =
          started(
              copy,
              connections,
              "ALTER TABLE items ADD code integer",
              "CREATE UNIQUE INDEX items_code ON items (code)")) {
        deliver(engine, mixedBatch());
      }
      assertThat(connections.opened).isEqualTo(1);
      assertThat(copy.rows(ROWS)).isEqualTo(AFTER);
    }
  }

  @OnEachServer
  void aTriggerThatMakesTheConnectionsWaitForEachOtherFiresOnceForEachRow(Server server) {
    String count = "UPDATE tally SET n = n + 1";
    String trigger = "CREATE TRIGGER counts AFTER %s ON items FOR EACH ROW %s";
    List<String> setUp =
        new ArrayList<>(List.of("CREATE TABLE tally (n integer)", "INSERT INTO tally VALUES (0)"));
    if (server == Server.POSTGRES) {
      setUp.add(
          "CREATE FUNCTION counts() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s; RETURN NULL; END'"
              .formatted(count));
    }
    setUp.add(
        trigger.formatted(
            "INSERT", server == Server.POSTGRES ? "EXECUTE FUNCTION counts()" : count));
    try (Copy copy = new Copy(server);
        Engine engine = started(copy, new Connections(copy), setUp.toArray(String[]::new))) {
      List<KafkaRecord> batch = new ArrayList<>();
      for (int id = 3; id <= 20; id++) {
        batch.add(items.insert(id, "new"));
      }

      deliver(engine, batch);

      assertThat(copy.rows(ROWS)).hasSize(20);
      assertThat(copy.rows("SELECT n FROM tally")).containsExactly("20");
    }
  }

  @Test
  void onlyALagThatASecondConnectionWouldShortenCounts() {
    assertThat(timing(5, 9, 2, 0).lagsFar()).isTrue();
    assertThat(timing(5, 1, 0, 0).lagsFar()).as("the decoding is slower").isFalse();
    assertThat(timing(5, 9, 5, 0).lagsFar()).as("commits are slow").isFalse();
    assertThat(timing(5, 9, 3, 2).lagsFar()).as("the network is slow").isFalse();
    assertThat(timing(0, 9, 1, 0).lagsFar()).as("nothing was sent ahead").isFalse();
  }

  private static Timing timing(int filling, int lag, int commit, int roundTrip) {
    return new Timing(
        Duration.ofMillis(filling),
        Duration.ofMillis(lag),
        Duration.ofMillis(commit),
        Duration.ofMillis(roundTrip));
  }
}
