package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.merge.TableCounts;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Guarantee 4: a bad record is kept, and a bad database keeps nothing. */
class SetAsideTest {
  private static final String ADOPT = "{source: 'shop.*', destination: '{table}'}";
  private static final String ROWS = "SELECT id, v FROM t";

  private final Topic t = Topic.keyed("t", "v:string");

  @OnEachServer
  void aPoisonRecordIsKeptWholeAndOnce(Server server) {
    List<KafkaRecord> batch =
        List.of(
            new KafkaRecord("cdc.shop.t", 5, 0, null, null, Map.of()),
            new KafkaRecord("cdc.shop.t", 5, 1, null, "{\"broken", Map.of()),
            t.insert(1, "good"));
    try (Copy copy = new Copy(server)) {
      copy.apply(batch);
      copy.apply(batch);
      assertThat(copy.replay().total(TableCounts::setAside)).isEqualTo(1);
      assertThat(copy.rows(ROWS)).containsExactly("1|good");
      assertThat(copy.rejected())
          .extracting(RejectedRecord::origin)
          .containsExactly("cdc.shop.t-5 offset 1");
      assertThat(
              new String(
                  copy.engine().content(copy.rejected().get(0)).orElseThrow().content(), UTF_8))
          .contains("broken");
    }
  }

  @OnEachServer
  void aSecondUniqueIndexCostsNoOtherRow(Server server) {
    try (Copy copy = new Copy(server).withRules(ADOPT)) {
      copy.database.execute(
          "CREATE TABLE t (id int PRIMARY KEY, v varchar(9) UNIQUE)",
          "INSERT INTO t VALUES (2, 'secret')");
      copy.apply(t.update(44, "secret"), t.insert(45, "m"));
      assertThat(copy.rows(ROWS)).containsExactly("2|secret", "45|m");
      assertThat(copy.rejected())
          .singleElement()
          .satisfies(r -> assertThat(r.rejection().message()).doesNotContain("secret"));
      copy.apply(t.delete(2));
      copy.replay();
      assertThat(copy.rows(ROWS)).containsExactly("44|secret", "45|m");
    }
  }

  @OnEachServer
  void aUniqueIndexAddedToOurOwnTableCostsNoOtherRow(Server server) {
    Topic numbers = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(server)) {
      copy.apply(numbers.insert(2, 7));
      copy.database.execute("CREATE UNIQUE INDEX one_v ON t (v)");
      copy.apply(numbers.update(44, 7));
      assertThat(copy.rows(ROWS)).containsExactly("2|7");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void rowsMaySwapUniqueValues(Server server) {
    try (Copy copy = new Copy(server).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9) UNIQUE)");
      copy.apply(t.insert(1, "a"), t.insert(2, "b"));
      copy.apply(t.update(1, "spare"), t.update(2, "a"), t.update(1, "b"));
      assertThat(copy.rows(ROWS)).containsExactly("1|b", "2|a");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void foreignKeysAreMetInEitherOrder(Server server) {
    Topic child = Topic.keyed("child", "parent:int32");
    try (Copy copy = new Copy(server).withRules(ADOPT)) {
      copy.database.execute(
          "CREATE TABLE t (id int PRIMARY KEY, v text)",
          "CREATE TABLE child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES t (id))");
      copy.apply(t.insert(1, "a"), child.insert(10, 1));
      copy.apply(child.insert(20, 2), t.insert(2, "b"));
      copy.apply(t.delete(1), child.delete(10));
      assertThat(copy.rows("SELECT t.id, child.id FROM t LEFT JOIN child ON parent = t.id"))
          .containsExactly("2|20");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void oneRefusedRowInAThousandIsFoundInFewStatements(Server server) {
    try (Copy copy = new Copy(server).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (id int PRIMARY KEY, v text, CHECK (v <> 'bad'))");
      copy.apply(t.insert(0, "good"));
      CountingConnector counting = new CountingConnector(copy.database.url());
      try (Engine engine = copy.secondEngine(counting)) {
        Copy.apply(
            engine,
            Deadline.NONE,
            IntStream.range(0, 1000)
                .mapToObj(i -> t.update(i == 700 ? 0 : i, i == 700 ? "bad" : "new"))
                .toList());
      }
      assertThat(copy.rows("SELECT v, count(*) FROM t GROUP BY v")).containsExactly("new|999");
      assertThat(copy.rejected())
          .extracting(r -> r.rejection().reason())
          .containsExactly(Reason.REFUSED);
      assertThat(counting.statements()).isLessThan(100);
    }
  }

  @OnEachServer
  void aReadOnlyDatabaseFailsTheDeliveryAndSetsNothingAside(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"));
      String readOnly =
          server == Server.POSTGRES
              ? "SET default_transaction_read_only = on"
              : "SET SESSION TRANSACTION READ ONLY";
      try (Engine engine =
          copy.secondEngine(new CountingConnector(copy.database.url(), readOnly))) {
        List<KafkaRecord> batch = List.of(t.insert(2, "secret"));
        assertThatThrownBy(() -> Copy.apply(engine, Deadline.after(Duration.ofMillis(2300)), batch))
            .isInstanceOf(DeliveryFailed.class)
            .hasMessageNotContaining("secret");
      }
      assertThat(copy.rows(ROWS)).containsExactly("1|a");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aFullDatabaseFailsTheDeliveryAndSetsNothingAside(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"));
      // A trigger raises the error that each server gives when its disk is full.
      String trigger = "CREATE TRIGGER no_room BEFORE INSERT ON t FOR EACH ROW ";
      if (server == Server.POSTGRES) {
        copy.database.execute(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'",
            trigger + "EXECUTE FUNCTION no_room()");
      } else {
        copy.database.execute(trigger + "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114");
      }
      List<KafkaRecord> batch = List.of(t.insert(2, "b"));
      assertThatThrownBy(
              () -> Copy.apply(copy.engine(), Deadline.after(Duration.ofMillis(2300)), batch))
          .isInstanceOf(DeliveryFailed.class);
      assertThat(copy.rows(ROWS)).containsExactly("1|a");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aLockIsNotWaitedForPastTheDeadline(Server server) throws SQLException {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"));
      List<KafkaRecord> batch = List.of(t.insert(2, "b"), t.update(1, "b"));
      try (Connection holder = copy.database.connect();
          Statement statement = holder.createStatement()) {
        holder.setAutoCommit(false);
        statement.execute("UPDATE t SET v = 'held' WHERE id = 1");
        Instant start = Instant.now();
        assertThatThrownBy(
                () -> Copy.apply(copy.engine(), Deadline.after(Duration.ofMillis(1500)), batch))
            .isInstanceOf(DeliveryFailed.class);
        assertThat(Instant.now()).isBefore(start.plusSeconds(10));
        holder.rollback();
      }
      assertThat(copy.rows(ROWS)).containsExactly("1|a");
      copy.apply(batch);
      assertThat(copy.rows(ROWS)).containsExactly("1|b", "2|b");
    }
  }

  @OnEachServer
  void aDeadConnectionIsRenewed(Server server) throws SQLException {
    try (Copy copy = new Copy(server)) {
      CountingConnector connector = new CountingConnector(copy.database.url());
      try (Engine engine = copy.secondEngine(connector)) {
        Copy.apply(engine, Deadline.NONE, List.of(t.insert(1, "a")));
        connector.latest().abort(Runnable::run);
        Copy.apply(engine, Deadline.NONE, List.of(t.insert(2, "b")));
      }
      assertThat(copy.rows(ROWS)).containsExactly("1|a", "2|b");
    }
  }
}
