package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.Vault;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import org.junit.jupiter.api.Test;

/** What masks remember in the destination, from one process to the next. */
class MasksTest {
  private final Vault vault = new MemoryVault();
  private final Topic t = Topic.keyed("t", "email:string", "n:int32");

  private Secrecy secrecy(String key) {
    return new Secrecy(key.getBytes(UTF_8), vault);
  }

  @OnEachServer
  void aRenamedColumnWaitsForItsMaskAndADroppedOneDoesNot(Server server) {
    String rule = "{source: '*', mask: {email: redact}}";
    try (Copy copy = new Copy(server).withSecrecy(secrecy("key"))) {
      copy.withRules(rule).apply(t.insert(1, "secret", 1));
      copy.withRules(rule).apply(t.columns("id:int32", "n:int32").insert(2, 2));
      t.columns("id:int32", "contact:string", "n:int32");
      copy.withRules(rule).apply(t.insert(3, "secret", 3));
      copy.withRules(rule).replay();
      assertThat(copy.rows("SELECT id, email FROM t")).containsExactly("1|***", "2|null");
      assertThat(copy.rows("SELECT content FROM tailrace_rejected")).containsExactly("null");

      copy.withRules("{source: '*', mask: {email: redact}, rename: {contact: email}}").replay();
      assertThat(copy.rows("SELECT id, email FROM t")).containsExactly("1|***", "2|null", "3|***");
    }
  }

  @Test
  void aTableThatStartsBesideAMaskedOneIsNotTakenForIt() {
    try (Copy copy = new Copy(Server.POSTGRES).withRules("{source: shop.t, mask: {pin: redact}}")) {
      copy.apply(
          new MigratingSource()
              .create("t", "pin")
              .create("other", "pin")
              .put("t", 1, 20)
              .put("other", 1, 30)
              .take());
      assertThat(copy.rows("SELECT t.pin, other.pin FROM t, other")).containsExactly("***|30");
    }
  }

  @OnEachServer
  void anotherMaskKeyIsRefusedUntilTheFingerprintIsRemoved(Server server) {
    String rule = "{source: shop.t, mask: {id: hash}}";
    try (Copy copy = new Copy(server).withSecrecy(secrecy("first"))) {
      copy.withRules(rule).apply(t.insert(1, "a", 1));
      copy.withRules(rule).apply(t.update(1, "b", 1));
      copy.withSecrecy(secrecy("second")).withRules(rule);
      assertThatThrownBy(() -> copy.apply(t.update(1, "c", 1)))
          .isInstanceOf(InvalidSetting.class)
          .hasMessageContaining("another mask key");
      assertThatThrownBy(() -> copy.engine().repairs()).isInstanceOf(InvalidSetting.class);
      assertThat(copy.rows("SELECT email FROM t")).containsExactly("b");

      copy.database.execute("DROP TABLE t");
      copy.database.execute("DELETE FROM tailrace_checkpoints WHERE name = 'mask-key'");
      copy.withRules(rule).apply(t.update(1, "d", 1));
      assertThat(copy.rows("SELECT email FROM t")).containsExactly("d");
    }
  }

  @Test
  void hidingValuesTakesAVault() {
    assertThatThrownBy(
            () -> Secrecy.NONE.checkedFor(Copy.rules("{source: t, exclude_columns: [pin]}")))
        .hasMessageContaining("TAILRACE_VAULT");
    assertThat(Secrecy.NONE.checkedFor(Copy.rules("{source: t}"))).isSameAs(Secrecy.NONE);
  }
}
