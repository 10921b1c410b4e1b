package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.put;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import io.tailrace.model.Json;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class TopicOrderHandlerTest {
  @RegisterExtension static final WireMockExtension CLOUDFORMATION = Stubs.empty();

  private static final String ID = "PhysicalResourceId";

  private final Map<String, String> properties =
      new HashMap<>(
          Map.of(
              "StackName", "shop", "Topics", "a,b", "Cluster", "k1:9092", "DestinationUrl", "one"));
  private int requests;

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "Update a,b a,b,c a,b,c",
        "Update a,b -,b -,b",
        "Update -,b c,b c,b",
        "Update a,b a a",
        // The rollback of a refused list.
        "Update a,b a,b a,b",
        "Delete a,b b,a a,b"
      })
  void acceptsAListInWhichNoTopicTakesAnothersPlace(
      String type, String deployed, String wanted, String id) {
    assertThat(answerTo(type, deployed, wanted).asObject().without("Data").toString())
        .isEqualTo(
            """
            {"StackId":"shop","RequestId":"7","LogicalResourceId":"TopicOrder",\
            "PhysicalResourceId":"%s","Status":"SUCCESS"}"""
                .formatted(id));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"b,c|b in place 1", "a,c,b|c in place 2", "a,b,d|d in place 3"})
  void refusesAShiftASwapAndARename(String wanted, String fault) {
    JsonNode answer = answerTo("Update", "a,b,c", wanted);

    assertThat(answer.path("Status").asString()).isEqualTo("FAILED");
    assertThat(answer.path("PhysicalResourceId").asString()).isEqualTo("a,b,c");
    assertThat(answer.path("Reason").asString()).contains(fault, "Start from a,b,c");
  }

  @Test
  void aRecreatedStackGetsGroupsOfItsOwn() {
    String first = groups(deploy(null));

    assertThat(first).matches("shop-[0-9a-f]{7}").isNotEqualTo(groups(deploy(null)));
  }

  @Test
  void aReleasedStackKeepsItsGroupsThroughLaterUpdates() {
    JsonNode upgraded = deploy(Json.MAPPER.createObjectNode().put(ID, "a,b"));
    properties.put("Topics", "a,b,c");
    properties.put("DestinationSecret", "another login");

    assertThat(List.of(groups(upgraded), groups(deploy(upgraded)))).containsOnly("shop");

    properties.put("DestinationUrl", "two");
    assertThat(deploy(upgraded).get("Status").asString()).isEqualTo("FAILED");
  }

  @Test
  void aNewDestinationIsRefusedUntilTheTriggersAreMadeAnew() {
    JsonNode created = deploy(null);
    properties.put("DestinationUrl", "two");

    JsonNode refused = deploy(created);
    assertThat(refused.get("Reason").asString()).contains("KafkaTopics=-", "SameDestination");
    assertThat(refused.get(ID)).isEqualTo(created.get(ID));

    properties.put("DestinationUrl", "one");
    assertThat(groups(deploy(refused))).as("the rollback").isEqualTo(groups(created));

    properties.put("Topics", "-");
    JsonNode paused = deploy(refused);
    properties.put("Topics", "a,b");
    assertThat(groups(deploy(paused))).as("the old destination").isEqualTo(groups(created));

    properties.put("DestinationUrl", "two");
    assertThat(groups(deploy(paused))).isNotEqualTo(groups(created));
  }

  @Test
  void aDestinationThatMovedKeepsItsGroupsButDoesNotExcuseTheNextChange() {
    JsonNode created = deploy(null);
    properties.putAll(
        Map.of("DestinationUrl", "", "DestinationSecret", "two", "SameDestination", "two"));
    JsonNode moved = deploy(created);
    assertThat(groups(moved)).isEqualTo(groups(created));

    properties.put("DestinationSecret", "three");
    assertThat(deploy(moved).get("Status").asString()).isEqualTo("FAILED");
  }

  @Test
  void theTriggersOfAnEditedBrokerListDoNotJoinTheGroupsInUse() {
    JsonNode created = deploy(null);
    properties.put("Cluster", "k1:9092,k2:9092");

    assertThat(groups(deploy(created))).isNotEqualTo(groups(created));
  }

  @Test
  void theLongestListOfTopicsFitsInAnId() {
    properties.put("Topics", "t".repeat(1000));

    assertThat(deploy(null).get(ID).asString()).hasSizeLessThanOrEqualTo(1024);
  }

  /** Creates a stack, or updates the one that gave this answer. */
  private JsonNode deploy(JsonNode last) {
    byte[] bare =
        last == null
            ? request("Create", null, "", CLOUDFORMATION.getPort())
            : request("Update", last.get(ID).asString(), "", CLOUDFORMATION.getPort());
    ObjectNode request = Json.MAPPER.readTree(bare).asObject().put("RequestId", "r" + requests++);
    request.set("ResourceProperties", Json.MAPPER.valueToTree(properties));
    return answerTo(Json.MAPPER.writeValueAsBytes(request));
  }

  private static String groups(JsonNode answer) {
    return answer.requiredAt("/Data/GroupPrefix").asString();
  }

  /** A request as CloudFormation sends it, to be answered at this port. */
  static byte[] request(String type, String deployed, String wanted, int port) {
    ObjectNode request =
        Json.MAPPER
            .createObjectNode()
            .put("RequestType", type)
            .put("StackId", "shop")
            .put("RequestId", "7")
            .put("LogicalResourceId", "TopicOrder")
            .put("ResponseURL", "http://127.0.0.1:%d/a%%3Ab?Signature=c%%2B".formatted(port));
    if (deployed != null) {
      request.put("PhysicalResourceId", deployed);
    }
    request.putObject("ResourceProperties").put("Topics", wanted);
    return Json.MAPPER.writeValueAsBytes(request);
  }

  private static JsonNode answerTo(String type, String deployed, String wanted) {
    return answerTo(request(type, deployed, wanted, CLOUDFORMATION.getPort()));
  }

  private static JsonNode answerTo(byte[] request) {
    CLOUDFORMATION.stubFor(put("/a%3Ab?Signature=c%2B").willReturn(ok()));
    new TopicOrderHandler()
        .handleRequest(new ByteArrayInputStream(request), OutputStream.nullOutputStream(), null);
    LoggedRequest answer = CLOUDFORMATION.getAllServeEvents().get(0).getRequest();
    assertThat(answer.containsHeader("Content-Type")).isFalse();
    return Json.MAPPER.readTree(answer.getBody());
  }
}
