package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.engine.Secrecy;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tables that their owners made, with foreign keys, unique indexes and triggers. */
class ExistingSchemaTest {
  private static Copy adopting(Server server, String... statements) {
    Copy copy = new Copy(server).withRules("{source: '*', destination: '{table}'}");
    copy.database.execute(statements);
    return copy.retrying();
  }

  private static String child(String name, String parent, String action) {
    return "CREATE TABLE %s (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES %s (id) %s)"
        .formatted(name, parent, action);
  }

  private static final String DAY = "day:int32:'name':'io.debezium.time.Date'";

  private static final String PARENT =
      "CREATE TABLE parent (id int PRIMARY KEY, v varchar(40) UNIQUE)";

  @OnEachServer
  void aDeleteWaitsUntilTheChildrenHaveMoved(Server server) {
    Topic parent = Topic.keyed("parent", "v:string");
    Topic removed = Topic.keyed("removed", "p:int32");
    Topic blanked = Topic.keyed("blanked", "p:int32");
    try (Copy copy =
        adopting(
            server,
            PARENT,
            child("removed", "parent", "ON DELETE CASCADE"),
            child("blanked", "parent", "ON DELETE SET NULL"))) {
      copy.apply(
          parent.insert(1, "a"), parent.insert(2, "b"), removed.insert(1, 1), blanked.insert(1, 1));
      copy.apply(parent.delete(1));
      assertThat(copy.rows("SELECT id, p FROM removed")).containsExactly("1|1");
      copy.apply(removed.update(1, 2));
      assertThat(copy.rows("SELECT id, p FROM blanked")).containsExactly("1|1");
      assertThat(copy.rejected()).hasSize(1);

      assertThat(copy.apply(blanked.update(1, 2)).appliedLater()).isOne();
      assertThat(copy.rows("SELECT id FROM parent")).containsExactly("2");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aVaultThatCannotBeReadDoesNotHoldUpOtherWaitingRecords(Server server) {
    try (Copy copy =
        new Copy(server)
            .withSecrecy(new Secrecy(null, MemoryVault.writeOnly()))
            .withRules(
                "{source: shop.hidden, destination: hidden, exclude_columns: [pin]},"
                    + " {source: 'shop.*', destination: '{table}'}")) {
      copy.retrying();
      copy.database.execute(PARENT, child("hidden", "parent", ""), child("open", "parent", ""));
      copy.apply(Topic.keyed("open", "p:int32").insert(1, 1));
      copy.apply(Topic.keyed("hidden", "p:int32", "pin:int32").insert(1, 1, 1234));

      copy.apply(Topic.keyed("parent", "v:string").insert(1, "a"));

      assertThat(copy.rows("SELECT id, p FROM open")).containsExactly("1|1");
      assertThat(copy.rejected()).extracting(RejectedRecord::table).containsExactly("shop.hidden");
    }
  }

  @OnEachServer
  void aTruncateWaitsForTheChildrenToo(Server server) {
    Topic parent = Topic.keyed("parent", "v:string");
    Topic child = Topic.keyed("child", "p:int32");
    try (Copy copy = adopting(server, PARENT, child("child", "parent", "ON DELETE CASCADE"))) {
      copy.apply(parent.insert(1, "a"), child.insert(1, 1));
      copy.apply(parent.truncate());
      assertThat(copy.rows("SELECT id FROM child")).containsExactly("1");
      copy.apply(child.truncate());
      assertThat(copy.rows("SELECT id FROM parent")).isEmpty();
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aZeroDateThatAKeylessTableHoldsStopsNoDelivery() {
    Topic t = new Topic("shop.t", List.of(), "n:int32", DAY);
    try (Copy copy =
        adopting(
            Server.mysqlFamily(),
            "SET sql_mode = ''",
            "CREATE TABLE t (n int, day date)",
            "INSERT INTO t VALUES (1, '0000-00-00'), (2, '1970-01-02')")) {
      copy.apply(t.delete(2, 1));
      assertThat(copy.rows("SELECT n, concat(day) FROM t")).containsExactly("1|0000-00-00");
    }
  }

  @Test
  void aTruncatePagesPastKeysWithAZeroDate() {
    Topic t = new Topic("shop.t", List.of("day", "n"), DAY, "n:int32");
    try (Copy copy =
        adopting(
            Server.mysqlFamily(),
            "SET sql_mode = ''",
            "CREATE TABLE t (day date, n int, PRIMARY KEY (day, n))",
            IntStream.range(0, 2001)
                .mapToObj("('0000-00-00', %d)"::formatted)
                .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")))) {
      KafkaRecord truncate = t.truncate();
      copy.applyEach(t.insert(1, 7), truncate);
      assertThat(copy.rows("SELECT n FROM t")).containsExactly("7");
    }
  }

  @OnEachServer
  void aTableBesideOneOfOursStillCascades(Server server) {
    Topic parent = Topic.keyed("parent", "v:string");
    try (Copy copy = new Copy(server)) {
      copy.apply(parent.insert(1, "a"));
      copy.database.execute(
          child("notes", "parent", "ON DELETE CASCADE"), "INSERT INTO notes VALUES (1, 1)");
      copy.apply(parent.delete(1));
      assertThat(copy.rows("SELECT id FROM notes")).isEmpty();
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void childrenFollowAKeyChangeWhicheverHalfComesFirst(Server server) {
    Topic parent = Topic.keyed("parent", "v:string");
    Topic child = Topic.keyed("child", "p:int32");
    try (Copy copy =
        adopting(server, PARENT, child("child", "parent", "ON UPDATE CASCADE ON DELETE CASCADE"))) {
      copy.apply(parent.insert(1, "a"), child.insert(1, 1));
      copy.applyEach(parent.leave(1, 2), parent.arrive(1, 2, Topic.TOASTED));
      assertThat(copy.rows("SELECT p FROM child")).containsExactly("2");

      KafkaRecord leave = parent.leave(2, 3);
      KafkaRecord arrive = parent.onPartition(1).arrive(2, 3, "a");
      copy.applyEach(arrive, leave, arrive);
      assertThat(copy.rows("SELECT p FROM child")).containsExactly("3");
      assertThat(copy.rows("SELECT id, v FROM parent")).containsExactly("3|a");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void rowsExchangeValuesThatCannotBeNull(Server server) {
    Topic t = Topic.keyed("t", "place:int32", "name:string");
    try (Copy copy =
        adopting(
            server,
            "CREATE TABLE t (id int PRIMARY KEY, place int NOT NULL UNIQUE, name varchar(8) NOT NULL UNIQUE)")) {
      copy.apply(t.insert(1, 1, "a"), t.insert(2, 2, "b"), t.insert(3, 3, "c"));
      copy.applyEach(t.update(1, 2, "b"), t.update(2, 3, "c"), t.update(3, 1, "a"));
      assertThat(copy.rows("SELECT id, place, name FROM t"))
          .containsExactly("1|2|b", "2|3|c", "3|1|a");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aChildThatWasDeletedStopsWaitingForItsParent(Server server) {
    Topic child = Topic.keyed("child", "p:int32");
    try (Copy copy = adopting(server, PARENT, child("child", "parent", ""))) {
      copy.apply(child.insert(1, 9), child.insert(2, 9), child.insert(3, 9));
      copy.apply(child.delete(2), child.update(3, null));
      assertThat(copy.rows("SELECT id, p FROM child")).containsExactly("3|null");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @Test
  void anEngineWithOtherRulesLeavesAWaitingRecordAlone() {
    try (Copy copy = adopting(Server.POSTGRES, PARENT, child("child", "parent", ""))) {
      copy.apply(Topic.keyed("child", "p:int32").insert(1, 9));
      copy.withRules().retrying();
      copy.apply(Topic.keyed("other", "v:int32").insert(1, 1));
      assertThat(copy.database.tables()).containsExactlyInAnyOrder("parent", "child", "other");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aRowThatIsAlwaysRefusedIsSoonLeftAlone(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = adopting(server, "CREATE TABLE t (id int PRIMARY KEY, v int CHECK (v > 0))")) {
      copy.apply(t.insert(0, -1));
      IntStream.range(1, 17).forEach(id -> copy.apply(t.insert(id, 1)));
      assertThat(copy.rows("SELECT count(*) FROM tailrace_retries WHERE due_at > tried_at"))
          .containsExactly("1");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aRecordInAPauseIsNotLookedForUntilThatEnds(Server server) throws InterruptedException {
    Topic t = Topic.keyed("t", "v:int32");
    List<String> calls = new CopyOnWriteArrayList<>();
    try (Copy copy = new Copy(server);
        Engine engine = copy.watchedEngine(calls::add)) {
      engine.replayWith(new JsonLines(engine.rules())::replay);
      IntConsumer insert = n -> Copy.apply(engine, Deadline.NONE, List.of(t.insert(n, n)));
      insert.accept(1);
      copy.database.execute("ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0)");
      insert.accept(-1);
      long due = Long.parseLong(copy.rows("SELECT due_at FROM tailrace_retries").get(0));
      calls.clear();
      insert.accept(2);
      // A slow machine may outlast the pause.
      if (System.currentTimeMillis() < due) {
        assertThat(calls).doesNotContain("deadLetters");
      }

      copy.database.execute("ALTER TABLE t DROP CONSTRAINT positive");
      Thread.sleep(Duration.ofSeconds(1).toMillis());
      insert.accept(3);
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("-1", "1", "2", "3");
    }
  }

  /** The shape of the Pagila sample: a store and its manager refer to each other. */
  @OnEachServer
  void aLoadInTheWorstOrderNeedsNoReplay(Server server) {
    int rentals = Integer.getInteger("tailrace.rentals", 600);
    Topic store = Topic.keyed("store", "p:int32");
    Topic staff = Topic.keyed("staff", "p:int32");
    Topic customer = Topic.keyed("customer", "p:int32");
    Topic rental = Topic.keyed("rental", "p:int32");
    Topic payment = Topic.keyed("payment", "p:int32");
    try (Copy copy =
        adopting(
            server,
            "CREATE TABLE store (id int PRIMARY KEY, p int NOT NULL UNIQUE)",
            "CREATE TABLE staff (id int PRIMARY KEY, p int NOT NULL, FOREIGN KEY (p) REFERENCES store (id))",
            "ALTER TABLE store ADD FOREIGN KEY (p) REFERENCES staff (id)",
            child("customer", "store", "ON UPDATE CASCADE"),
            child("rental", "customer", ""),
            child("payment", "rental", "ON DELETE SET NULL"))) {
      copy.apply(
          IntStream.range(0, rentals)
              .mapToObj(id -> payment.again().snapshot("true", id, id))
              .toList());
      copy.apply(
          IntStream.range(0, rentals)
              .mapToObj(id -> rental.again().snapshot("true", id, id % 50))
              .toList());
      copy.apply(
          IntStream.range(0, 50)
              .mapToObj(id -> customer.again().snapshot("true", id, 1 + id % 2))
              .toList());
      copy.apply(store.again().snapshot("true", 1, 10), store.again().snapshot("true", 2, 20));
      copy.apply(
          staff.again().snapshot("true", 10, 1),
          staff.again().snapshot("true", 20, 2),
          staff.again().snapshot("true", 30, 2));

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT id, p FROM store")).containsExactly("1|10", "2|20");
      assertThat(copy.rows("SELECT count(*) FROM payment"))
          .containsExactly(String.valueOf(rentals));
      assertThat(copy.gaps("store")).isEmpty();

      // The connection checks foreign keys again.
      copy.apply(staff.insert(40, 9));
      assertThat(copy.rejected()).hasSize(1);
    }
  }
}
