package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.Replayer;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.SingleRows;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Outcome;
import io.tailrace.model.RawRecord;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Erasing one key, and how long markers keep anything. */
class ErasureTest {
  private final MemoryVault vault = new MemoryVault();

  private Copy copy(Server server, String rule) {
    Copy copy = new Copy(server).withSecrecy(new Secrecy(History.MASK_KEY, vault)).withRules(rule);
    JsonLines json = new JsonLines(copy.engine().rules());
    copy.engine()
        .replayWith(
            new Replayer() {
              @Override
              public void replay(RawRecord kept, DecodeContext sink) {
                json.replay(kept, sink);
              }

              @Override
              public List<String> singleRecordFormats() {
                return List.of("kafka");
              }
            });
    return copy;
  }

  private static void assertNowhere(Copy copy, String text) {
    List<String> tables = new ArrayList<>(copy.database.tables());
    tables.addAll(List.of("tailrace_markers", "tailrace_rejected", "tailrace_progress"));
    for (String table : tables) {
      assertThat(copy.rows("SELECT * FROM " + table).toString())
          .as(table)
          .doesNotContain(text, HexFormat.of().formatHex(text.getBytes(UTF_8)));
    }
  }

  @OnEachServer
  void oldDeliveriesBringNothingBackInAnyMode(Server server) {
    for (String mode : List.of("mirror", "soft_delete", "history")) {
      Topic t =
          new Topic("shop.t", List.of("shop", "mail"), "shop:int32", "mail:string", "v:string");
      Map<String, String> key = Map.of("shop", "1", "mail", "private@x");
      try (Copy copy = copy(server, "{source: '*', mode: %s, change_log: t_log}".formatted(mode))) {
        List<KafkaRecord> old =
            List.of(
                t.insert(1, "private@x", "private 1"),
                t.insert(1, "other", "stays"),
                t.delete(1, "private@x"),
                t.insert(1, "private@x", "private 2"),
                t.update(1, "private@x", "private \0 \ud800"));
        copy.apply(old);
        assertThatThrownBy(() -> copy.engine().rows().erase("t", Map.of("shop", "1")))
            .hasMessageContaining("shop, mail");

        copy.engine().rows().erase("t", key);
        assertNowhere(copy, "private");
        assertThat(copy.apply(old).records(Outcome.STALE)).isEqualTo(old.size());
        copy.apply(t.repeat(old.get(3), "another run"));
        assertNowhere(copy, "private");
        assertThat(copy.rows("SELECT v FROM t")).containsExactly("stays");
        assertThat(copy.rows("SELECT after_v FROM t_log")).containsExactly("stays");

        copy.apply(t.insert(1, "private@x", "back"));
        assertThat(copy.rows("SELECT v FROM t")).containsExactly("back", "stays");
      }
    }
  }

  @OnEachServer
  void anErasureOutlastsTheEmptyingOfAKeylessLog(Server server) {
    Topic t = new Topic("shop.t", List.of(), "id:int32", "v:string");
    try (Copy copy = copy(server, "{source: '*', mode: change_log}")) {
      List<KafkaRecord> old = List.of(t.insert(1, "private"), t.insert(2, "stays"));
      copy.apply(old);
      copy.engine().rows().erase("t", Map.of("id", "1"));
      copy.database.execute("TRUNCATE t");

      copy.apply(old);
      copy.apply(old);

      assertThat(copy.rows("SELECT after_v FROM t")).containsExactly("stays");
    }
  }

  @OnEachServer
  void aHashedKeyIsErasedFromTheVaultToo(Server server) {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = copy(server, "{source: '*', mask: {id: hash}}")) {
      copy.apply(t.insert(7, 1), t.insert(8, 2));
      copy.database.execute("ALTER TABLE t ADD CHECK (v > 0)");
      copy.apply(t.update(7, -1));
      copy.database.execute("DELETE FROM tailrace_rejected");
      KafkaRecord refused = t.update(7, -2);
      copy.apply(refused, t.update(8, -3));
      copy.engine()
          .rejectedKeys()
          .forEach(RejectedFilter.ALL, record -> assertThat(record.key()).isEmpty());

      SingleRows.Traces erased = copy.engine().rows().erase("t", Map.of("id", "7"));
      copy.apply(refused);
      assertThat(erased.rejected()).hasSize(1);
      assertThat(erased.vaultCopies()).isOne();
      assertThat(vault.ids()).containsExactly(copy.rejected().get(0).id());
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("2");

      copy.withRules().engine().replayWith((kept, sink) -> {});
      assertThatThrownBy(() -> copy.engine().rows().erase("t", Map.of("id", "8")))
          .hasMessageContaining("--rules");
    }
  }

  @OnEachServer
  void aKeyChangeKeepsValuesOnlyUntilItsRowArrivesOrIsErased(Server server) {
    Topic t = Topic.keyed("t", "v:string");
    try (Copy copy = copy(server, "{source: '*'}")) {
      copy.apply(t.insert(1, "private"), t.insert(5, "secret"));
      copy.applyEach(t.leave(1, 2), t.arrive(1, 2, Topic.TOASTED), t.update(2, "changed"));
      assertNowhere(copy, "private");

      copy.apply(t.insert(3, "personal"));
      KafkaRecord lateLeave = t.leave(3, 4);
      copy.applyEach(t.arrive(3, 4, Topic.TOASTED), t.update(4, "changed"), lateLeave);
      assertNowhere(copy, "personal");

      KafkaRecord leave = t.leave(5, 6);
      copy.applyEach(t.arrive(5, 6, "secret"), t.update(6, "changed"), leave);
      copy.engine().rows().erase("t", Map.of("id", "6"));
      assertNowhere(copy, "secret");
    }
  }

  @OnEachServer
  void aQuietTablesMarkersExpireAndAnErasureDoesNot(Server server) {
    Topic quiet = Topic.keyed("quiet", "v:int32");
    try (Copy copy = copy(server, "{source: '*'}")) {
      KafkaRecord erased = quiet.insert(2, 2);
      copy.apply(quiet.insert(1, 1), erased, quiet.delete(1));
      copy.engine().rows().erase("quiet", Map.of("id", "2"));
      copy.database.execute("UPDATE tailrace_markers SET written_at = written_at - 100000000");

      copy.withRules().apply(Topic.keyed("busy", "v:int32").insert(1, 1));
      assertThat(copy.rows("SELECT count(*) FROM tailrace_markers")).containsExactly("1");
      copy.apply(erased);
      assertThat(copy.rows("SELECT id FROM quiet")).isEmpty();
    }
  }
}
