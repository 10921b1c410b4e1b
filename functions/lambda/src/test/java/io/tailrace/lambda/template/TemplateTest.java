package io.tailrace.lambda.template;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.model.Json;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Holds template.yaml to the code, in both directions. */
class TemplateTest {
  private static final Stack TEMPLATE = Stack.read("template.yaml");
  private static final Map<String, JsonNode> FUNCTIONS =
      TEMPLATE.resources("AWS::Serverless::Function");
  private static final Map<String, JsonNode> ALARMS = TEMPLATE.resources("AWS::CloudWatch::Alarm");
  private static final Map<String, ReachableCode> CODE = new HashMap<>();

  /** For the command line, or chosen by the function itself. */
  private static final Set<String> SETTINGS_LEFT_UNSET =
      Set.of("TAILRACE_MASK_KEY", "TAILRACE_DEAD_LETTER_QUEUE_URL", "TAILRACE_SPECTRUM_VIEW");

  /** What Lambda's pollers, the Data API, S3 and KMS ask of a role without a call of that name. */
  private static final String INDIRECT_ACTIONS =
      "(ec2|kafka|kafka-cluster):.*|kms:Decrypt|redshift(-serverless)?:Get.*Credentials.*"
          + "|secretsmanager:GetSecretValue|s3:(GetObjectVersion|ListBucket)"
          + "|sqs:(ReceiveMessage|DeleteMessage|GetQueueAttributes|SendMessage)";

  @BeforeAll
  static void readTheHandlers() throws ClassNotFoundException {
    for (String function : functions()) {
      CODE.put(function, new ReachableCode(handler(function)));
    }
  }

  static Set<String> functions() {
    return FUNCTIONS.keySet();
  }

  @ParameterizedTest
  @MethodSource("functions")
  void lambdaCanStartTheHandler(String function) throws ReflectiveOperationException {
    Class<?> handler = handler(function);

    assertThat(handler).isPublic();
    assertThat(handler.getInterfaces())
        .containsAnyOf(RequestStreamHandler.class, RequestHandler.class);
    assertThat(handler.getConstructor()).isNotNull();
  }

  @ParameterizedTest
  @MethodSource("functions")
  void setsExactlyTheSettingsThatAreRead(String function) {
    List<String> read =
        CODE.get(function).words().stream()
            .filter(word -> word.startsWith("TAILRACE_") && !SETTINGS_LEFT_UNSET.contains(word))
            // The Kafka decoder, which every warm-up runs, names this one in an error message.
            .filter(
                word ->
                    !word.equals(SchemaRegistries.URL)
                        || CODE.get(function).words().contains(SchemaRegistries.SECRET))
            .toList();

    assertThat(FUNCTIONS.get(function).at("/Environment/Variables").propertyNames())
        .containsExactlyInAnyOrderElementsOf(read);
  }

  @ParameterizedTest
  @MethodSource("functions")
  void allowsEachAwsCallAndNoOther(String function) {
    Set<String> called = CODE.get(function).awsActions();
    Set<String> allowed = actions(function, "Allow");

    assertThat(allowed).containsAll(called);
    assertThat(allowed)
        .allMatch(action -> called.contains(action) || action.matches(INDIRECT_ACTIONS));
  }

  @ParameterizedTest
  @MethodSource("functions")
  void lateLogsCannotBringBackADeletedLogGroup(String function) {
    assertThat(actions(function, "Deny")).containsExactly("logs:CreateLogGroup");
  }

  @Test
  void eachAlarmReadsAMetricThatItsFunctionEmits() {
    assertThat(ALARMS.values())
        .flatMap(alarm -> alarm.has("Metrics") ? alarm.findValues("Metric") : List.of(alarm))
        .filteredOn(alarm -> !alarm.path("Namespace").asString().startsWith("AWS/"))
        .isNotEmpty()
        .allSatisfy(
            alarm ->
                assertEmitted(
                    alarm.path("Namespace").asString(),
                    alarm.path("MetricName").asString(),
                    alarm.at("/Dimensions/0/Name").asString(),
                    alarm.at("/Dimensions/0/Value/!Ref").asString()));
  }

  @Test
  void eachAlarmNotifiesAndIsExplained() throws IOException {
    String manual = Files.readString(Repository.file("docs/alarms.md"));

    assertThat(ALARMS)
        .allSatisfy(
            (name, alarm) -> {
              assertThat(alarm.at("/AlarmActions/0/!Ref").asString()).isEqualTo("AlarmTopic");
              assertThat(manual).contains("`" + name + "`");
            });
  }

