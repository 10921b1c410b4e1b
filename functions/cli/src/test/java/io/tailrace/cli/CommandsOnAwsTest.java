package io.tailrace.cli;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.forbidden;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static java.util.stream.Collectors.joining;
import static org.apache.commons.codec.digest.DigestUtils.md5Hex;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the commands ask of S3 and SQS, against a stand-in. */
class CommandsOnAwsTest {
  private static final String LOAD = "shop/orders/LOAD00000001.csv";

  @RegisterExtension
  static final WireMockExtension AWS =
      WireMockExtension.newInstance()
          .options(options().bindAddress("127.0.0.1").dynamicPort().gzipDisabled(true))
          .build();

  @AutoClose private final TestDatabase database = Server.POSTGRES.newDatabase();
  private Cli cli;

  static List<String> waysToNameTheObject() throws IOException {
    try (Stream<Path> files = Files.list(Repository.file("events"))) {
      Stream<String> events =
          files.filter(file -> file.getFileName().toString().startsWith("s3-")).map(Path::toString);
      return Stream.concat(events, Stream.of("s3://lake/" + LOAD)).toList();
    }
  }

  @BeforeEach
  void pointAtTheStandIn(@TempDir Path folder) {
    cli =
        new Cli(folder)
            .with("AWS_ENDPOINT_URL", "http://127.0.0.1:" + AWS.getPort())
            .with("TAILRACE_DESTINATION_URL", database.url());
  }

  @ParameterizedTest
  @MethodSource("waysToNameTheObject")
  void applyFetchesTheObject(String input) throws IOException {
    byte[] content = Files.readAllBytes(Repository.file("events/dms/" + LOAD));
    AWS.stubFor(
        any(urlPathEqualTo("/lake/" + LOAD))
            .willReturn(
                ok().withBody(content)
                    .withHeader("Content-Length", String.valueOf(content.length))
                    .withHeader("ETag", "\"1\"")
                    .withHeader("Last-Modified", "Sun, 01 Mar 2026 08:00:00 GMT")));

    Cli.Result result =
        cli.run("apply", input, "--rules", Repository.file("events/dms-rules.yaml"));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(database.values("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2", "3");
  }

  @Test
  void applyMarksTheTableOfAnObjectThatIsGone() {
    Cli.Result result =
        cli.run(
            "apply",
            Repository.file("events/s3-direct.json"),
            "--rules",
            Repository.file("events/dms-rules.yaml"));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(cli.run("status", "--format", "json").out())
        .contains("needs_repair", "vanished_file");
  }

  @Test
  void aListingThatFailsOnALaterPageSaysWhatToAllow() {
    AWS.stubFor(
        get(urlPathEqualTo("/lake"))
            .willReturn(
                ok(
                    """
                    <ListBucketResult><IsTruncated>true</IsTruncated>
                    <NextContinuationToken>more</NextContinuationToken>
                    <Contents><Key>kept/</Key></Contents></ListBucketResult>""")));
    AWS.stubFor(
        get(urlPathEqualTo("/lake"))
            .withQueryParam("continuation-token", equalTo("more"))
            .willReturn(forbidden()));
    cli.run("apply", Repository.file("events/kafka-bad-value.json"));
    cli.with("TAILRACE_VAULT", "s3://lake/kept/");

    assertThat(
            List.of(
                cli.run("erase", "notes", "id=1"),
                cli.run("apply", "s3://lake/kept/"),
                cli.run("backfill", "s3://lake/kept/", "--dry-run")))
        .allSatisfy(
            run -> {
              assertThat(run.status()).isEqualTo(ExitStatus.FAILED);
              assertThat(run.err()).contains("s3://lake/kept/", "s3:ListBucket");
            });
  }

  @Test
  void backfillQueuesEachObjectOnceAndFailsIfAnyBatchDoes() {
    List<String> keys = IntStream.range(100, 223).mapToObj("dms/%d.csv"::formatted).toList();
    String object =
        "<Contents><Key>%s</Key><Size>9</Size><ETag>1</ETag>"
            + "<LastModified>2026-01-01T00:00:00Z</LastModified></Contents>";
    AWS.stubFor(
        get(urlPathEqualTo("/lake"))
            .willReturn(
                ok(
                    keys.stream()
                        .map(object::formatted)
                        .collect(joining("", "<ListBucketResult>", "</ListBucketResult>")))));
    AWS.stubFor(post("/").willReturn(okJson("{}")));
    cli.with("TAILRACE_QUEUE_URL", "http://127.0.0.1/1/files");

    assertThat(cli.run("backfill", "s3://lake/dms/").out()).contains("Queued 123 objects");
    String sent =
        AWS.findAll(postRequestedFor(urlPathEqualTo("/"))).stream()
            .map(request -> request.getBodyAsString())
            .collect(joining());
    assertThat(keys).allSatisfy(key -> assertThat(sent).containsOnlyOnce(key.substring(4)));

    AWS.stubFor(post("/").withRequestBody(containing("215.csv")).willReturn(forbidden()));
    assertThat(cli.run("backfill", "s3://lake/dms/").status()).isEqualTo(ExitStatus.FAILED);
  }

  @Test
  void replayRedrivesTheDeadLetterQueueUnlessItHasAFilter() {
    String letter =
        "{\"Messages\": [{\"Body\": \"letter\", \"MD5OfBody\": \"%s\", \"ReceiptHandle\": \"r\"}]}";
    AWS.stubFor(post("/").willReturn(okJson("{}")));
    AWS.stubFor(
        post("/")
            .withHeader("X-Amz-Target", equalTo("AmazonSQS.ReceiveMessage"))
            .inScenario("one letter")
            .whenScenarioStateIs("Started")
            .willSetStateTo("empty")
            .willReturn(okJson(letter.formatted(md5Hex("letter")))));
    cli.with("TAILRACE_QUEUE_URL", "http://127.0.0.1/1/files")
        .with("TAILRACE_DEAD_LETTER_QUEUE_URL", "http://127.0.0.1/1/dead");

    assertThat(cli.run("replay", "--table", "orders").status()).isZero();
    assertThat(AWS.getAllServeEvents()).isEmpty();

    assertThat(cli.run("replay", "--format", "json").json().get("redriven").asInt()).isEqualTo(1);
    AWS.verify(
        postRequestedFor(urlPathEqualTo("/"))
            .withRequestBody(containing("/1/files").and(containing("letter"))));
  }
}
