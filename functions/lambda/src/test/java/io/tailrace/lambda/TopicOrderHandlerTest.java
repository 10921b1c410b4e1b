package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.put;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import io.tailrace.model.Json;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class TopicOrderHandlerTest {
  @RegisterExtension
  static final WireMockExtension CLOUDFORMATION =
      WireMockExtension.newInstance()
          .options(options().bindAddress("127.0.0.1").dynamicPort())
          .build();

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      nullValues = "none",
      value = {
        "Create none a,b a,b",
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
    assertThat(answerTo(type, deployed, wanted))
        .isEqualTo(
            Json.MAPPER.readTree(
                """
                {"StackId": "shop", "RequestId": "7", "LogicalResourceId": "TopicOrder",
                 "Status": "SUCCESS", "PhysicalResourceId": "%s"}"""
                    .formatted(id)));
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
    CLOUDFORMATION.stubFor(put("/a%3Ab?Signature=c%2B").willReturn(ok()));
    byte[] request = request(type, deployed, wanted, CLOUDFORMATION.getPort());
    new TopicOrderHandler()
        .handleRequest(new ByteArrayInputStream(request), OutputStream.nullOutputStream(), null);
    LoggedRequest answer = CLOUDFORMATION.getAllServeEvents().get(0).getRequest();
    assertThat(answer.containsHeader("Content-Type")).isFalse();
    return Json.MAPPER.readTree(answer.getBody());
  }
}
