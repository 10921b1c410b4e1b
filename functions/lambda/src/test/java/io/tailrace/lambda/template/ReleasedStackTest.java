package io.tailrace.lambda.template;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.lambda.DeployedTriggers;
import io.tailrace.model.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A stack from 0.1.0 updates in place. released-stacks.json holds parameters, and the {@link
 * #identities} that the template of commit 3e00eda gave with them.
 */
class ReleasedStackTest {
  /** The properties that replace a resource when they change, or that cannot change at all. */
  private static final Map<String, List<String>> FIXED =
      Map.of(
          "AWS::S3::Bucket", List.of("BucketName", "BucketNamePrefix", "BucketNamespace"),
          "AWS::SQS::Queue", List.of("QueueName", "FifoQueue"),
          "AWS::SecretsManager::Secret", List.of("Name", "GenerateSecretString", "SecretString"),
          "AWS::SNS::Topic", List.of("TopicName", "FifoTopic"),
          "AWS::Serverless::Function", List.of("FunctionName", "PackageType", "AutoPublishAlias"),
          "Custom::TopicOrder", List.of("ServiceToken"),
          "AWS::Lambda::EventSourceMapping",
              List.of(
                  "EventSourceArn",
                  "SelfManagedEventSource",
                  "StartingPosition",
                  "StartingPositionTimestamp",
                  "Topics",
                  "AmazonManagedKafkaEventSourceConfig",
                  "SelfManagedKafkaEventSourceConfig"));

  @ParameterizedTest
  @ValueSource(strings = {"msk-and-new-bucket", "brokers-and-existing-bucket"})
  void keepsItsBucketsQueuesSecretsTriggersAndGroups(String name) {
    JsonNode released =
        Json.MAPPER.readTree(getClass().getResourceAsStream("/released-stacks.json")).get(name);
    Map<String, String> values = new HashMap<>();
    released.get("parameters").forEachEntry((key, value) -> values.put(key, value.asString()));
    String topics = values.get("KafkaTopics");
    var wanted = DeployedTriggers.inNewGroups(topics, "update", values.get("KafkaCluster"), "db");
    values.put(
        "TopicOrder.GroupPrefix",
        DeployedTriggers.parse(topics).updatedTo(wanted, "").groupPrefix("shop"));
    Stack template = Stack.read("template.yaml");

    ObjectNode updated = identities(new Deployment(template, values));

    assertThat(template.root().get("Parameters").propertyNames())
        .containsAll(released.get("parameters").propertyNames());
    assertThat(released.get("resources").properties())
        .isNotEmpty()
        .allSatisfy(it -> assertThat(updated.get(it.getKey())).isEqualTo(it.getValue()));
  }

  static ObjectNode identities(Deployment deployment) {
    ObjectNode identities = Json.MAPPER.createObjectNode();
    for (Map.Entry<String, JsonNode> entry : deployment.resources().properties()) {
      ObjectNode resource = entry.getValue().asObject();
      List<String> fixed = FIXED.get(resource.get("Type").asString());
      if (fixed != null) {
        ObjectNode properties = resource.withObjectProperty("Properties").retain(fixed);
        identities.set(
            entry.getKey(),
            resource.retain("Type", "DeletionPolicy", "UpdateReplacePolicy").setAll(properties));
      }
    }
    return identities;
  }
}
