package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.services.lambda.runtime.Context;
import io.tailrace.aws.S3Location;
import io.tailrace.aws.s3.S3ObjectEvent;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.Json;
import io.tailrace.testing.AvroBytes;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class S3HandlerTest {
  private static final String LOAD = "shop/orders/LOAD00000001.csv";

  private final List<String> log = new ArrayList<>();
  private final Map<String, String> settings = new HashMap<>();
  private AwsStandIn aws;
  private TestDatabase db;

  @BeforeEach
  void start() throws IOException {
    aws = new AwsStandIn();
    db = Server.POSTGRES.newDatabase();
    settings.put("AWS_ENDPOINT_URL", aws.url());
    settings.put("AWS_REGION", "us-east-1");
    settings.put("TAILRACE_DESTINATION_URL", db.url());
    settings.put(
        "TAILRACE_RULES",
        "tables: [{source: 'shop.*', destination: orders, key: [id], columns: {id: int, note: text}}]");
  }

  @AfterEach
  void stop() {
    aws.close();
    db.close();
  }

  static String created(String key) {
    return S3ObjectEvent.of(new S3Location("lake", key)).toMessage();
  }

  /** The messages are numbered from 0, and have been received 1, 2, 9, 28... times. */
  static String batch(String... bodies) {
    ObjectNode event = Json.MAPPER.createObjectNode();
    for (int i = 0; i < bodies.length; i++) {
      event
          .withArrayProperty("Records")
          .addObject()
          .put("messageId", String.valueOf(i))
          .put("eventSource", "aws:sqs")
          .put("eventSourceARN", "arn:aws:sqs:us-east-1:123456789012:files")
          .put("receiptHandle", "receipt" + i)
          .put("body", bodies[i])
          .putObject("attributes")
          .put("ApproximateReceiveCount", String.valueOf(1 + i * i * i));
    }
    return event.toString();
  }

  /** The time that is left each time it is asked for, where the last answer repeats. */
  private static Context leaving(int... millis) {
    AtomicInteger asked = new AtomicInteger();
    return (Context)
        Proxy.newProxyInstance(
            Context.class.getClassLoader(),
            new Class<?>[] {Context.class},
            (proxy, method, arguments) ->
                millis[Math.min(asked.getAndIncrement(), millis.length - 1)]);
  }

  /** Each deadline asks twice: for the delivery, after 100 rows, and after 200. */
  private static Context runningOut() {
    return leaving(300_000, 300_000, 20_000, 20_000, 5_000);
  }

  private List<String> failuresOf(String event) throws IOException {
    return failuresOf(event, leaving(300_000));
  }

  private List<String> failuresOf(String event, Context context) throws IOException {
    ByteArrayOutputStream response = new ByteArrayOutputStream();
    try (S3Handler handler = new S3Handler(new Settings(settings), log::add)) {
      handler.handleRequest(new ByteArrayInputStream(event.getBytes(UTF_8)), response, context);
    }
    return Json.MAPPER.readTree(response.toByteArray()).findValuesAsString("itemIdentifier");
  }

  private List<String> notes() {
    return db.values("SELECT note FROM orders ORDER BY id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3-direct", "s3-sqs", "s3-sns-sqs", "s3-eventbridge"})
  void eachSampleEventLoadsItsFile(String name) throws IOException {
    aws.objects.put(LOAD, "1,a");
    String event = Files.readString(Repository.file("events/" + name + ".json"));
    assertThat(S3ObjectEvent.isEvent(Json.MAPPER.readTree(event))).isTrue();
    assertThat(failuresOf(event)).isEmpty();
    assertThat(notes()).containsExactly("a");
    assertThat(log).singleElement().asString().contains("\"Snapshots\":1");
  }

  @Test
  void readsAnAvroFileOfKafkaConnectsSink() throws IOException {
    byte[] sync = "sixteen bytes...".getBytes(UTF_8);
    String schema = AvroBytes.recordOf("id", "'int'", "note", "'string'");
    byte[] header = AvroBytes.avro("Obj\1".getBytes(UTF_8), 1, "avro.schema", schema, 0, sync);
    byte[] rows = AvroBytes.sized(AvroBytes.avro(1, "a", 2, "b"));
    String key = "topics/cdc.shop.orders/partition=0/cdc.shop.orders+0+0000000000.avro";
    aws.objects.put(key, new String(AvroBytes.avro(header, 2, rows, sync), ISO_8859_1));

    assertThat(failuresOf(batch(created(key)))).isEmpty();

    assertThat(notes()).containsExactly("a", "b");
  }

  @Test
  void keysAreDecodedAndVersionsHonoured() throws IOException {
    aws.objects.put("shop/é +/LOAD00000001.csv?versionId=v1", "1,a");
    aws.objects.put("shop/é +/20260301-080100000.csv", "I,2,b");
    String notification =
        """
        {"Records":[{"eventName":"ObjectCreated:Put","s3":{"bucket":{"name":"lake"},
         "object":{"key":"shop/%C3%A9+%2B/LOAD00000001.csv","versionId":"v1"}}}]}""";
    ObjectNode sns = Json.MAPPER.createObjectNode();
    sns.putArray("Records").addObject().putObject("Sns").put("Message", notification);
    failuresOf(sns.toString());
    failuresOf(
        """
        {"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"lake"},
         "object":{"key":"shop/%C3%A9+%2B/20260301-080100000.csv"}}}""");
    assertThat(notes()).containsExactly("a", "b");
  }

  @Test
  void anEventBridgeKeyThatCouldMeanTwoObjectsLoadsBoth() throws IOException {
    aws.objects.put("shop/a+b/20260301-080100000.csv", "I,1,a");
    aws.objects.put("shop/a b/20260301-080100000.csv", "I,2,b");
    failuresOf(
        """
        {"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"lake"},
         "object":{"key":"shop/a+b/20260301-080100000.csv"}}}""");
    assertThat(notes()).containsExactly("a", "b");
  }

  @Test
  void onlyTheMessagesThatFailedComeAgain() throws IOException {
    aws.objects.put(LOAD, "1,a");
    String event =
        batch(
            "{\"Service\":\"Amazon S3\",\"Event\":\"s3:TestEvent\"}",
            "not an event",
            created("shop/orders/LOAD00000002.csv"),
            created("denied/orders/LOAD00000001.csv"),
            created("denied/orders/LOAD00000001.csv").replace("Created:Put", "Removed:Delete"),
            created("denied/folder/"),
            created(LOAD));
    assertThat(failuresOf(event)).containsExactly("1", "3");
    assertThat(aws.waits).isEqualTo(Map.of("receipt1", 10, "receipt3", 1800));
    assertThat(notes()).containsExactly("a");
    assertThat(String.join("\n", log))
        .contains("LOAD00000002.csv no longer exists", "Allow s3:GetObject");
  }

  private String tablesNeedingRepair() {
    return Json.MAPPER.readTree(log.get(log.size() - 1)).path("NeedsRepair").toString();
  }

  @Test
  void anObjectThatIsGoneMarksItsTableUntilItComes() throws IOException {
    String changes = "shop/orders/20260301-080100000.csv";
    aws.objects.put(LOAD, "1,a");
    assertThat(failuresOf(batch(created(changes), created(LOAD)))).isEmpty();
    assertThat(tablesNeedingRepair()).isEqualTo("1");

    aws.objects.put(changes, "U,1,b");
    failuresOf(created(changes));
    assertThat(tablesNeedingRepair()).isEqualTo("0");
    assertThat(notes()).containsExactly("b");
  }

  @Test
  void anObjectThatWasOverwrittenUnreadMarksItsTable() throws IOException {
    aws.objects.put(LOAD, "1,b");
    failuresOf(
        new S3ObjectEvent("lake", List.of(LOAD), null, DigestUtils.sha256Hex("1,b")).toMessage());
    assertThat(tablesNeedingRepair()).isEqualTo("0");
    failuresOf(
        new S3ObjectEvent("lake", List.of(LOAD), null, DigestUtils.sha256Hex("1,a")).toMessage());
    failuresOf(created(LOAD));
    assertThat(tablesNeedingRepair()).isEqualTo("1");
  }

  @Test
  void aLostObjectOfUnknownTablesIsSetAside() throws IOException {
    failuresOf(created("cdc/CDC_TXN-20260301080100123.csv"));
    assertThat(db.values("SELECT count(*) FROM tailrace_rejected")).containsExactly("1");
  }

  @Test
  void twoFoldersOfABucketAreNeverTakenForCopies() throws IOException {
    aws.objects.put("east/" + LOAD, "1,a");
    aws.objects.put("west/" + LOAD, "1,a");
    failuresOf(batch(created("east/" + LOAD), created("west/" + LOAD)));
    assertThat(db.values("SELECT count(*) FROM tailrace_rejected")).containsExactly("1");
  }

  @Test
  void aSickDatabaseFailsTheInvocation() {
    aws.objects.put(LOAD, "1,a");
    settings.put(
        "TAILRACE_DESTINATION_URL", db.url() + "&options=-c%20default_transaction_read_only=on");
    assertThatThrownBy(() -> failuresOf(batch(created(LOAD), created(LOAD)), leaving(1500)))
        .isInstanceOf(DeliveryFailed.class);
    assertThat(aws.waits).isEqualTo(Map.of("receipt0", 5, "receipt1", 10));
  }

  @Test
  void anObjectOverwrittenInMidReadIsNotMixedWithItsSuccessor() throws IOException {
    aws.objects.put(LOAD, "1," + "a".repeat(2_000_000));
    aws.afterEachRead = () -> aws.objects.put(LOAD, "1,b");
    assertThat(failuresOf(batch(created(LOAD)))).containsExactly("0");
    assertThat(String.join("\n", log)).contains("overwritten while it was read");

    assertThat(failuresOf(batch(created(LOAD)))).isEmpty();
    assertThat(notes()).containsExactly("b");
  }

  @Test
  void aFileThatOutlastsTheInvocationGoesOnInAFreshMessage() throws IOException {
    String changes = "shop/orders/20260301-080100000.csv";
    aws.objects.put(LOAD, IntStream.range(0, 250).mapToObj(id -> id + ",a").collect(joining("\n")));
    aws.objects.put(changes, "U,0,b");
    aws.sendsToRefuse = 1;
    assertThat(failuresOf(batch(created(LOAD), created(changes)), runningOut())).isEmpty();
    assertThat(notes()).hasSize(200);
    assertThat(aws.queued).containsExactly(created(LOAD), created(changes));

    int invocations = 0;
    for (; !aws.queued.isEmpty(); invocations++) {
      assertThat(failuresOf(batch(aws.queued.remove(0)), runningOut())).isEmpty();
    }
    assertThat(invocations).isEqualTo(2);
    assertThat(notes()).hasSize(250).startsWith("b", "a");
  }

  @Test
  void theEndpointsSettingsDescribeItsFiles() throws IOException {
    settings.put("TAILRACE_DMS_ENDPOINT_ARN", "arn:aws:dms:us-east-1:123456789012:endpoint:lake");
    String key = "dms/shop/orders/east/LOAD00000001.csv";
    aws.objects.put(key, "1\t~\n2\t\"a\n");
    assertThatThrownBy(() -> failuresOf(created(key)))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("no S3 endpoint");

    aws.endpoints =
        """
        [{"EngineName":"s3","ExtraConnectionAttributes":"csvNullValue=~;rfc4180=false",
          "S3Settings":{"CsvDelimiter":"\\\\t","CsvRowDelimiter":"\\\\n","BucketFolder":"dms",
                        "DatePartitionTimezone":""}}]""";
    failuresOf(created(key));
    assertThat(notes()).containsExactly(null, "\"a");
  }
}
