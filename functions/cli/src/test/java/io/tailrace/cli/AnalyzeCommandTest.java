package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.cli.Cli.Result;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class AnalyzeCommandTest {
  private static final Path SAMPLE = Repository.file("events/wal2json-devices.jsonl");

  @TempDir Path folder;

  @Test
  void describesTheSampleAndTouchesNoDatabase() {
    Cli cli = new Cli(folder);
    Path page = folder.resolve("changes.html");

    Result result = cli.run("analyze", SAMPLE);
    cli.run("analyze", SAMPLE, "-o", page);

    assertThat(result.status()).isZero();
    assertThat(result.out())
        .contains("ignore_updates_to: [last_seen]  # spares 70 of 84 updates")
        .contains("hides the old values of 8 updates to public.orders");
    assertThat(page).content().contains("ignore_updates_to: [last_seen]", "<svg");
    assertThat(folder.resolve(".tailrace")).doesNotExist();
  }

  @Test
  void standardInputGivesTheSameAsAFile() throws IOException {
    Cli cli = new Cli(folder).withInput(Files.readString(SAMPLE));

    assertThat(cli.run("analyze", "-", "--format", "json").json()).isEqualTo(analyze(SAMPLE));
  }

  @ParameterizedTest
  @CsvSource({"mysql-crud, 8, shop.order_lines", "postgres-crud, 25, public.accounts"})
  void findsTheLargestTransactionAcrossLambdaEvents(String name, long changes, String table)
      throws IOException {
    List<Object> events = new ArrayList<>();
    for (byte[] event : new Recording(name).events(7)) {
      events.add(Files.write(folder.resolve(events.size() + ".json"), event));
    }

    JsonNode largest = analyze(events.toArray()).at("/largestTransactions/0");

    assertThat(largest.path("changes").asLong()).isEqualTo(changes);
    assertThat(largest.path("tables").toString()).contains(table);
    assertThat(largest.path("groupedBy").asString()).isEqualTo("the source's transaction id");
  }

  @Test
  void saysSoWhenMySqlNamesNoTransaction() {
    JsonNode analysis = analyze(new Recording("mysql-schemaless").file("records.jsonl.gz"));

    assertThat(analysis.at("/largestTransactions/0/groupedBy").asString()).contains("splits");
  }

  @Test
  void comparesDmsChangesWithTheLoadBeforeThem() {
    JsonNode orders =
        analyze(Repository.file("events/dms"), "--rules", Repository.file("events/dms-rules.yaml"))
            .at("/tables/0");

    assertThat(orders.path("oldValuesHidden").asLong()).isEqualTo(3);
    assertThat(orders.path("columns").toString())
        .isEqualTo("[{\"column\":\"status\",\"changed\":2,\"changedAlone\":2}]");
  }

  @Test
  void countsADmsFileWhoseKeyNoRuleGives() throws IOException {
    Path table = Files.createDirectories(folder.resolve("shop/carts"));
    Files.writeString(table.resolve("20260301-080100123.csv"), "Op,id,n\nI,1,1\nU,1,2\nD,1,2\n");

    JsonNode analysis = analyze(table);

    assertThat(analysis.path("changes").asLong()).isEqualTo(3);
    assertThat(analysis.path("unreadable").asLong()).isZero();
    assertThat(analysis.path("notes").toString()).contains("No key is known for shop.carts");
  }

  @Test
  void goesOnPastABrokenRecordAndSaysWhereItIs() throws IOException {
    Path broken =
        Files.writeString(
            folder.resolve("broken.jsonl"), "{\"secret\" oops}\n" + Files.readString(SAMPLE));

    Result result = new Cli(folder).run("analyze", broken);

    assertThat(result.status()).isEqualTo(3);
    assertThat(result.out())
        .contains("116 changes", "1 record could not be read", "broken.jsonl")
        .doesNotContain("secret", "oops");
  }

  private JsonNode analyze(Object... inputs) {
    List<Object> arguments = new ArrayList<>(List.of("analyze", "--format", "json"));
    arguments.addAll(List.of(inputs));
    return new Cli(folder).run(arguments.toArray()).json();
  }
}
