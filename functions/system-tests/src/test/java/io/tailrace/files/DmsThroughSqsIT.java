package io.tailrace.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.aws.AwsClients;
import io.tailrace.aws.s3.FileQueue;
import io.tailrace.cli.Tailrace;
import io.tailrace.config.Settings;
import io.tailrace.lambda.S3Handler;
import io.tailrace.model.Json;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.Event;
import software.amazon.awssdk.services.s3.model.QueueConfiguration;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import tools.jackson.databind.node.ObjectNode;

/** DMS files on their way through the S3 and SQS protocols, as moto speaks them. */
class DmsThroughSqsIT {
  private static final String FOLDER = "dms/shop/gift cards+/";
  private static final int LOADED_ROWS = 2000;
  private static final int CHANGE_FILES = 50;
  private static final int CHANGES_PER_FILE = 60;
  private static final int HOT_KEYS = 300;
  private static final int FUNCTIONS = 4;

  private record DmsFile(String key, String content) {}

  private final String bucket = "lake-" + UUID.randomUUID();
  private final Map<String, String> settings = new HashMap<>();
  private final Random random = new Random(4);
  private final SortedMap<Integer, String> model = new TreeMap<>();
  private S3Client s3;
  private SqsClient sqs;
  private String queue;

  @TempDir Path folder;

  @BeforeEach
  void createBucketAndQueue() {
    settings.put(
        "AWS_ENDPOINT_URL",
        Objects.requireNonNull(
            System.getenv("TAILRACE_TEST_MOTO_URL"), "Set TAILRACE_TEST_MOTO_URL to moto's URL."));
    settings.put("AWS_REGION", "us-east-1");
    settings.put(
        "TAILRACE_RULES",
        "tables: [{source: 'shop.*', destination: cards, key: [id], columns: {id: int, note: text}}]");
    AwsClients aws = new AwsClients(new Settings(settings));
    s3 = aws.s3();
    sqs = aws.sqs();
    s3.createBucket(request -> request.bucket(bucket));
    queue = sqs.createQueue(request -> request.queueName(bucket)).queueUrl();
    settings.put(FileQueue.QUEUE_URL, queue);
  }

  @AfterEach
  void closeClients() {
    s3.close();
    sqs.close();
  }

  @OnEachServer
  void shuffledRepeatedAndConcurrentFilesEndEqualToTheSource(Server server) throws Exception {
    List<DmsFile> files = new ArrayList<>(List.of(load(1), load(2)));
    for (int minute = 0; minute < CHANGE_FILES; minute++) {
      files.add(changes(minute));
    }
    Collections.shuffle(files, random);
    files.subList(0, 15).forEach(this::upload);
    turnOnNotifications();
    files.subList(15, files.size()).forEach(this::upload);
    files.subList(20, 35).forEach(this::upload);
    assertThat(tailrace("backfill", "s3://" + bucket + "/dms")).contains("Queued 52 objects");

    ExecutorService pool = Executors.newFixedThreadPool(FUNCTIONS);
    try (TestDatabase db = server.newDatabase()) {
      settings.put("TAILRACE_DESTINATION_URL", db.url());
      Callable<Integer> function = this::poll;
      int messages = 0;
      for (Future<Integer> handled : pool.invokeAll(Collections.nCopies(FUNCTIONS, function))) {
        messages += handled.get();
      }
      assertThat(messages).isGreaterThanOrEqualTo(2 * files.size());
      assertThat(db.values("SELECT CONCAT(id, ',', note) FROM cards ORDER BY id"))
          .isEqualTo(
              model.entrySet().stream().map(it -> it.getKey() + "," + it.getValue()).toList());
      assertThat(db.values("SELECT count(*) FROM tailrace_rejected")).containsExactly("0");
    } finally {
      pool.shutdownNow();
    }
  }

  @Test
  void deadLettersGoBackToTheQueue() throws IOException {
    String dead = sqs.createQueue(request -> request.queueName(bucket + "-dead")).queueUrl();
    upload(load(1));
    upload(load(2));
    tailrace("backfill", "s3://" + bucket, "--queue", dead);
    settings.put(FileQueue.DEAD_LETTER_QUEUE_URL, dead);
    try (FileQueue files = new FileQueue(new Settings(settings));
        TestDatabase db = Server.POSTGRES.newDatabase()) {
      assertThat(files.redrive()).isEqualTo(2);
      assertThat(files.redrive()).isZero();
      settings.put("TAILRACE_DESTINATION_URL", db.url());
      poll();
      assertThat(db.values("SELECT id FROM cards")).hasSize(LOADED_ROWS);
    }
  }

