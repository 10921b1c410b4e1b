package io.tailrace.lambda;

import static io.tailrace.lambda.S3HandlerTest.batch;
import static io.tailrace.lambda.S3HandlerTest.created;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The packaged jar keeps only the classes that it refers to. Files must need no other. */
@EnabledOnOs(OS.LINUX)
class PackagedS3HandlerIT {
  private static final String NO_FAILURES = "{\"batchItemFailures\":[]}";

  @AutoClose private final TestDatabase database = Server.POSTGRES.newDatabase();
  @AutoClose private AwsStandIn aws;
  @AutoClose private LambdaFunction function;

  @BeforeEach
  void start() throws IOException {
    aws = new AwsStandIn();
    aws.endpoints = "[{\"EngineName\":\"s3\",\"S3Settings\":{\"CsvDelimiter\":\"|\"}}]";
    function =
        LambdaFunction.start(
            S3Handler.class.getName(),
            Map.of(
                "AWS_ENDPOINT_URL",
                aws.url(),
                "TAILRACE_DESTINATION_URL",
                database.url(),
                "TAILRACE_DMS_ENDPOINT_ARN",
                "arn:aws:dms:us-east-1:123456789012:endpoint:lake",
                "TAILRACE_RULES",
                "tables: [{source: shop.notes, key: [id], columns: {id: int, note: text}},"
                    + " {source: 'shop.*', key: [id]}]"),
            "-XX:TieredStopAtLevel=1");
  }

  @Test
  void readsParquetOfEveryTypeAndCompression() throws IOException {
    for (String codec : List.of("gzip", "snappy", "zstd", "lz4")) {
      loadParquet(codec);
      assertThat(database.rows("SELECT count(*), count(note), max(note) FROM " + codec))
          .containsExactly(List.of("600", "400", "n6"));
    }
    loadParquet("types");
    assertThat(database.rows("SELECT u64, price, note FROM types WHERE paid"))
        .containsExactly(List.of("18446744073709551615", "-12345678901234567890.12345", "007 é"));
  }

  @Test
  void readsCsvAndQueuesWhatThereIsNoTimeFor() {
    List<String> keys =
        Stream.of(1, 2, 3, 4).map("shop/notes/20260301-08010000%d.csv"::formatted).toList();
    keys.forEach(key -> aws.objects.put(key, "I|%d|a".formatted(keys.indexOf(key))));
    assertThat(function.invoke(event(keys.subList(0, 1))).body()).isEqualTo(NO_FAILURES);

    // It starts no more files once half of the time that was left after the first is gone.
    aws.afterEachRead =
        () -> {
          if (database.values("SELECT id FROM notes").size() == 2) {
            aws.afterEachRead = () -> {};
            LockSupport.parkNanos(Duration.ofSeconds(9).toNanos());
          }
        };
    assertThat(function.invoke(event(keys.subList(1, 4)), Duration.ofSeconds(15)).body())
        .isEqualTo(NO_FAILURES);
    assertThat(aws.queued).endsWith(created(keys.get(3)));

    function.invoke(batch(aws.queued.toArray(String[]::new)).getBytes(UTF_8));
    assertThat(database.values("SELECT id FROM notes ORDER BY id"))
        .containsExactly("0", "1", "2", "3");
  }

  private void loadParquet(String name) throws IOException {
    Path fixture = Repository.file("functions/sql/src/test/resources/parquet/" + name + ".parquet");
    String key = "shop/%s/LOAD00000001.parquet".formatted(name);
    aws.objects.put(key, Files.readString(fixture, ISO_8859_1));
    assertThat(function.invoke(event(List.of(key))).body())
        .as(function::log)
        .isEqualTo(NO_FAILURES);
  }

  private static byte[] event(List<String> keys) {
    return batch(keys.stream().map(S3HandlerTest::created).toArray(String[]::new)).getBytes(UTF_8);
  }
}
