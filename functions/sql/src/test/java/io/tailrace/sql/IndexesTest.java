package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.IndexStatus;
import io.tailrace.engine.IndexStatus.State;
import io.tailrace.engine.Report;
import io.tailrace.merge.TableCounts;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The rules' {@code indexes}. */
class IndexesTest {
  private final Topic t = Topic.keyed("t", "n:int32", "m:int32", "note:string");

  @OnEachServer
  void aDeliveryBringsThemAboutAndNoValueIsTooLongForThem(Server server) {
    String rule = "{source: t, rename: {m: day}, indexes: [id, n, [n, m], note]}";
    try (Copy copy = new Copy(server).withRules(rule)) {
      copy.apply(t.insert(1, 1, 1, longText()));
      assertThat(indexes(copy)).containsExactly("n,day", "note");

      copy.apply(t.insert(2, 1, 1, longText() + "!"));
      assertThat(copy.rows("SELECT id FROM t WHERE note = '" + longText() + "!'"))
          .containsExactly("2");
      assertThat(copy.engine().status().get(0).schemaChanges())
          .filteredOn(change -> change.statement().contains("tailrace_ix_"))
          .hasSize(2);
    }
  }

  @OnEachServer
  void theyComeBackAfterAWideningAndAfterTheTableIsDropped(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: t, indexes: [n, m]}")) {
      copy.apply(t.insert(1, 1, 1, "a"));
      assertThat(indexes(copy)).containsExactly("m", "n");

      t.columns("id:int32", "n:string", "m:int64", "note:string");
      Report report = copy.apply(t.insert(2, longText(), 1L << 40, "b"));
      assertThat(report.total(TableCounts::setAside)).isZero();
      assertThat(indexes(copy)).containsExactly("m", "n");
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "2");

      copy.database.execute("DROP TABLE t");
      copy.apply(t.insert(3, "x", 1, "c"));
      assertThat(indexes(copy)).containsExactly("m", "n");
    }
  }

  @OnEachServer
  void oneThatCannotBeBuiltIsReportedAndHoldsNothingUp(Server server) {
    t.columns("id:int32", "n:int32", "doc:string:'name':'io.debezium.data.Json'");
    try (Copy copy = new Copy(server).withRules("{source: t, indexes: [doc, later, n]}")) {
      copy.apply(t.insert(1, 1, "{}"));
      assertThat(indexes(copy)).containsExactly("n");
      assertThat(build(copy, "{source: t, indexes: [doc, later, n]}"))
          .extracting(IndexStatus::state)
          .containsExactly(State.FAILED, State.WAITING, State.READY);
      assertThat(copy.engine().status().get(0).schemaChanges())
          .filteredOn(change -> change.statement().contains("[doc] is not built"))
          .hasSize(1);

      copy.apply(t.columns("id:int32", "n:int32", "later:int32").insert(2, 1, 1));
      assertThat(indexes(copy)).containsExactly("later", "n");
    }
  }

  @OnEachServer
  void writesGoOnWhileAnOpenTransactionKeepsABuildFromEnding(Server server) throws SQLException {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 1, 1, "a"));
      copy.withRules("{source: t, indexes: [n]}");
      try (Connection reader = holdOpen(copy, "SELECT * FROM t")) {
        copy.applyEach(t.insert(2, 1, 1, "b"), t.insert(3, 1, 1, "c"));
        assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "2", "3");
        reader.commit();
      }
      copy.engine().close();
      assertThat(build(copy, "{source: t, indexes: [n]}"))
          .extracting(IndexStatus::state)
          .containsExactly(State.READY);
      assertThat(indexes(copy)).containsExactly("n");
    }
  }

  @Test
  void aNewColumnStopsARunningBuildWhoseLeftoverIsCleanedUp() throws Exception {
    String rule = "{source: t, indexes: [n]}";
    try (Copy copy = new Copy(Server.POSTGRES)) {
      copy.apply(t.insert(1, 1, 1, "a"));
      try (Connection reader = holdOpen(copy, "SELECT 1")) {
        var stuck = CompletableFuture.supplyAsync(() -> build(copy, rule));
        while (indexes(copy).isEmpty() && !stuck.isDone()) {
          Thread.sleep(10);
        }
        assertThat(build(copy, rule))
            .extracting(IndexStatus::state)
            .containsExactly(State.BUILDING);

        copy.apply(t.columns("id:int32", "n:int32", "extra:int32").insert(2, 1, 7));
        assertThat(copy.rows("SELECT extra FROM t WHERE id = 2")).containsExactly("7");
        assertThatThrownBy(stuck::join).isNotNull();
        reader.commit();
      }
      build(copy, rule);
      assertThat(indexes(copy)).containsExactly("n");

      copy.database.execute(
          "UPDATE pg_index SET indisvalid = false WHERE indrelid = 't'::regclass AND NOT indisunique");
      build(copy, rule);
      assertThat(copy.rows("SELECT indisvalid FROM pg_index WHERE indrelid = 't'::regclass"))
          .containsExactly("t", "t");
    }
  }

  @OnEachServer
  void anIndexOfSeveralLongTextsFitsAndAChangeLogGetsItsOwn(Server server) {
    t.columns("id:int32", "a:string", "b:string", "c:string", "d:string", "e:bytes");
    String rule = "{source: t, mode: change_log, indexes: [[a, b, c, d, e, id], _tailrace_time]}";
    try (Copy copy = new Copy(server).withRules(rule)) {
      copy.apply(t.insert(1, "a", "b", "c", "d", new byte[] {1}));
      assertThat(String.join(",", indexes(copy)).split(","))
          .containsExactlyInAnyOrder(
              "_tailrace_time", "after_a", "after_b", "after_c", "after_d", "after_e", "after_id");

      String text = longText();
      copy.apply(t.insert(2, text, text, text, text, HexFormat.of().parseHex(text)));
      assertThat(copy.rows("SELECT after_id FROM t")).containsExactly("1", "2");
    }
  }

  @Test
  void aMalformedIndexIsRefusedWithItsLine() {
    for (String indexes : List.of("[[]]", "[[a, a]]", "[{columns: [a], unique: true}]")) {
      assertThatThrownBy(() -> Copy.rules("{source: t, indexes: " + indexes + "}"))
          .hasMessageContainingAll("line 1", "an index");
    }
  }

  private static Connection holdOpen(Copy copy, String query) throws SQLException {
    Connection reader = copy.database.connect();
    reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    reader.setAutoCommit(false);
    reader.createStatement().execute(query);
    return reader;
  }

  private static List<IndexStatus> build(Copy copy, String rule) {
    return new JdbcIndexBuilder(Connector.of(copy.database.url())).build(Copy.rules(rule));
  }

  /** The columns of each secondary index, once the engine has finished with them. */
  private static List<String> indexes(Copy copy) {
    copy.engine().close();
    return copy.rows(
        copy.database.server() == Server.POSTGRES
            ? """
              SELECT replace(substring(indexdef FROM '\\((.*)\\)'), ' ', '') FROM pg_indexes
              WHERE schemaname = current_schema() AND tablename = 't' AND indexname <> 't_pkey'"""
            : """
              SELECT group_concat(column_name ORDER BY seq_in_index)
              FROM information_schema.statistics
              WHERE table_schema = database() AND table_name = 't' AND non_unique GROUP BY index_name""");
  }

  /** Random, so that it does not compress to fit an index entry. */
  private static String longText() {
    byte[] bytes = new byte[10_000];
    new Random(1).nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
