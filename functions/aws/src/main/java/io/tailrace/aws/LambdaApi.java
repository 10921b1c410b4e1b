package io.tailrace.aws;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.model.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.http.SdkHttpMethod;
import tools.jackson.databind.JsonNode;

/** The one call made to Lambda itself. The SDK's client for it would add 3 MB to every function. */
public final class LambdaApi {
  private static final RetryPolicy<Optional<JsonNode>> RETRIES =
      RetryPolicy.<Optional<JsonNode>>builder()
          .handle(IOException.class)
          .withBackoff(Duration.ofMillis(200), Duration.ofSeconds(2))
          .withMaxRetries(3)
          .build();

  private final SignedApi api;

  LambdaApi(SignedApi api) {
    this.api = api;
  }

  /** Lambda's description of a trigger, or nothing if there is no such trigger. */
  public Optional<JsonNode> getEventSourceMapping(String id) {
    return Failsafe.with(RETRIES).get(() -> get("/2015-03-31/event-source-mappings/" + id));
  }

  private Optional<JsonNode> get(String path) throws IOException {
    SignedApi.Answer answer = api.send(api.request(SdkHttpMethod.GET, path).build(), null);
    return switch (answer.status()) {
      case HttpStatusCode.OK -> Optional.of(Json.MAPPER.readTree(answer.body()));
      case HttpStatusCode.NOT_FOUND -> Optional.empty();
      default ->
          throw new IOException(
              "Lambda answered %d for %s. With 403, allow lambda:GetEventSourceMapping."
                  .formatted(answer.status(), path));
    };
  }
}
