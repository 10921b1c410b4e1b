package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands {@code status}, {@code rejected} and {@code replay}. */
class SetAsideRecordsTest {
  private final TestDatabase database = Server.POSTGRES.newDatabase();
  private Cli cli;

  @BeforeEach
  void setOneRecordAside(@TempDir Path folder) {
    cli = new Cli(folder).with("TAILRACE_DESTINATION_URL", database.url());
    assertThat(cli.run("apply", Repository.file("events/kafka-bad-value.json")).status())
        .isEqualTo(ExitStatus.SET_ASIDE);
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void statusShowsThePositionTheLagAndTheCounts() {
    JsonNode table = cli.run("status", "--format", "json").json().get(0);

    assertThat(table.get("table").asString()).isEqualTo("notes");
    assertThat(table.get("position").asString()).isNotEmpty();
    assertThat(table.get("lagSeconds").asLong()).isPositive();
    assertThat(table.get("rejected").asInt()).isEqualTo(1);
    assertThat(cli.run("status").out()).contains("shop.notes", "CREATE TABLE");
  }

  @Test
  void theListHoldsNoValueAndShowPrintsTheRecordWhole() {
    JsonNode listed = cli.run("rejected", "--table", "notes", "--format", "json").json();
    String id = listed.get(0).get("id").asString().substring(0, 6);

    assertThat(listed).hasSize(1);
    assertThat(cli.run("rejected").out()).contains(id, "UNSTORABLE_VALUE").doesNotContain("has a ");
    assertThat(cli.run("rejected", "--reason", "bad_key", "--format", "json").json()).isEmpty();
    assertThat(cli.run("rejected", "show", id).out()).contains("offset 1", "has a ");
    assertThat(cli.run("rejected", "show", id, "--format", "json").json().get("content").asString())
        .contains("has a ");
  }

  @Test
  void replayKeepsTheRecordUntilARuleLetsItApply() {
    assertThat(cli.run("replay", "no-such-id").status()).isEqualTo(ExitStatus.FAILED);
    assertThat(cli.run("replay").status()).isEqualTo(ExitStatus.SET_ASIDE);
    assertThat(cli.run("rejected", "--format", "json").json()).hasSize(1);

    Cli.Result fixed =
        cli.run(
            "replay",
            "--format",
            "json",
            "--rules",
            "tables: [{source: shop.notes, unstorable: {body: nearest}}]");

    assertThat(fixed.status()).isZero();
    assertThat(fixed.json().at("/tables/0/inserts").asInt()).isEqualTo(1);
    assertThat(database.values("SELECT id FROM notes ORDER BY id")).containsExactly("1", "2", "3");
    assertThat(cli.run("rejected", "--format", "json").json()).isEmpty();
  }

  @Test
  void discardAlsoRemovesWhatTheVaultKeeps(@TempDir Path vault) {
    cli.with("TAILRACE_VAULT", vault.toString())
        .with("TAILRACE_RULES", "tables: [{source: shop.notes, exclude_columns: [body]}]");
    for (String choice : List.of("--all", "--reason=unreadable")) {
      cli.withInput("{\"body\": \"private").run("apply", "-");
      assertThat(vault).isNotEmptyDirectory();

      assertThat(cli.run("rejected", "discard", choice).status()).isZero();
      assertThat(vault).isEmptyDirectory();
    }
  }

  @Test
  void discardNeedsToBeToldWhat() {
    assertThat(cli.run("rejected", "discard").status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(cli.run("rejected", "discard", "").status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(cli.run("rejected", "discard", "--table", "other").out()).contains("Discarded 0");
    assertThat(cli.run("rejected", "discard", "--all").out()).contains("Discarded 1");
    assertThat(database.rows("SELECT * FROM tailrace_rejected")).isEmpty();
  }
}
