package io.tailrace.aws.s3;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.aws.AwsClients;
import io.tailrace.aws.S3Location;
import io.tailrace.concurrent.Threads;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.decode.file.DataFile;
import io.tailrace.engine.DeliveryFailed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.arns.Arn;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import tools.jackson.databind.JsonNode;

/** The queue of files that wait for the function, and its dead-letter queue. */
public final class FileQueue implements AutoCloseable {
  public static final String QUEUE_URL = "TAILRACE_QUEUE_URL";
  public static final String DEAD_LETTER_QUEUE_URL = "TAILRACE_DEAD_LETTER_QUEUE_URL";

  private static final int BATCH_SIZE = 10;

  /** A backfill mostly waits for answers. The JDK keeps this many connections to a host open. */
  private static final int MOST_BATCHES_AT_ONCE = 5;

  private static final int FIRST_WAIT_SECONDS = 5;
  private static final int LONGEST_WAIT_SECONDS = 1800;

  /** SQS answers with success even when it refused some entries of a batch. */
  private static final RetryPolicy<List<BatchResultErrorEntry>> UNTIL_ALL_ARE_SENT =
      RetryPolicy.<List<BatchResultErrorEntry>>builder()
          .handleIf((refused, failure) -> failure == null && !refused.isEmpty())
          .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(2))
          .withMaxRetries(4)
          .build();

  private final Settings settings;
  private @Nullable SqsClient sqs;

  public FileQueue(Settings settings) {
    this.settings = settings;
  }

  /** The URL of the queue, from the settings. */
  public String url() {
    return settings.required(QUEUE_URL, "Set it to the URL of the file queue, a stack output.");
  }

  /** Queues objects as if they had just been created, and reports each batch that is sent. */
  public void backfill(Stream<DataFile> objects, String queueUrl, IntConsumer sent) {
    Deque<CompletableFuture<Integer>> sending = new ArrayDeque<>();
    Iterator<DataFile> each = objects.iterator();
    try {
      while (each.hasNext() || !sending.isEmpty()) {
        if (each.hasNext() && sending.size() < MOST_BATCHES_AT_ONCE) {
          sending.add(startSending(queueUrl, nextBatch(each)));
        } else {
          sent.accept(Threads.await(sending.remove()));
        }
      }
    } finally {
      sending.forEach(Threads::awaitEnd);
    }
  }

  private static List<String> nextBatch(Iterator<DataFile> objects) {
    List<String> batch = new ArrayList<>();
    while (batch.size() < BATCH_SIZE && objects.hasNext()) {
      batch.add(S3ObjectEvent.of(S3Location.parse(objects.next().location())).toMessage());
    }
    return batch;
  }

  private CompletableFuture<Integer> startSending(String url, List<String> batch) {
    return Threads.start("backfill", () -> send(url, batch)).thenApply(done -> batch.size());
  }

  /** Moves the dead letters back to the queue, and returns how many there were. */
  public long redrive() {
    String target = url();
    String source =
        settings.required(
            DEAD_LETTER_QUEUE_URL, "Set it to the URL of the dead-letter queue, a stack output.");
    if (source.equals(target)) {
      throw new InvalidSetting(QUEUE_URL + " and " + DEAD_LETTER_QUEUE_URL + " are the same.");
    }
    long moved = 0;
    for (List<Message> letters = receive(source); !letters.isEmpty(); letters = receive(source)) {
      for (Message letter : letters) {
        send(target, List.of(letter.body()));
        sqs().deleteMessage(it -> it.queueUrl(source).receiptHandle(letter.receiptHandle()));
        moved++;
      }
    }
    return moved;
  }

  /** Only a poll that waits asks all of SQS's servers, so that an empty answer means empty. */
  private List<Message> receive(String url) {
    return sqs()
        .receiveMessage(it -> it.queueUrl(url).maxNumberOfMessages(BATCH_SIZE).waitTimeSeconds(2))
        .messages();
  }

  /**
   * Hands files on to a later invocation in fresh messages, which have all their retries left.
   *
   * @param sourceArn the queue that delivered them, or empty
   */
  public void postpone(List<S3ObjectEvent> notices, String sourceArn) {
    String url = settings.optional(QUEUE_URL).orElseGet(() -> urlOf(sourceArn));
    for (S3ObjectEvent notice : notices) {
      send(url, List.of(notice.toMessage()));
    }
  }

  /**
   * Has failed messages come again after seconds at first, and twice as late each time. Left alone,
   * each would wait for the queue's whole visibility timeout, which is all that a failure here
   * costs.
   */
  public void backOff(List<JsonNode> messages, Consumer<String> log) {
    try {
      for (JsonNode message : messages) {
        String receipt = message.path("receiptHandle").stringValue("");
        String queueArn = message.path("eventSourceARN").stringValue("");
        if (!receipt.isEmpty() && !queueArn.isEmpty()) {
          String url = urlOfSource(queueArn);
          int wait = secondsToWait(message.at("/attributes/ApproximateReceiveCount").asInt(1));
          sqs()
              .changeMessageVisibility(
                  it -> it.queueUrl(url).receiptHandle(receipt).visibilityTimeout(wait));
        }
      }
    } catch (SdkException e) {
      log.accept(
          ("Failed files will wait for the queue's visibility timeout. To retry them sooner, the"
                  + " function needs sqs:ChangeMessageVisibility and a route to SQS. %s")
              .formatted(e.getMessage()));
    }
  }

  private static int secondsToWait(int attempts) {
    return (int) Math.min(LONGEST_WAIT_SECONDS, FIRST_WAIT_SECONDS * Math.pow(2, attempts - 1));
  }

  /**
   * A receipt is good only at the queue that gave it, which need not be the one in the settings.
   */
  private String urlOfSource(String queueArn) {
    Arn queue = Arn.fromString(queueArn);
    String path = "/%s/%s".formatted(queue.accountId().orElse(""), queue.resourceAsString());
    return settings
        .optional(QUEUE_URL)
        .filter(url -> url.endsWith(path))
        .orElseGet(() -> urlOf(queueArn));
  }

  private String urlOf(String queueArn) {
    if (queueArn.isEmpty()) {
      throw new InvalidSetting(
          ("A file outlasted the invocation, and goes on from there at the next attempt. Set %s to"
                  + " a queue that triggers this function, so that it needs no retries.")
              .formatted(QUEUE_URL));
    }
    Arn queue = Arn.fromString(queueArn);
    return sqs()
        .getQueueUrl(
            request ->
                request
                    .queueName(queue.resourceAsString())
                    .queueOwnerAWSAccountId(queue.accountId().orElse(null)))
        .queueUrl();
  }

  private void send(String url, List<String> bodies) {
    List<SendMessageBatchRequestEntry> unsent =
        new ArrayList<>(bodies.stream().map(body -> entry(url, body)).toList());
    List<BatchResultErrorEntry> refused =
        Failsafe.with(UNTIL_ALL_ARE_SENT)
            .get(
                () -> {
                  List<BatchResultErrorEntry> failed =
                      sqs().sendMessageBatch(it -> it.queueUrl(url).entries(unsent)).failed();
                  unsent.removeIf(
                      entry -> failed.stream().noneMatch(it -> it.id().equals(entry.id())));
                  return failed;
                });
    if (!refused.isEmpty()) {
      throw new DeliveryFailed(
          "The queue %s refused %d message(s) with %s. Trying again is safe."
              .formatted(url, refused.size(), refused.get(0).code()));
    }
  }

  /** Files need no order, so on a FIFO queue each message is a group of its own. */
  private static SendMessageBatchRequestEntry entry(String url, String body) {
    String id = UUID.randomUUID().toString();
    String group = url.endsWith(".fifo") ? id : null;
    return SendMessageBatchRequestEntry.builder()
        .id(id)
        .messageBody(body)
        .messageGroupId(group)
        .messageDeduplicationId(group)
        .build();
  }

  private synchronized SqsClient sqs() {
    if (sqs == null) {
      sqs = new AwsClients(settings).sqs();
    }
    return sqs;
  }

  @Override
  public synchronized void close() {
    if (sqs != null) {
      sqs.close();
      sqs = null;
    }
  }
}