  @Test
  void theDashboardIsJsonAndDrawsMetricsThatAreEmitted() {
    var body = new StringBuilder();
    for (JsonNode part : TEMPLATE.properties("Dashboard").at("/DashboardBody/!Join/1")) {
      body.append((part.isString() ? part : part.findValue("!Sub")).asString());
    }

    assertThat(Json.MAPPER.readTree(body.toString()).findValues("metrics"))
        .flatMap(metrics -> metrics.valueStream().toList())
        .filteredOn(metric -> !metric.get(0).asString().startsWith("AWS/"))
        .isNotEmpty()
        .allSatisfy(
            metric ->
                assertEmitted(
                    metric.get(0).asString(),
                    metric.get(1).asString(),
                    metric.get(2).asString(),
                    metric.get(3).asString().replaceAll("[${}]", "")));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
  void aTopicIsRetriedWithoutEndAndCheckedForSizeInAnotherGroup(int place) {
    JsonNode trigger = TEMPLATE.properties("KafkaTrigger" + place);
    JsonNode check = TEMPLATE.properties("SizeCheckTrigger" + place);

    assertThat(trigger.propertyNames())
        .doesNotContain("DestinationConfig", "MaximumRetryAttempts", "MaximumRecordAgeInSeconds");
    assertThat(check.at("/FunctionName/!Ref").asString()).isEqualTo("SizeCheckFunction");
    assertThat(check.at("/DestinationConfig/OnFailure/Destination/!GetAtt").asString())
        .isEqualTo("KafkaDiscards.Arn");
    // Two triggers in one group would each get only some of the records.
    assertThat(check.findValues("ConsumerGroupId"))
        .doesNotContainAnyElementsOf(trigger.findValues("ConsumerGroupId"));
    for (JsonNode each : List.of(trigger, check)) {
      assertThat(each.path("StartingPosition").asString()).isEqualTo("TRIM_HORIZON");
      assertThat(each.at("/Topics/0/!Select/0").asInt()).isEqualTo(place - 1);
      assertThat(each.findValues("ConsumerGroupId"))
          .hasSize(2)
          .allMatch(group -> group.at("/!Join/1/1").equals(each.at("/Topics/0")));
    }
  }

  @Test
  void theFileQueueSuitsItsFunction() {
    JsonNode function = TEMPLATE.properties("S3Function");

    // Without this, Lambda would delete the messages that the handler reports as failed.
    assertThat(TEMPLATE.properties("FileTrigger").at("/FunctionResponseTypes/0").asString())
        .isEqualTo("ReportBatchItemFailures");
    assertThat(function.path("RecursiveLoop").asString()).isEqualTo("Allow");
    assertThat(TEMPLATE.properties("FileQueue").path("VisibilityTimeout").asInt())
        .isGreaterThanOrEqualTo(6 * function.path("Timeout").asInt());
  }

  @Test
  void aUrlWithAPasswordIsRefused() {
    String pattern = TEMPLATE.root().at("/Parameters/DestinationUrl/AllowedPattern").asString();

    assertThat(List.of("", "jdbc:mysql://db/shop", "jdbc:postgresql://db:5432/x?currentSchema=y"))
        .allMatch(url -> url.matches(pattern));
    assertThat(List.of("jdbc:mysql://u:p@db/shop", "jdbc:postgresql://db/x?user=u&Password=p"))
        .noneMatch(url -> url.matches(pattern));
  }

  @Test
  void aPrefixThatNotificationsWouldEncodeIsRefused() {
    String pattern = TEMPLATE.root().at("/Parameters/S3Prefix/AllowedPattern").asString();

    assertThat(List.of("", "dms/", "lake_1/cdc-v2.0/")).allMatch(prefix -> prefix.matches(pattern));
    assertThat(List.of("/dms", "env=prod/", "a b/")).noneMatch(prefix -> prefix.matches(pattern));
  }

  private static void assertEmitted(
      String namespace, String metric, String dimension, String function) {
    assertThat(namespace).isEqualTo(MetricLine.NAMESPACE);
    assertThat(List.of(metric, dimension))
        .as(function)
        .allMatch(CODE.get(function).words()::contains);
  }

  private static Set<String> actions(String function, String effect) {
    return FUNCTIONS
        .get(function)
        .path("Policies")
        .valueStream()
        .map(policy -> policy.has("!Ref") ? referredTo(policy) : policy)
        .flatMap(policy -> policy.findParents("Action").stream())
        .filter(statement -> statement.path("Effect").asString().equals(effect))
        .map(statement -> statement.path("Action"))
        .flatMap(action -> action.isArray() ? action.valueStream() : Stream.of(action))
        .map(JsonNode::asString)
        .collect(toSet());
  }

  private static JsonNode referredTo(JsonNode reference) {
    return TEMPLATE.properties(reference.path("!Ref").asString());
  }

  private static Class<?> handler(String function) throws ClassNotFoundException {
    return Class.forName(
        FUNCTIONS.get(function).path("Handler").asString().replace("::handleRequest", ""));
  }
}
