package io.tailrace.sql;

import static io.tailrace.sql.Topic.TOASTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.Vault;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Rules that shape the copy, and the table modes. */
class ShapingTest {
  private final Topic t = Topic.keyed("t", "v:string", "n:int32");

  @OnEachServer
  void tablesAndColumnsAreChosenAndRenamed(Server server) {
    try (Copy copy =
        new Copy(server)
            .withRules(
                "{source: shop.t, destination: u, include_columns: [v], rename: {v: w, id: k}}",
                "{source: '*', exclude: true}")) {
      copy.apply(
          t.insert(1, "a", 1), t.insert(2, "b", 2), t.delete(2), Topic.keyed("other").insert(1));
      assertThat(copy.database.tables()).containsExactly("u");
      assertThat(copy.database.columns("u")).containsExactly("k", "w");
      assertThat(copy.rows("SELECT k, w FROM u")).containsExactly("1|a");
    }
  }

  @OnEachServer
  void aRowThatStopsMatchingLeavesItsTable(Server server) {
    String rule =
        "{source: shop.t, where: {n: {at_least: 10}}, routes: [{where: {v: [de, fr]}, destination: eu}], destination: rest}";
    KafkaRecord first = t.insert(1, "de", 10);
    try (Copy copy = new Copy(server).withRules(rule)) {
      copy.apply(
          first,
          t.insert(2, "us", 10),
          t.insert(3, "fr", 10),
          t.insert(4, "fr", 9),
          t.insert(5, "fr", 50));
      copy.applyEach(
          t.update(1, "us", 10),
          t.updateFrom(List.of(2, "us", 10), 2, "fr", 11),
          t.update(3, "fr", 9),
          t.delete(5),
          first);
      assertThat(copy.rows("SELECT id FROM eu")).containsExactly("2");
      assertThat(copy.rows("SELECT id FROM rest")).containsExactly("1");
    }
  }

  @OnEachServer
  void mergedSourcesKeepTheirOwnRowsPositionsAndTruncates(Server server) {
    Topic north = new Topic("north.t", List.of("id"), "id:int32", "v:string");
    try (Copy copy =
        new Copy(server).withRules("{source: '*.t', destination: central, origin: '{schema}'}")) {
      copy.apply(
          t.at(9000).insert(1, "shop", 1), north.insert(1, "north"), north.insert(2, "north"));
      copy.applyEach(
          t.truncate(), north.update(1, "later"), t.insert(2, "shop", 1), north.delete(2));
      assertThat(copy.rows("SELECT _tailrace_origin, id, v FROM central"))
          .containsExactly("north|1|later", "shop|2|shop");
    }
  }

  @OnEachServer
  void hiddenValuesReachNoTableAndTheirRecordsStillReplay(Server server) {
    Vault vault = new MemoryVault();
    Topic people =
        new Topic(
            "shop.t",
            List.of("k"),
            "k:string",
            "a:string:'default':'secret'",
            "B:string",
            "c:string",
            "n:string");
    String rule =
        "{source: shop.t, change_log: log, mask: {k: hash, a: redact, b: null}, exclude_columns: [c]";
    try (Copy copy = new Copy(server).withSecrecy(new Secrecy("key".getBytes(UTF_8), vault))) {
      Report report =
          copy.withRules(rule + ", columns: {n: int}}")
              .apply(
                  people.insert("secret1", "secret", "secret", "secret", "1"),
                  people.insert("secret2", "secret", "secret", "secret", "two"),
                  people.delete("secret3"),
                  new KafkaRecord("mangled", 0, 0, null, "{\"secret", Map.of()));
      for (String table :
          List.of(
              "t",
              "log",
              "tailrace_markers",
              "tailrace_rejected",
              "tailrace_tables",
              "tailrace_schema_changes")) {
        assertThat(copy.rows("SELECT * FROM " + table).toString() + report.rejections())
            .doesNotContain("secret", HexFormat.of().formatHex("secret".getBytes(UTF_8)));
      }
      assertThat(copy.rows("SELECT count(*) FROM tailrace_rejected WHERE content IS NULL"))
          .containsExactly("2");
      copy.withRules(rule + "}").replay();
      assertThat(copy.rows("SELECT char_length(k), a, " + copy.database.quote("B") + ", n FROM t"))
          .containsExactly("64|***|null|1", "64|***|null|two");
    }
  }

