package io.tailrace.aws;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;
import tools.jackson.databind.JsonNode;

/** The one call made to Lambda itself. The SDK's client for it would add 3 MB to every function. */
public final class LambdaApi {
  private static final RetryPolicy<Optional<JsonNode>> RETRIES =
      RetryPolicy.<Optional<JsonNode>>builder()
          .handle(IOException.class)
          .withBackoff(Duration.ofMillis(200), Duration.ofSeconds(2))
          .withMaxRetries(3)
          .build();

  private final AwsCredentialsProvider credentials = DefaultCredentialsProvider.builder().build();
  private final SdkHttpClient http;
  private final URI endpoint;
  private final Region region;

  LambdaApi(SdkHttpClient http, URI endpoint, Region region) {
    this.http = http;
    this.endpoint = endpoint;
    this.region = region;
  }

  /** Lambda's description of a trigger, or nothing if there is no such trigger. */
  public Optional<JsonNode> getEventSourceMapping(String id) {
    URI uri = endpoint.resolve("/2015-03-31/event-source-mappings/" + id);
    return Failsafe.with(RETRIES).get(() -> get(uri));
  }

  private Optional<JsonNode> get(URI uri) throws IOException {
    HttpExecuteResponse response =
        http.prepareRequest(HttpExecuteRequest.builder().request(signedGet(uri)).build()).call();
    try (InputStream body =
        response
            .responseBody()
            .map(InputStream.class::cast)
            .orElse(InputStream.nullInputStream())) {
      int status = response.httpResponse().statusCode();
      return switch (status) {
        case HttpStatusCode.OK -> Optional.of(Json.MAPPER.readTree(body.readAllBytes()));
        case HttpStatusCode.NOT_FOUND -> Optional.empty();
        default ->
            throw new IOException(
                "Lambda answered %d for %s. With 403, allow lambda:GetEventSourceMapping."
                    .formatted(status, uri.getPath()));
      };
    }
  }

  private SdkHttpRequest signedGet(URI uri) {
    return AwsV4HttpSigner.create()
        .sign(
            it ->
                it.identity(credentials.resolveCredentials())
                    .request(SdkHttpRequest.builder().method(SdkHttpMethod.GET).uri(uri).build())
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "lambda")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()))
        .request();
  }
}
