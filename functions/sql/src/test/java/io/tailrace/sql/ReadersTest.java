package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.model.Outcome;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schema changes give way to readers, and carry their views along. */
class ReadersTest {
  private static final long WIDE = 1L << 40;

  private static void await(BooleanSupplier condition) throws InterruptedException {
    for (int tries = 0; !condition.getAsBoolean(); tries++) {
      assertThat(tries).isLessThan(600);
      Thread.sleep(100);
    }
  }

  /** The server fails any read of this session that waits for a lock as long as this. */
  private static void limitReaders(Copy copy) {
    copy.database.execute(
        copy.database.server() == Server.POSTGRES
            ? "SET lock_timeout = '2s'"
            : "SET lock_wait_timeout = 3");
  }

  @OnEachServer
  void aTableThatAnAnalystHoldsWaitsAlone(Server server) throws Exception {
    Topic held = Topic.keyed("held", "v:int32");
    Topic free = Topic.keyed("free", "v:int32");
    try (Copy copy = new Copy(server);
        Connection analyst = copy.database.connect()) {
      copy.apply(held.insert(1, 1), free.insert(1, 1));
      analyst.setAutoCommit(false);
      analyst.createStatement().execute("SELECT * FROM held");
      limitReaders(copy);

      held.columns("id:int32", "v:int32", "w:int32");
      free.columns("id:int32", "v:int32", "w:int32");
      CompletableFuture<Report> delivery =
          CompletableFuture.supplyAsync(
              () -> copy.apply(held.insert(2, 2, 2), free.insert(2, 2, 2)));
      await(
          () ->
              copy.rows("SELECT id FROM held").size() == 1
                  && copy.rows("SELECT id FROM free").size() == 2);
      assertThat(delivery).isNotDone();

      analyst.commit();
      assertThat(delivery.get().records(Outcome.APPLIED)).isEqualTo(2);
      assertThat(delivery.get().records()).isEqualTo(2);
      assertThat(copy.rows("SELECT id, w FROM held")).containsExactly("1|null", "2|2");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  private static void addViews(Copy copy) {
    copy.database.execute(
        "CREATE VIEW report WITH (security_barrier) AS SELECT id, v FROM t WHERE id <= 2",
        "CREATE VIEW \"it's on top?\" AS SELECT max(v) AS most FROM report",
        "GRANT SELECT ON report TO pg_monitor WITH GRANT OPTION",
        "GRANT SELECT (most) ON \"it's on top?\" TO PUBLIC",
        "COMMENT ON COLUMN report.v IS 'the value'",
        "ALTER DEFAULT PRIVILEGES IN SCHEMA %s GRANT ALL ON TABLES TO pg_signal_backend"
            .formatted(copy.database.name()));
  }

  private static List<String> attachments(Copy copy) {
    return copy.rows(
        """
        SELECT relname, relowner, reloptions, attname, attacl, col_description(c.oid, attnum), attnotnull,
          ARRAY(SELECT a::text FROM unnest(relacl) a WHERE a::text NOT LIKE current_user || '=%' ORDER BY 1)
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
        WHERE relnamespace = current_schema()::regnamespace AND relkind <> 'S'
        UNION ALL SELECT conname, 0, NULL, '', NULL, pg_get_constraintdef(oid), convalidated, NULL
        FROM pg_constraint WHERE connamespace = current_schema()::regnamespace
        UNION ALL SELECT tgname, 0, NULL, '', NULL, tgenabled::text, NULL, NULL
        FROM pg_trigger WHERE tgrelid = 't'::regclass AND NOT tgisinternal""");
  }

  @Test
  void aWideningCarriesViewsAndTheirGrants() {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(Server.POSTGRES)) {
      copy.apply(t.insert(1, 1));
      addViews(copy);
      List<String> before = attachments(copy);

      copy.apply(t.columns("id:int32", "v:int64").insert(2, WIDE));
      assertThat(copy.rows("SELECT most FROM \"it's on top?\"")).containsExactly("" + WIDE);
      assertThat(attachments(copy)).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "VIEW report AS SELECT v + 1 AS v",
        "MATERIALIZED VIEW report AS SELECT v + 1 AS v"
      })
  void aViewThatCannotBeCarriedIsNamed(String view) {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(Server.POSTGRES)) {
      copy.apply(t.insert(1, 1));
      copy.database.execute("CREATE " + view + " FROM t");

      copy.apply(t.columns("id:int32", "v:string").insert(2, "text"));
      assertThat(copy.rejected())
          .singleElement()
          .satisfies(record -> assertThat(record.rejection().message()).contains("view report"));
      assertThat(copy.rows("SELECT v FROM report")).containsExactly("2");
    }
  }

