package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.forbidden;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.notFound;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.okXml;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TriggerWatchHandlerTest {
  @RegisterExtension static final WireMockExtension AWS = Stubs.empty();

  private final Map<String, String> settings = new HashMap<>();
  private final List<String> log = new ArrayList<>();

  @BeforeEach
  void haveAHealthyQueueTrigger() {
    settings.put("AWS_ENDPOINT_URL", "http://127.0.0.1:" + AWS.getPort());
    settings.put("AWS_REGION", "us-east-1");
    settings.put(TriggerWatchHandler.TRIGGERS, "files,,");
    trigger("files", okJson("{\"State\": \"Enabled\", \"LastProcessingResult\": null}"));
  }

  @ParameterizedTest
  @CsvSource({
    "Enabled, OK, 0",
    "Enabled, No records processed, 0",
    "Enabled, PROBLEM: SASL authentication failed., 1",
    "Enabled, Words that Lambda has not used before, 1",
    "Disabled, OK, 1",
    "Creating, No records processed, 1"
  })
  void countsATriggerThatIsOffOrFailing(String state, String result, int stalled) {
    settings.put(TriggerWatchHandler.TRIGGERS, "files,,kafka,");
    trigger(
        "kafka",
        okJson(
            "{\"State\": \"%s\", \"LastProcessingResult\": \"%s\", \"Topics\": [\"orders\"]}"
                .formatted(state, result)));

    JsonNode line = run();

    assertThat(line.get("StalledTriggers").asInt()).isEqualTo(stalled);
    assertThat(line.get("triggers"))
        .hasSize(stalled)
        .allSatisfy(it -> assertThat(it.asString()).contains("orders", state, result));
  }

  @Test
  void countsADeletedTrigger() {
    trigger("files", notFound());

    assertThat(run().at("/triggers/0").asString()).contains("files has been deleted");
  }

  @Test
  void reportsNothingAsHealthyWhenLambdaRefusesToAnswer() {
    trigger("files", forbidden());

    assertThatThrownBy(this::run).hasMessageContaining("lambda:GetEventSourceMapping");
    assertThat(log).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "ours, *, '', 0",
    "ours, *, dms/shop/, 0",
    "ours, Put CompleteMultipartUpload, d, 0",
    "ours, Put, '', 1",
    "ours, *, logs/, 1",
    "theirs, *, '', 1"
  })
  void aNotificationMustSendEveryUploadOfOurFilesToOurQueue(
      String queue, String events, String prefix, int silent) {
    bucket(
        notifications(
            """
            <QueueConfiguration><Queue>%s</Queue>%s<Filter><S3Key>
            <FilterRule><Name>Prefix</Name><Value>%s</Value></FilterRule>
            </S3Key></Filter></QueueConfiguration>"""
                .formatted(
                    queue,
                    events.replaceAll("\\S+", "<Event>s3:ObjectCreated:$0</Event>"),
                    prefix)));

    assertThat(run().get("SilentBuckets").asInt()).isEqualTo(silent);
  }

  @Test
  void aBucketIsSilentUntilItSendsToEventBridge() {
    bucket(notifications(""));
    assertThat(run().at("/buckets/0").asString()).contains("s3://lake/dms/", "tailrace backfill");

    bucket(notifications("<EventBridgeConfiguration/>"));
    assertThat(run().get("SilentBuckets").asInt()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 404})
  void aBucketThatCannotBeReadIsNotTakenAsHealthy(int status) {
    bucket(status(status));

    assertThat(run().at("/buckets/0").asString()).contains("status " + status);
  }

  private static void trigger(String id, ResponseDefinitionBuilder answer) {
    AWS.stubFor(
        get("/2015-03-31/event-source-mappings/" + id)
            .withHeader("Authorization", containing("/us-east-1/lambda/aws4_request"))
            .willReturn(answer));
  }

  private void bucket(ResponseDefinitionBuilder answer) {
    settings.put(TriggerWatchHandler.FILES, "s3://lake/dms/");
    settings.put(TriggerWatchHandler.QUEUE_ARN, "ours");
    AWS.stubFor(get(urlPathEqualTo("/lake")).willReturn(answer));
  }

  private static ResponseDefinitionBuilder notifications(String xml) {
    return okXml("<NotificationConfiguration>" + xml + "</NotificationConfiguration>");
  }

  private JsonNode run() {
    new TriggerWatchHandler(new Settings(settings), log::add)
        .handleRequest(InputStream.nullInputStream(), OutputStream.nullOutputStream(), null);
    return Json.MAPPER.readTree(log.get(log.size() - 1));
  }
}
