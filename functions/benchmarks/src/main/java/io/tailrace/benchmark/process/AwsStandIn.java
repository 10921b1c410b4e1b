package io.tailrace.benchmark.process;

import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathMatching;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;

import com.github.tomakehurst.wiremock.WireMockServer;
import io.tailrace.model.Json;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Answers at once for S3, SQS and DMS, so that only a command's own time is measured. */
final class AwsStandIn implements AutoCloseable {
  static final String FOLDER = "s3://lake/dms/";

  private static final String ACTION = "X-Amz-Target";
  private static final String SEND = "AmazonSQS.SendMessageBatch";
  private static final String OBJECT =
      "<Contents><Key>dms/shop/orders/LOAD%08X.csv</Key><Size>9</Size><ETag>1</ETag>"
          + "<LastModified>2026-01-01T00:00:00Z</LastModified></Contents>";
  private static final String TABLE =
      "{\"SchemaName\":\"shop\",\"TableName\":\"t%d\",\"TableState\":\"Table completed\"}";

  private final WireMockServer server =
      new WireMockServer(
          options().bindAddress("127.0.0.1").dynamicPort().usingFilesUnderClasspath("dms-account"));

  /** The folder holds so many objects, and the DMS task {@code orders} so many tables. */
  AwsStandIn(int count) {
    server.start();
    server.stubFor(
        get(urlPathMatching("/lake/?"))
            .willReturn(
                ok(repeat(count, OBJECT, "", "<ListBucketResult>", "</ListBucketResult>"))));
    answer(SEND, "{}");
    answer(
        "AmazonDMSv20160101.DescribeTableStatistics",
        repeat(count, TABLE, ",", "{\"TableStatistics\":[", "]}"));
  }

  private void answer(String action, String json) {
    server.stubFor(
        post("/").atPriority(1).withHeader(ACTION, equalTo(action)).willReturn(okJson(json)));
  }

  private static String repeat(int count, String item, String between, String start, String end) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(item::formatted)
        .collect(Collectors.joining(between, start, end));
  }

  Map<String, String> environment() {
    String url = "http://127.0.0.1:" + server.port();
    return Map.of(
        "AWS_ENDPOINT_URL", url,
        "AWS_REGION", "us-east-1",
        "AWS_ACCESS_KEY_ID", "test",
        "AWS_SECRET_ACCESS_KEY", "test",
        "AWS_EC2_METADATA_DISABLED", "true",
        "TAILRACE_QUEUE_URL", url + "/123456789012/files");
  }

  int queuedMessages() {
    return server
        .findAll(postRequestedFor(urlEqualTo("/")).withHeader(ACTION, equalTo(SEND)))
        .stream()
        .mapToInt(request -> Json.MAPPER.readTree(request.getBody()).path("Entries").size())
        .sum();
  }

  @Override
  public void close() {
    server.stop();
  }
}