  @OnEachServer
  void aHashWithoutAKeyStopsTheDelivery(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t, mask: {v: hash}}")) {
      assertThatThrownBy(() -> copy.apply(t.insert(1, "a", 1)))
          .isInstanceOf(InvalidSetting.class)
          .hasMessageContaining("TAILRACE_MASK_SECRET");
      assertThat(copy.database.tables()).isEmpty();
    }
  }

  @OnEachServer
  void aSoftDeleteKeepsTheLastValues(Server server) {
    KafkaRecord late = t.insert(2, "late", 2);
    try (Copy copy = new Copy(server).withRules("{source: shop.t, mode: soft_delete}")) {
      copy.applyEach(t.insert(1, "a", 1), t.delete(1), t.delete(2), late, t.insert(3, "c", 3));
      assertThat(copy.rows("SELECT id, v FROM t WHERE _tailrace_deleted"))
          .containsExactly("1|a", "2|late");
      assertThat(copy.rows("SELECT id, v FROM t WHERE NOT _tailrace_deleted"))
          .containsExactly("3|c");
    }
  }

  @OnEachServer
  void aChangeLogStandsBesideTheMirror(Server server) {
    List<KafkaRecord> batch =
        List.of(
            t.insert(1, "a", 1),
            t.updateFrom(List.of(1, "a", 1), 1, "a", 2),
            t.delete(1, "a", 2),
            t.tombstone(1),
            t.truncate(),
            t.insert(2, "b", 1));
    try (Copy copy = new Copy(server).withRules("{source: shop.t, change_log: '{table}_log'}")) {
      copy.applyEach(batch.toArray(KafkaRecord[]::new));
      copy.apply(batch);
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("2");
      assertThat(
              copy.database.rows(
                  "SELECT _tailrace_operation, before_n, after_n, _tailrace_changed FROM t_log ORDER BY _tailrace_change"))
          .map(row -> String.join("|", row).replaceAll("[\\[\\]{}\"]", ""))
          .containsExactly(
              "insert|null|1|null",
              "update|1|2|n",
              "delete|2|null|null",
              "truncate|null|null|null",
              "insert|null|1|null");
    }
  }

  @OnEachServer
  void aLateChangeSlotsIntoHistory(Server server) {
    KafkaRecord insert = t.at(1000).insert(1, "a", 1);
    KafkaRecord late = t.at(2000).update(1, "b", 2);
    try (Copy copy = new Copy(server).withRules("{source: shop.t, mode: history}")) {
      copy.applyEach(insert, t.at(3000).update(1, TOASTED, 3), t.at(4000).delete(1), late, late);
      assertThat(
              copy.rows(
                  "SELECT n, v, floor(extract(second FROM _tailrace_valid_from)), floor(extract(second FROM _tailrace_valid_to)) FROM t"))
          .containsExactly("1|a|1|2", "2|b|2|3", "3|b|3|4", "null|null|4|4");
    }
  }

  @OnEachServer
  void updatesOfOnlyIgnoredColumnsAreSkipped(Server server) {
    try (Copy copy =
        new Copy(server).withRules("{source: shop.t, mode: history, ignore_updates_to: [n]}")) {
      copy.apply(
          t.insert(1, "a", 1),
          t.updateFrom(List.of(1, "a", 1), 1, "a", 2),
          t.updateFrom(List.of(1, "a", 2), 1, "b", 3),
          t.update(1, "b", 4));
      assertThat(copy.rows("SELECT v, n FROM t")).containsExactly("a|1", "b|3", "b|4");
    }
  }
}
