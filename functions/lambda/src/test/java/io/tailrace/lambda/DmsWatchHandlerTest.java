package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.jsonResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import software.amazon.awssdk.services.databasemigration.model.AccessDeniedException;
import tools.jackson.databind.JsonNode;

/** The real SDK clients, against an invented account whose lists come in several pages. */
class DmsWatchHandlerTest {
  private static final String TOTAL = "total";

  @RegisterExtension static final WireMockExtension AWS = Stubs.dmsAccount();

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  @Test
  void judgesEveryTaskOfBothKinds() {
    Map<String, JsonNode> lines = run("");

    assertThat(lines)
        .containsOnlyKeys(TOTAL, "orders", "archive", "billing", "paused", "stock", "draft");
    Map.of(
            "archive", "OK", "billing", "FAILED", "paused", "STOPPED", "stock", "OK", "draft",
            "PENDING")
        .forEach(
            (task, verdict) ->
                assertThat(lines.get(task).path("Verdict").asString()).as(task).isEqualTo(verdict));
    JsonNode total = lines.get(TOTAL);
    assertThat(total.path("DmsFailedTasks").asInt()).isEqualTo(1);
    assertThat(total.path("DmsStoppedTasks").asInt()).isEqualTo(1);
    assertThat(total.path("DmsTablesInError").asInt()).isEqualTo(1);
    assertThat(total.at("/_aws/CloudWatchMetrics/0/Dimensions")).hasToString("[[\"Function\"]]");
    assertThat(total.path("Function").asString()).isEqualTo("shop-dms-watch");
  }

  @Test
  void catchesASuspendedTableUnderARunningTask() {
    JsonNode orders = run("orders").get("orders");

    assertThat(orders.path("Status").asString()).isEqualTo("running");
    assertThat(orders.path("Verdict").asString()).isEqualTo("TABLES_IN_ERROR");
    assertThat(orders.path("Tables")).hasToString("[\"shop.payments\"]");
    assertThat(orders.path("Risks").findValuesAsString("setting"))
        .containsExactly("Before image", "CdcInsertsOnly", "CsvNullValue");
  }

  @Test
  void reportsTheLatestLagOfRunningTasks() {
    Map<String, JsonNode> lines = run("all");

    assertThat(lines.get("orders").path("DmsLagSeconds").asInt()).isEqualTo(42);
    assertThat(lines.get("stock").path("DmsLagSeconds").asInt()).isEqualTo(3);
    assertThat(lines.get("paused").has("DmsLagSeconds")).isFalse();
  }

  @Test
  void aNamedTaskThatDoesNotExistHasFailed() {
    Map<String, JsonNode> lines =
        run("Stock, arn:aws:dms:us-east-1:123456789012:task:ARCHIVE,gone");

    assertThat(lines).containsOnlyKeys(TOTAL, "stock", "archive", "gone");
    assertThat(lines.get(TOTAL).path("DmsFailedTasks").asInt()).isEqualTo(1);
  }

  @Test
  void keepsFailureMessagesOutOfTheLog() {
    run("billing");

    assertThat(log.toString(UTF_8)).contains("FATAL_ERROR").doesNotContain("ada@example.com");
  }

  @Test
  void notFoundMeansAnEmptyList() {
    failEveryCallWith("ResourceNotFoundFault");

    assertThat(run("").get(TOTAL).path("Tasks").asInt(-1)).isZero();
  }

  @Test
  void aDeniedCallFailsTheInvocationInsteadOfLookingHealthy() {
    failEveryCallWith("AccessDeniedFault");

    assertThatThrownBy(() -> run("")).isInstanceOf(AccessDeniedException.class);
    assertThat(log.size()).isZero();
  }

  private static void failEveryCallWith(String fault) {
    AWS.stubFor(
        post("/")
            .atPriority(1)
            .withHeader("X-Amz-Target", containing("AmazonDMS"))
            .willReturn(jsonResponse(Map.of("__type", fault), 400)));
  }

  private Map<String, JsonNode> run(String tasks) {
    var settings =
        new Settings(
            Map.of(
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + AWS.getPort(),
                "AWS_LAMBDA_FUNCTION_NAME",
                "shop-dms-watch",
                "TAILRACE_DMS_TASKS",
                tasks));
    new DmsWatchHandler(settings, new PrintStream(log, true, UTF_8)::println)
        .handleRequest(InputStream.nullInputStream(), OutputStream.nullOutputStream(), null);
    return log.toString(UTF_8)
        .lines()
        .map(Json.MAPPER::readTree)
        .collect(toMap(line -> line.path("Task").asString(TOTAL), line -> line));
  }
}
