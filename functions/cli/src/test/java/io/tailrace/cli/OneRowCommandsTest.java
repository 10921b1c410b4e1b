package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands {@code inspect} and {@code erase}, and keys in {@code rejected}. */
class OneRowCommandsTest {
  private final TestDatabase database = Server.POSTGRES.newDatabase();
  private Cli cli;

  @BeforeEach
  void setRowTwoAside(@TempDir Path folder) {
    cli = new Cli(folder).with("TAILRACE_DESTINATION_URL", database.url());
    cli.run("apply", Repository.file("events/kafka-bad-value.json"));
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void inspectShowsAPositionOrTheRecordThatIsInTheWay() {
    assertThat(cli.run("inspect", "notes", "id=1").out())
        .contains("notes (mirror): 1 row(s)", "Position: log", "0 set-aside");
    assertThat(cli.run("inspect", "shop.notes", "id=2").out())
        .contains("no row", "UNSTORABLE_VALUE")
        .doesNotContain("has a ");
    assertThat(
            cli.run("inspect", "notes", "id=1", "--format", "json")
                .json()
                .at("/tables/0/rows")
                .asInt())
        .isOne();
    assertThat(cli.run("inspect", "notes", "body=1").err()).contains("The key of notes is id");
    assertThat(cli.run("inspect", "notes", "1").status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(cli.run("inspect", "nothing", "id=1").status()).isEqualTo(ExitStatus.WRONG_USAGE);
  }

  @Test
  void rejectedShowsKeysAndFiltersByThem() {
    assertThat(cli.run("rejected").out()).contains("id=2");
    assertThat(
            cli.run("rejected", "--key", "id=2", "--format", "json")
                .json()
                .at("/0/key/id")
                .asString())
        .isEqualTo("2");
    assertThat(cli.run("rejected", "--key", "id=1", "--format", "json").json()).isEmpty();
    assertThat(cli.run("rejected", "discard", "--key", "id=1").out()).contains("Discarded 0");
    assertThat(cli.run("rejected", "discard", "--key", "id=2").out()).contains("Discarded 1");
  }

  @Test
  void theKeyOfAFilesLineIsShownWithoutTheRulesThatNamedIt(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("prices.csv"), "id,price\n1,5\n2,5.5\n");
    String rules = "tables: [{source: prices, key: [id], columns: {price: integer}}]";
    cli.run("apply", file, "--rules", rules);

    assertThat(cli.run("rejected", "--table", "prices").out()).contains("id=2");
  }

  @Test
  void erasedRowsStayAwayWhenTheirEventComesAgain() {
    assertThat(cli.run("erase", "notes", "id=1").out()).contains("Erased 1 row(s) from notes");
    assertThat(cli.run("erase", "notes", "id=2").out()).contains("Erased 1 set-aside");
    assertThat(cli.run("apply", Repository.file("events/kafka-bad-value.json")).status()).isZero();
    assertThat(database.values("SELECT id FROM notes")).containsExactly("3");
    assertThat(database.rows("SELECT id FROM tailrace_rejected")).isEmpty();
    assertThat(cli.run("inspect", "notes", "id=1").out()).contains("Erased up to");
  }
}