  private DmsFile load(int number) {
    StringBuilder lines = new StringBuilder();
    for (int id = number - 1; id < LOADED_ROWS; id += 2) {
      model.put(id, "loaded");
      lines.append("I,2026-03-01 09:00:00.000000,%d,loaded,,\n".formatted(id));
    }
    return new DmsFile(FOLDER + "LOAD%08X.csv".formatted(number), lines.toString());
  }

  /** Inserts, updates, key-only deletes and key changes, all with one timestamp. */
  private DmsFile changes(int minute) {
    StringBuilder lines = new StringBuilder();
    for (int line = 0; line < CHANGES_PER_FILE; line++) {
      int id = random.nextInt(HOT_KEYS);
      int other = random.nextInt(HOT_KEYS);
      String note = minute + "-" + line;
      String time = "2026-03-01 08:%02d:00.000000".formatted(minute);
      String sequence = "2026030108%02d0000%019d".formatted(minute, line);
      if (!model.containsKey(id)) {
        model.put(id, note);
        lines.append("I,%s,%d,%s,%s,\n".formatted(time, id, note, sequence));
      } else if (!model.containsKey(other)) {
        model.remove(id);
        model.put(other, note);
        lines.append("U,%s,%d,%s,%s,%d\n".formatted(time, other, note, sequence, id));
      } else if (random.nextInt(3) == 0) {
        model.remove(id);
        lines.append("D,%s,%d,,%s,\n".formatted(time, id, sequence));
      } else {
        model.put(id, note);
        lines.append("U,%s,%d,%s,%s,\n".formatted(time, id, note, sequence));
      }
    }
    return new DmsFile(
        FOLDER + "2026/03/01/20260301-08%02d59000.csv".formatted(minute), lines.toString());
  }

  private void upload(DmsFile file) {
    s3.putObject(it -> it.bucket(bucket).key(file.key()), RequestBody.fromString(file.content()));
  }

  private void turnOnNotifications() {
    String arn =
        sqs.getQueueAttributes(
                it -> it.queueUrl(queue).attributeNames(QueueAttributeName.QUEUE_ARN))
            .attributes()
            .get(QueueAttributeName.QUEUE_ARN);
    QueueConfiguration toQueue =
        QueueConfiguration.builder().queueArn(arn).events(Event.S3_OBJECT_CREATED).build();
    s3.putBucketNotificationConfiguration(
        request ->
            request
                .bucket(bucket)
                .notificationConfiguration(it -> it.queueConfigurations(toQueue)));
  }

  private String tailrace(String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter printer = new PrintWriter(output);
    int status =
        new Tailrace(settings, InputStream.nullInputStream(), folder)
            .run(printer, printer, arguments);
    assertThat(status).as(output.toString()).isZero();
    return output.toString();
  }

  /** Does what Lambda's poller does until the queue is empty, and counts the messages. */
  private int poll() throws IOException {
    int handled = 0;
    try (S3Handler handler = new S3Handler(new Settings(settings), line -> {})) {
      for (List<Message> batch = receive(); !batch.isEmpty(); batch = receive()) {
        ObjectNode event = Json.MAPPER.createObjectNode();
        for (Message message : batch) {
          event
              .withArrayProperty("Records")
              .addObject()
              .put("eventSource", "aws:sqs")
              .put("messageId", message.messageId())
              .put("body", message.body());
        }
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        handler.handleRequest(
            new ByteArrayInputStream(event.toString().getBytes(UTF_8)), response, null);
        assertThat(response.toString(UTF_8)).isEqualTo("{\"batchItemFailures\":[]}");
        for (Message message : batch) {
          sqs.deleteMessage(it -> it.queueUrl(queue).receiptHandle(message.receiptHandle()));
        }
        handled += batch.size();
      }
    }
    return handled;
  }

  private List<Message> receive() {
    return sqs.receiveMessage(it -> it.queueUrl(queue).maxNumberOfMessages(3)).messages();
  }
}
