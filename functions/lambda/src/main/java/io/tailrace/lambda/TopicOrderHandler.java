package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The CloudFormation resource that refuses to put a topic in the place of another, where it would
 * never be read.
 *
 * <p>The resource's id is the last list that it accepted. A new list is compared with that and not
 * with the previous properties, so that the rollback of a refused list is accepted.
 */
public final class TopicOrderHandler implements RequestStreamHandler {
  private static final String VACANT = "-";
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context) {
    JsonNode request = Json.MAPPER.readTree(event);
    String wanted = request.at("/ResourceProperties/Topics").asString();
    String deployed = request.path("PhysicalResourceId").asString(wanted);
    boolean isUpdate = request.path("RequestType").asString().equals("Update");
    Optional<String> refusal = isUpdate ? refusal(deployed, wanted) : Optional.empty();

    ObjectNode answer = request.deepCopy().asObject();
    answer
        .retain("StackId", "RequestId", "LogicalResourceId")
        .put("Status", refusal.isEmpty() ? "SUCCESS" : "FAILED")
        .put("PhysicalResourceId", isUpdate && refusal.isEmpty() ? wanted : deployed);
    refusal.ifPresent(reason -> answer.put("Reason", reason));
    send(answer, URI.create(request.path("ResponseURL").asString()));
  }

  private static Optional<String> refusal(String deployed, String wanted) {
    String[] before = deployed.split(",", -1);
    String[] after = wanted.split(",", -1);
    for (int i = 0; i < Math.min(before.length, after.length); i++) {
      if (!before[i].equals(after[i]) && !before[i].equals(VACANT) && !after[i].equals(VACANT)) {
        return Optional.of(
            ("KafkaTopics has %s in place %d, whose trigger reads %s and cannot change its topic."
                    + " Start from %s: add topics at the end, and put - in place of one to remove.")
                .formatted(after[i], i + 1, before[i], deployed));
      }
    }
    return Optional.empty();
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