  /** Each invocation has a new engine and little time. Set tailrace.rows for a larger table. */
  @OnEachServer
  void aLargeWideningOutlastsItsInvocation(Server server) throws InterruptedException {
    int rows = Integer.getInteger("tailrace.rows", 150_000);
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(server)) {
      fill(copy, t.insert(1, 1), rows);
      List<String> before = List.of();
      if (server == Server.POSTGRES) {
        copy.database.execute(
            "ALTER TABLE t ADD n serial, ADD g int GENERATED ALWAYS AS IDENTITY, ADD CHECK (v > 0)",
            "CREATE INDEX by_v ON t (v) WHERE id < 10",
            "CREATE TABLE child (id int REFERENCES t)",
            "CREATE TRIGGER quiet BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
            "GRANT SELECT ON t TO pg_monitor");
        addViews(copy);
        before = attachments(copy);
      }
      limitReaders(copy);

      KafkaRecord wide = t.columns("id:int64", "v:int64").insert(WIDE, WIDE);
      int failed = 0;
      while (!invoke(copy, wide, Duration.ofSeconds(Math.min(2 + failed, 10)))) {
        assertThat(copy.rows("SELECT v FROM t WHERE id = 1")).containsExactly("1");
        assertThat(++failed).isLessThan(2000);
      }

      assertThat(failed).isPositive();
      assertThat(copy.rows("SELECT count(*), sum(v) FROM t"))
          .containsExactly((rows + 1) + "|" + (rows + WIDE));
      assertThat(copy.rejected()).isEmpty();
      if (server == Server.POSTGRES) {
        // Foreign keys are checked after the swap, while deliveries already go on.
        await(
            () ->
                copy.rows(
                        "SELECT 1 FROM pg_constraint WHERE confrelid = 't'::regclass AND NOT convalidated")
                    .isEmpty());
        assertThat(attachments(copy)).isEqualTo(before);
        assertThat(copy.rows("SELECT n, g FROM t WHERE id = " + WIDE))
            .containsExactly((rows + 1) + "|" + (rows + 1));
      }
    }
  }

  @OnEachServer
  void aRecordWaitsWhileALargeTablesNumbersBecomeText(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(server)) {
      fill(copy, t.insert(1, 1), 150_000);

      copy.apply(t.columns("id:int32", "v:string").insert(0, "many"));

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT v FROM t WHERE id < 2")).containsExactly("1", "many");
    }
  }

  @OnEachServer
  void aRulesIndexMakesWayWhenALargeTablesNumbersBecomeText(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    String text = new BigInteger(50_000, new Random(1)).toString(36);
    try (Copy copy = new Copy(server).withRules("{source: t, indexes: [v]}")) {
      fill(copy, t.insert(1, 1), server == Server.POSTGRES ? 150_000 : 60_000);
      copy.engine().close();

      copy.apply(t.columns("id:int32", "v:string").insert(0, text));

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT v FROM t WHERE id < 2")).containsOnly("1", text);
    }
  }

  @Test
  void aLargeMySqlTablesKeyBecomesTextThoughAReaderStopsTheFirstCopy() throws SQLException {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(Server.mysqlFamily())) {
      fill(copy, t.insert(1, 1), 60_000);
      KafkaRecord text = t.columns("id:string", "v:int32").insert("one", 2);
      try (Connection reader = copy.database.connect()) {
        reader.setAutoCommit(false);
        reader.createStatement().execute("SELECT 1 FROM t LIMIT 1");
        invoke(copy, text, Duration.ofSeconds(4));
      }

      copy.withRules().apply(text);

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT id FROM t WHERE v = 2")).containsExactly("one");
    }
  }

  /** MariaDB describes both types as longtext. */
  @OnEachServer
  void aLargeTablesJsonBecomesText(Server server) {
    Topic t = Topic.keyed("t", "v:string:'name':'io.debezium.data.Json'");
    try (Copy copy = new Copy(server)) {
      fill(copy, t.insert(1, "1"), 60_000);

      KafkaRecord text = t.columns("id:int32", "v:string").insert(0, "no JSON");
      assertThat(invoke(copy, text, Duration.ofSeconds(15))).isTrue();

      assertThat(copy.rows("SELECT v FROM t WHERE id < 2")).containsExactly("1", "no JSON");
    }
  }

  private static void fill(Copy copy, KafkaRecord first, int rows) {
    copy.apply(first);
    for (int have = 1; have < rows; have *= 2) {
      copy.database.execute(
          "INSERT INTO t SELECT id + %d, v, _tailrace_position FROM t WHERE id <= %d"
              .formatted(have, rows - have));
    }
  }

  /** Ends as a killed function does, with all of its connections closed. */
  private static boolean invoke(Copy copy, KafkaRecord record, Duration time) {
    try (SilentProxy proxy = new SilentProxy(copy.database.url());
        Engine engine = copy.secondEngine(Connector.of(proxy.url()))) {
      try {
        Copy.apply(engine, Deadline.after(time), List.of(record));
        return true;
      } catch (DeliveryFailed stillCopying) {
        return false;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @OnEachServer
  void aLargeTableIsIndexedWhenItIsAdopted(Server server) {
    Topic t = Topic.keyed("t", "v:string");
    try (Copy copy = new Copy(server).withRules("{source: t, destination: t}")) {
      copy.database.execute(
          "CREATE TABLE t (id int, v varchar(900))", "INSERT INTO t VALUES (1, repeat('a', 900))");
      for (int have = 1; have < 16_000; have *= 2) {
        copy.database.execute("INSERT INTO t SELECT id + %d, v FROM t".formatted(have));
      }
      copy.database.execute("UPDATE t SET id = 1 WHERE id = 2");
      copy.apply(t.update(7, "b"));
      assertThat(copy.rejected()).hasSize(1);

      copy.database.execute("DELETE FROM t WHERE id = 1");
      copy.withRules("{source: t, destination: t}").replay();
      assertThat(copy.rows("SELECT v FROM t WHERE id = 7")).containsExactly("b");
    }
  }
}
