package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.put;
import static com.github.tomakehurst.wiremock.client.WireMock.putRequestedFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import io.tailrace.aws.Connectors;
import io.tailrace.aws.SourceSettings;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import io.tailrace.source.capture.Installer;
import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.LambdaFunction.Outcome;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.RedshiftStandIn;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The packaged jar keeps only the classes that it refers to, so each handler and each AWS client is
 * run from it. The S3 handler has a test of its own.
 */
@EnabledOnOs(OS.LINUX)
class PackagedHandlersIT {
  private static final byte[] SCHEDULE = "{}".getBytes(UTF_8);

  @RegisterExtension static final WireMockExtension AWS = Stubs.dmsAccount();

  @Test
  void kafkaUsesRulesInS3ASecretAndTheVault() throws IOException {
    AWS.stubFor(
        get("/config/rules.yaml").willReturn(ok("tables: [{source: '*.*', mask: {id: hash}}]")));
    AWS.stubFor(
        post("/")
            .withHeader("X-Amz-Target", containing("GetSecretValue"))
            .willReturn(
                okJson("{\"SecretString\": \"a pepper that is long enough to be a key\"}")));
    AWS.stubFor(put(anyUrl()).willReturn(ok()));
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      run(
          KafkaHandler.class,
          Map.of(
              "TAILRACE_DESTINATION_URL", database.url(),
              "TAILRACE_RULES", "s3://config/rules.yaml",
              "TAILRACE_MASK_SECRET", "mask",
              "TAILRACE_VAULT", "s3://kept/"),
          Files.readAllBytes(Repository.file("events/kafka-bad-value.json")));

      assertThat(database.values("SELECT id FROM notes"))
          .hasSize(2)
          .allMatch(id -> id.length() > 8);
      AWS.verify(1, putRequestedFor(anyUrl()));
    }
  }

  @OnEachServer
  void captureCopiesATable(Server server) {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      source.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1)");
      var settings =
          Map.of(SourceSettings.URL, source.url(), Connectors.DESTINATION_URL, copy.url());
      try (Installer installer = new Installer(SourceSettings.read(new Settings(settings)))) {
        installer.run(installer.triggers(List.of("orders")));
      }
      source.execute("INSERT INTO orders VALUES (2)");

      run(CaptureHandler.class, settings, SCHEDULE);

      assertThat(copy.values("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2");
    }
  }

  @Test
  void spectrumWritesItsReport() throws IOException {
    try (RedshiftStandIn redshift = new RedshiftStandIn()) {
      redshift.nodeType("rg.xlarge");
      redshift
          .database()
          .execute(
              """
              INSERT INTO svcs_s3query_summary (query, starttime, s3_scanned_bytes)
              VALUES (1, now() AT TIME ZONE 'UTC' - interval '1 day', 1000)""");

      String log =
          run(
              SpectrumCostHandler.class,
              Map.of(
                  "AWS_ENDPOINT_URL", redshift.url(),
                  "TAILRACE_REDSHIFT_CLUSTER", "warehouse",
                  "TAILRACE_SPECTRUM_STORE", "s3://costs/spectrum"),
              SCHEDULE);

      assertThat(log).contains("RG nodes have no scan charge");
      assertThat(redshift.objects().keySet()).anyMatch(key -> key.endsWith(".html"));
    }
  }

  @Test
  void dmsWatchReadsTasksAndLag() {
    assertThat(run(DmsWatchHandler.class, Map.of(), SCHEDULE))
        .contains("\"DmsLagSeconds\":42", "TABLES_IN_ERROR");
  }

  @Test
  void topicOrderAnswersCloudFormation() {
    AWS.stubFor(put(anyUrl()).willReturn(ok()));

    run(
        TopicOrderHandler.class,
        Map.of(),
        TopicOrderHandlerTest.request("Update", "a,b", "b", AWS.getPort()));

    AWS.verify(putRequestedFor(anyUrl()).withRequestBody(containing("FAILED")));
  }

  @Test
  void triggerWatchAsksLambdaAndS3() {
    AWS.stubFor(get(anyUrl()).willReturn(ok("<NotificationConfiguration/>")));
    AWS.stubFor(
        get("/2015-03-31/event-source-mappings/1").willReturn(okJson("{\"State\": \"Disabled\"}")));
    var settings =
        Map.of(
            TriggerWatchHandler.TRIGGERS, "1",
            TriggerWatchHandler.FILES, "s3://lake/",
            TriggerWatchHandler.QUEUE_ARN, "files");

    assertThat(run(TriggerWatchHandler.class, settings, SCHEDULE))
        .contains("is Disabled", "does not announce");
  }

  @Test
  void sizeCheckAcceptsTheLargestEventAndLogsNoneOfIt() {
    byte[] event = Json.MAPPER.writeValueAsBytes(Map.of("records", "secret".repeat(1 << 20)));

    assertThat(run(SizeCheckHandler.class, Map.of(), event)).doesNotContain("secret");
  }

  /** Returns the log of one invocation, which must succeed. */
  private static String run(Class<?> handler, Map<String, String> settings, byte[] event) {
    Map<String, String> environment = new HashMap<>(settings);
    environment.putIfAbsent("AWS_ENDPOINT_URL", "http://127.0.0.1:" + AWS.getPort());
    try (LambdaFunction function =
        LambdaFunction.start(
            handler.getName(), environment, "-XX:TieredStopAtLevel=1", "-Xmx200m")) {
      LambdaFunction.Result result = function.invoke(event);
      assertThat(result.outcome()).as(result.body()).isEqualTo(Outcome.SUCCESS);
      return function.log();
    }
  }
}
