package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Outcome;
import io.tailrace.rules.Rules;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An error of one row sets that row aside, and an error of all rows sets nothing aside. */
class WhoseFaultTest {
  private static final String ADOPT = "{source: t, destination: t}";
  private final Topic t = Topic.keyed("t", "v:string");

  /** Fails with a code that means nothing to Tailrace, and quotes the value. */
  private static void failWhen(Copy copy, String condition) {
    if (copy.database.server() == Server.POSTGRES) {
      copy.database.execute(
          "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''%'', NEW.v USING ERRCODE = ''ZZ123''; END'",
          "CREATE TRIGGER fail BEFORE INSERT OR UPDATE ON t FOR EACH ROW WHEN (%s) EXECUTE FUNCTION fail()"
              .formatted(condition));
    } else {
      for (String event : List.of("INSERT", "UPDATE")) {
        copy.database.execute(
            ("CREATE TRIGGER fail_%s BEFORE %1$s ON t FOR EACH ROW IF %s THEN"
                    + " SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 31999, MESSAGE_TEXT = 'secret'; END IF")
                .formatted(event, condition));
      }
    }
  }

  @OnEachServer
  void anUnknownErrorOfOneRowSetsItAside(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"));
      failWhen(copy, "NEW.v = 'secret'");
      copy.apply(t.insert(2, "b"), t.insert(3, "secret"), t.insert(4, "c"));
      copy.apply(t.insert(5, "secret"));
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "2", "4");
      assertThat(copy.rejected())
          .hasSize(2)
          .noneMatch(record -> record.rejection().message().contains("secret"));
    }
  }

  @OnEachServer
  void anUnknownErrorOfEveryRowIsAnOutage(Server server) {
    try (Copy copy = new Copy(server)) {
      KafkaRecord first = t.insert(1, "a");
      copy.apply(first);
      failWhen(copy, "TRUE");
      assertThatThrownBy(() -> copy.apply(t.insert(2, "b"))).isInstanceOf(DeliveryFailed.class);
      assertThatThrownBy(() -> copy.apply(first, t.insert(3, "c"), t.insert(4, "d")))
          .isInstanceOf(DeliveryFailed.class);
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void aKeyOutsideItsColumnsCharacterSetIsSetAside() {
    Topic named = new Topic("shop.t", List.of("a", "b"), "a:string", "b:string");
    try (Copy copy = new Copy(Server.mysqlFamily()).withRules(ADOPT)) {
      copy.database.execute(
          "CREATE TABLE t (a varchar(9), b varchar(9), PRIMARY KEY (a, b)) CHARSET latin1");
      copy.apply(named.update("a", "a"), named.update("表", "b"), named.update("c", "c"));
      copy.apply(named.update("表", "表"));
      assertThat(copy.rows("SELECT a FROM t")).containsExactly("a", "c");
      assertThat(copy.rejected()).hasSize(2);
    }
  }

  /** MySQL's latin1 has five characters that Java's decoder for it lacks. */
  @Test
  void aLatin1KeyIsFoundAgainWhateverItsCharacters() {
    Topic named = new Topic("shop.t", List.of("a"), "a:string", "b:string");
    KafkaRecord older = named.update("x\u0081", "old");
    try (Copy copy = new Copy(Server.mysqlFamily()).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (a varchar(9) PRIMARY KEY, b text) CHARSET latin1");
      copy.apply(named.update("x\u0081", "new"));
      copy.apply(older);
      copy.apply(named.update("x\u0081", "newest"));
      assertThat(copy.rows("SELECT b FROM t")).containsExactly("newest");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @Test
  void anAdoptedArrayOfBoxesTakesItsText() {
    Topic named = new Topic("shop.t", List.of("a"), "a:string", "b:string");
    String boxes = "{(1,1),(0,0);(2,2),(1,1)}";
    try (Copy copy = new Copy(Server.POSTGRES).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (a text PRIMARY KEY, b box[])");
      copy.apply(named.update("x", boxes));
      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT b::text FROM t")).containsExactly(boxes);
    }
  }

  @Test
  void aRowOverThePacketSizeIsKeptWhole() {
    try (Copy copy = new Copy(Server.MARIADB)) {
      int packet = Integer.parseInt(copy.rows("SELECT @@max_allowed_packet").get(0));
      // Each quote is doubled in a statement.
      copy.apply(t.insert(1, "a"), t.insert(2, "'".repeat(packet / 2)), t.insert(3, "c"));
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "3");
      assertThat(copy.rejected())
          .singleElement()
          .satisfies(
              record -> assertThat(record.rejection().message()).contains("max_allowed_packet"));

      copy.withRules("{source: t, exclude_columns: [v]}").replay();
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "2", "3");
      assertThat(copy.rows("SELECT id FROM tailrace_rejected_parts")).isEmpty();
    }
  }

  @OnEachServer
  void aDamagedPositionHoldsBackOnlyItsOwnRow(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "a"), t.insert(2, "a"));
      copy.database.execute(
          "UPDATE t SET _tailrace_position = %s WHERE id = 1"
              .formatted(server == Server.POSTGRES ? "'\\xff'" : "x'ff'"));
      KafkaRecord older = t.at(1).update(1, "b");
      copy.apply(older, t.at(5000).update(2, "b"));
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("a", "b");
      assertThat(copy.rejected())
          .singleElement()
          .satisfies(record -> assertThat(record.rejection().message()).contains("damaged"));

      copy.database.execute("UPDATE t SET _tailrace_position = NULL WHERE id = 1");
      copy.replay();
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("b", "b");
    }
  }

  @Test
  void aPublishedTableNeedsNoPrimaryKey() {
    try (Copy copy = new Copy(Server.POSTGRES).withRules(ADOPT)) {
      String publication = "PUBLICATION " + copy.database.name();
      copy.database.execute(
          "CREATE TABLE t (id int, v text)", "CREATE " + publication + " FOR TABLE t");
      try {
        copy.applyEach(t.insert(1, "a"), t.insert(2, "a"), t.update(1, "b"), t.delete(2));
        assertThat(copy.rows("SELECT id, v FROM t")).containsExactly("1|b");
      } finally {
        copy.database.execute("DROP " + publication);
      }
    }
  }

  @Test
  void namesOutsideTheDatabasesEncodingGetStandIns() {
    Topic named = Topic.keyed("表", "名:string");
    try (TestDatabase admin = Server.POSTGRES.newDatabase()) {
      admin.execute(
          "CREATE DATABASE %s ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"
              .formatted(admin.name()));
      String url = Server.POSTGRES.url(admin.name());
      try {
        for (int id : List.of(1, 2)) {
          try (Engine engine =
              new Engine(new JdbcDestination(Connector.of(url)), Rules.NONE, Secrecy.NONE)) {
            Report report =
                Copy.apply(
                    engine, Deadline.NONE, List.of(named.insert(id, "é"), named.insert(-id, "表")));
            assertThat(report.records(Outcome.APPLIED)).isEqualTo(1);
            assertThat(report.records(Outcome.SET_ASIDE)).isEqualTo(1);
            assertThat(engine.status())
                .singleElement()
                .satisfies(table -> assertThat(table.toString()).contains("shop.表"));
          }
        }
      } finally {
        admin.execute("DROP DATABASE " + admin.name() + " WITH (FORCE)");
      }
    }
  }
}
