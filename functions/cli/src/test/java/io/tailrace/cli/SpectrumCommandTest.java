package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.cli.Cli.Result;
import io.tailrace.testing.RedshiftStandIn;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpectrumCommandTest {
  private static final Path SAMPLE = Repository.file("events/spectrum-export.csv");

  @TempDir Path folder;

  @Test
  void reportsOnTheSampleInEachFormat() {
    Cli cli = new Cli(folder);
    Path page = folder.resolve("cost.html");

    assertThat(cli.run("spectrum", "--from", SAMPLE, "--budget", "200").out())
        .contains("$189.50", "over the $200.00 budget", "lake.clickstream", "unpartitioned");
    assertThat(cli.run("spectrum", "--from", SAMPLE, "--format", "csv").out())
        .startsWith("section,name,queries,scanned_bytes,billed_bytes,cost_usd,detail\r\ntotal,");
    assertThat(cli.run("spectrum", "--from", SAMPLE, "-o", page).status()).isZero();
    assertThat(page).content().startsWith("<!DOCTYPE html>").contains("$189.50");
  }

  @Test
  void takesThePriceFromTheOptionBeforeTheSetting() throws IOException {
    Path export =
        Files.writeString(
            folder.resolve("tb.csv"),
            "query,starttime,s3_scanned_bytes\n1,2026-04-01," + (1L << 40));
    Cli cli = new Cli(folder).with("TAILRACE_SPECTRUM_PRICE", "6.25");

    assertThat(total(cli.run("spectrum", "--from", export, "--format", "json"))).isEqualTo(6.25);
    assertThat(total(cli.run("spectrum", "--from", export, "--format", "json", "--price", "100")))
        .isEqualTo(100);
  }

  @Test
  void anExportGoesIntoAStoreOnlyWhenTheOptionSaysSo() {
    Path store = folder.resolve("store");
    Cli cli = new Cli(folder).with("TAILRACE_SPECTRUM_STORE", store.toString());

    Result direct = cli.run("spectrum", "--from", SAMPLE, "--format", "json");
    assertThat(store).doesNotExist();

    cli.run("spectrum", "--from", SAMPLE, "--store", store);
    assertThat(cli.run("spectrum", "--month", "2026-11", "--format", "json").json())
        .isEqualTo(direct.json());
  }

  @Test
  void readsAClusterUpToThisMoment() throws IOException {
    try (RedshiftStandIn aws = new RedshiftStandIn()) {
      aws.database()
          .execute(
              """
              INSERT INTO svcs_s3query_summary (query, starttime, s3_scanned_bytes)
              VALUES (1, now(), 621900000000)""");

      Result result =
          new Cli(folder)
              .with("AWS_ENDPOINT_URL", aws.url())
              .run("spectrum", "--cluster", "warehouse", "--db-user", "monitor");

      assertThat(result.out()).contains("$2.83", "etl", "lake.sales");
      assertThat(aws.statements().get(0).path("DbUser").asString()).isEqualTo("monitor");
    }
  }

  @Test
  void wrongUsageAndBadInputEndDifferently() throws IOException {
    Cli cli = new Cli(folder);
    Path other = Files.writeString(folder.resolve("other.csv"), "a,b\n1,2\n");

    assertThat(cli.run("spectrum").status()).isEqualTo(2);
    assertThat(cli.run("spectrum", "--from", SAMPLE, "--price", "-1").status()).isEqualTo(2);
    assertThat(cli.run("spectrum", "--from", SAMPLE, "--cluster", "c").status()).isEqualTo(2);
    assertThat(cli.run("spectrum", "--from", folder.resolve("none.csv")).status()).isEqualTo(2);
    assertThat(cli.run("spectrum", "--from", other).status()).isOne();
  }

  private static double total(Result result) {
    return result.json().path("totalCostUsd").asDouble();
  }
}
