package io.tailrace.aws;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;

/**
 * Sends signed requests to an AWS service, for one call that is not worth the SDK's whole client.
 */
final class SignedApi {
  /** The status and body of an answer. */
  record Answer(int status, byte[] body) {}

  private final AwsCredentialsProvider credentials = DefaultCredentialsProvider.builder().build();
  private final SdkHttpClient http;
  private final String service;
  private final URI endpoint;
  private final Region region;

  SignedApi(SdkHttpClient http, String service, URI endpoint, Region region) {
    this.http = http;
    this.service = service;
    this.endpoint = endpoint;
    this.region = region;
  }

  SdkHttpRequest.Builder request(SdkHttpMethod method, String path) {
    return SdkHttpRequest.builder().method(method).uri(endpoint.resolve(path));
  }

  Answer send(SdkHttpRequest request, @Nullable ContentStreamProvider payload) throws IOException {
    SdkHttpRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                it ->
                    it.identity(credentials.resolveCredentials())
                        .request(request)
                        .payload(payload)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()))
            .request();
    HttpExecuteResponse response =
        http.prepareRequest(
                HttpExecuteRequest.builder().request(signed).contentStreamProvider(payload).build())
            .call();
    try (InputStream body =
        response
            .responseBody()
            .map(InputStream.class::cast)
            .orElse(InputStream.nullInputStream())) {
      return new Answer(response.httpResponse().statusCode(), body.readAllBytes());
    }
  }
}
