package io.tailrace.cli;

import static com.github.tomakehurst.wiremock.client.WireMock.forbidden;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class DmsStatusCommandTest {
  @RegisterExtension
  static final WireMockExtension AWS =
      WireMockExtension.newInstance()
          .options(
              options()
                  .bindAddress("127.0.0.1")
                  .dynamicPort()
                  .usingFilesUnderClasspath("dms-account"))
          .build();

  @TempDir Path folder;

  @Test
  void showsTheWorstTasksFirstWithTheirCausesAndFixes() {
    Cli.Result result = cli().run("dms", "status");

    assertThat(result.status()).isEqualTo(ExitStatus.FAILED);
    assertThat(result.out().replaceAll(" +", " "))
        .containsSubsequence(
            "billing provisioned failed stopped FATAL_ERROR",
            "orders provisioned tables in error running 42 2 1 3",
            "stock serverless ok running 3 1 0 0",
            "Duplicate entry 'ada@example.com'\\u001b[2J",
            "shop.payments Table error 5400 0 7 0 0",
            "CdcInsertsOnly: Updates and deletes are left out.",
            "Fix: Set it to false")
        .doesNotContain("shop.customers");
  }

  @Test
  void succeedsForHealthyTasksAndListsTheirTablesOnRequest() {
    Cli.Result result = cli().run("dms", "status", "stock", "archive", "--tables");

    assertThat(result.status()).isEqualTo(ExitStatus.OK);
    assertThat(result.out()).contains("shop.items").doesNotContain("billing");
  }

  @Test
  void printsJson() {
    JsonNode status =
        cli().with("TAILRACE_DMS_TASKS", "orders").run("dms", "status", "--format", "json").json();

    assertThat(status.path("healthy").asBoolean(true)).isFalse();
    assertThat(status.path("tasks")).hasSize(1);
    assertThat(status.at("/tasks/0/lagSeconds").asInt()).isEqualTo(42);
    assertThat(status.at("/tasks/0/tables/1/inError").asBoolean()).isTrue();
    assertThat(status.at("/tasks/0/risks/0/fix").asString()).contains("add-before-image-columns");
  }

  @Test
  void saysWhatToCheckWhenAwsRefuses() {
    AWS.stubFor(post("/").atPriority(1).willReturn(forbidden()));

    Cli.Result result = cli().run("dms", "status");

    assertThat(result.status()).isEqualTo(ExitStatus.FAILED);
    assertThat(result.err()).contains("Cannot read DMS", "403", "permissions");
  }

  @Test
  void needsASubcommand() {
    assertThat(cli().run("dms").status()).isEqualTo(ExitStatus.WRONG_USAGE);
  }

  private Cli cli() {
    return new Cli(folder).with("AWS_ENDPOINT_URL", "http://127.0.0.1:" + AWS.getPort());
  }
}
