package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The CloudFormation resource that names the Kafka triggers' consumer groups, and refuses a
 * deployment after which records would go unread.
 *
 * <p>The resource's id is what it last accepted. New properties are compared with that and not with
 * the previous properties, so that the rollback of a refused deployment is accepted.
 */
public final class TopicOrderHandler implements RequestStreamHandler {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context) {
    HandlerOutput.guard(() -> run(event));
  }

  private void run(InputStream event) {
    JsonNode request = Json.MAPPER.readTree(event);
    ObjectNode answer = request.deepCopy().asObject();
    answer.retain("StackId", "RequestId", "LogicalResourceId", "PhysicalResourceId");
    answer.put("Status", "SUCCESS");
    if (!text(request, "RequestType").equals("Delete")) {
      try {
        DeployedTriggers triggers = triggersAfter(request);
        String stack = text(request.path("ResourceProperties"), "StackName");
        answer.put("PhysicalResourceId", triggers.id());
        answer.putObject("Data").put("GroupPrefix", triggers.groupPrefix(stack));
      } catch (InvalidSetting refusal) {
        answer.put("Status", "FAILED").put("Reason", refusal.getMessage());
      }
    }
    send(answer, URI.create(text(request, "ResponseURL")));
  }

  private static DeployedTriggers triggersAfter(JsonNode request) {
    JsonNode properties = request.path("ResourceProperties");
    String url = text(properties, "DestinationUrl");
    String destination = url.isEmpty() ? text(properties, "DestinationSecret") : url;
    DeployedTriggers fresh =
        DeployedTriggers.inNewGroups(
            text(properties, "Topics"),
            text(request, "StackId") + text(request, "RequestId"),
            text(properties, "Cluster"),
            destination);
    return text(request, "RequestType").equals("Create")
        ? fresh
        : DeployedTriggers.parse(text(request, "PhysicalResourceId"))
            .updatedTo(fresh, text(properties, "SameDestination"));
  }

  private static String text(JsonNode parent, String name) {
    return parent.path(name).asString("");
  }

  /** The URL is signed for a request with no content type. */
  private static void send(JsonNode answer, URI url) {
    HttpRequest put =
        HttpRequest.newBuilder(url)
            .timeout(TIMEOUT)
            .PUT(HttpRequest.BodyPublishers.ofString(answer.toString()))
            .build();
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    Failsafe.with(RetryPolicy.builder().withDelay(Duration.ofSeconds(1)).build())
        .run(
            () -> {
              int status = client.send(put, HttpResponse.BodyHandlers.discarding()).statusCode();
              if (status != 200) {
                throw new IOException("CloudFormation refused the answer with status " + status);
              }
            });
  }
}
