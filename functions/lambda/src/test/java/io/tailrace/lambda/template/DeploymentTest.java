package io.tailrace.lambda.template;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Json;
import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the template creates for the parameters that users give. */
class DeploymentTest {
  private static final Stack TEMPLATE = Stack.read("template.yaml");
  private static final String TRIGGER = "AWS::Lambda::EventSourceMapping";

  private final Map<String, String> parameters =
      new HashMap<>(
          Map.of(
              "KafkaCluster", "arn:aws:kafka:us-east-1:1:cluster/main/id",
              "KafkaTopics", "a,b,c,d,e,f,g,h,i,j",
              "DestinationSecretArn", "login"));

  @Test
  void onlySelfManagedBrokersGetSubnetsAndACa() {
    parameters.putAll(
        Map.of(
            "KafkaSubnetIds", "subnet-1,subnet-2,subnet-3",
            "KafkaSecurityGroupId", "sg-1",
            "KafkaRootCaSecretArn", "ca"));
    String access = "/KafkaTrigger1/Properties/SourceAccessConfigurations";
    assertThat(resources().at(access).isMissingNode()).isTrue();

    parameters.put("KafkaSecretArn", "scram");
    assertThat(resources().at(access).findValuesAsString("URI")).containsExactly("scram");

    parameters.put("KafkaCluster", "k1:9092");
    assertThat(resources().at(access)).hasSize(6);
  }

  @Test
  void bothPollersMayUseMsksScramSecret() {
    parameters.put("KafkaSecretArn", "scram");

    for (String function : List.of("KafkaFunction", "SizeCheckFunction")) {
      assertThat(resources().get(function).toString())
          .contains("kafka:ListScramSecrets", "\"kms:EncryptionContext:SecretARN\":\"scram\"");
    }
  }

  @Test
  void provisionedPollersShareOneGroupWithinItsLimit() {
    parameters.put("KafkaProvisionedPollers", "1");

    List<JsonNode> pollers = resources().findValues("ProvisionedPollerConfig");

    assertThat(pollers)
        .hasSize(20)
        .allMatch(it -> it.get("PollerGroupName").asString().equals("shop"));
    assertThat(pollers.stream().mapToInt(it -> it.get("MaximumPollers").asInt()).sum())
        .isLessThanOrEqualTo(2000);
  }

  @Test
  void withoutTheSizeCheckNothingOfItIsCreated() {
    parameters.put("KafkaSizeCheck", "false");

    assertThat(resources().toString())
        .contains("KafkaTrigger10")
        .doesNotContain("SizeCheck", "Discards");
  }

  @Test
  void everyTriggerIsWatched() {
    parameters.put("S3Bucket", "lake");
    ObjectNode resources = resources();

    assertThat(resources.findValue("TAILRACE_WATCH_TRIGGERS").asString().split(",", -1))
        .hasSize(21)
        .containsExactlyInAnyOrderElementsOf(
            TEMPLATE.resources(TRIGGER).keySet().stream().map(name -> "<" + name + ">").toList());
    assertThat(resources.at("/StalledTriggersAlarm/Properties/TreatMissingData").asString())
        .isEqualTo("breaching");
  }

  @Test
  void everyGroupIsNamedForThisStackAndDestination() {
    assertThat(resources().findValuesAsString("ConsumerGroupId"))
        .hasSize(20)
        .doesNotHaveDuplicates()
        .allMatch(group -> group.startsWith("<TopicOrder.GroupPrefix>-"));
    assertThat(resources().at("/KafkaFunction/DependsOn").asString()).isEqualTo("TopicOrder");
  }

  @Test
  void onlyTheSourcesOwnSecretTurnsRepairOn() {
    parameters.put("CaptureSecretArn", "capture-login");
    assertThat(resources().toString()).contains("CaptureFunction").doesNotContain("Verify");

    parameters.put("SourceSecretArn", "read-only-login");
    JsonNode verify = resources().at("/VerifyFunction/Properties");
    assertThat(verify.get("ReservedConcurrentExecutions").asInt()).isOne();
    assertThat(verify.findValue("TAILRACE_VERIFY_ROWS_PER_SECOND").asString()).isEqualTo("20000");
    assertThat(verify.toString()).contains("read-only-login").doesNotContain("capture-login");
    assertThat(resources().get("KafkaFunction").toString()).doesNotContain("read-only-login");
  }

  @Test
  void repairCanBeDeployedAlone() {
    parameters.clear();
    parameters.putAll(Map.of("SourceSecretArn", "source", "DestinationSecretArn", "login"));

    assertThat(resources().propertyNames())
        .contains("VerifyFunction", "DestinationAccess", "Vault", "RepairFailuresAlarm");
    assertThat(Json.MAPPER.readTree(resources().findValue("DashboardBody").asString()).toString())
        .contains("OldestProofSeconds");
  }

  @Test
  void onlyTheFunctionsThatReadAvroMayUseARegistryAndOnlyWhenAsked() {
    parameters.putAll(Map.of("S3Bucket", "lake", "CaptureSecretArn", "a", "SourceSecretArn", "b"));
    assertThat(resources().toString()).doesNotContain("glue:");

    parameters.putAll(Map.of("GlueSchemaRegistry", "true", "SchemaRegistrySecretArn", "registry"));
    for (String right : List.of("glue:GetSchemaVersion", "\"Resource\":\"registry\"")) {
      assertThat(resources().properties())
          .filteredOn(resource -> resource.getValue().toString().contains(right))
          .map(Map.Entry::getKey)
          .containsExactly("KafkaFunction", "S3Function");
    }
  }

  /** With every line of the section in use, also those that are comments. */
  @ParameterizedTest
  @CsvSource({
    "msk, KafkaFunction",
    "kafka, KafkaFunction",
    "s3, S3Function",
    "capture, CaptureFunction",
    "spectrum, SpectrumFunction"
  })
  void eachSectionOfSamconfigTurnsOnItsFunction(String section, String function)
      throws IOException {
    String text = Files.readString(Repository.file("samconfig.toml"));
    int start = text.indexOf("[" + section + ".deploy.parameters]");
    parameters.clear();
    Pattern.compile("'(\\w+)=\"(.*)\"',")
        .matcher(text.substring(start, text.indexOf("\n]", start)))
        .results()
        .forEach(line -> parameters.put(line.group(1), line.group(2)));

    assertThat(TEMPLATE.root().get("Parameters").propertyNames()).containsAll(parameters.keySet());
    assertThat(resources().propertyNames()).contains(function, "AlarmSubscription");
    assertThat(
            Json.MAPPER.readTree(resources().findValue("DashboardBody").asString()).get("widgets"))
        .hasSizeGreaterThan(1);
  }

  private ObjectNode resources() {
    return new Deployment(TEMPLATE, parameters).resources();
  }
}
