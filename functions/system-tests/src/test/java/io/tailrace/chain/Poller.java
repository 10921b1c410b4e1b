package io.tailrace.chain;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tailrace.broker.Broker;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.lambda.KafkaHandler;
import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.LambdaFunction.Outcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * One of Lambda's pollers with its function, which it kills when asked to. It sends each event
 * again until it hears of a success.
 */
final class Poller implements AutoCloseable {
  private static final int BATCH = 200;

  /** The count of kills that all pollers share. */
  static final class Kills {
    final Semaphore wanted = new Semaphore(0);
    final AtomicInteger inFlight = new AtomicInteger();
    final AtomicInteger beforeAnswer = new AtomicInteger();

    int made() {
      return inFlight.get() + beforeAnswer.get();
    }
  }

  private final Kills kills;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final List<TopicPartition> partitions;
  private final String destination;
  private final Random random;
  private final Queue<KafkaEvent> waiting = new ArrayDeque<>();
  private LambdaFunction function;
  private int warmInvocations;
  private long nanosOfLastInvocation;

  volatile String lastError = "";

  Poller(
      Broker broker, List<TopicPartition> partitions, String destination, Kills kills, long seed) {
    this.partitions = partitions;
    this.destination = destination;
    this.kills = kills;
    random = new Random(seed);
    consumer = broker.consumer();
    consumer.assign(partitions);
    function = startFunction();
  }

  void step() {
    if (waiting.isEmpty()) {
      waiting.addAll(KafkaEvent.cut(consumer.poll(Duration.ofMillis(100)), BATCH));
    } else if (warmInvocations >= 2 && kills.wanted.tryAcquire()) {
      invokeAndKill(waiting.element());
    } else {
      invoke(waiting.element());
    }
  }

  /** For use once the loop that calls {@link #step} has ended. */
  boolean hasCaughtUp() {
    return waiting.isEmpty()
        && consumer.endOffsets(partitions).entrySet().stream()
            .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  private void invoke(KafkaEvent event) {
    long start = System.nanoTime();
    LambdaFunction.Result result = function.invoke(event.json());
    if (result.outcome() == Outcome.SUCCESS) {
      waiting.remove();
      warmInvocations++;
      nanosOfLastInvocation = System.nanoTime() - start;
    } else if (result.outcome() == Outcome.ERROR) {
      lastError = result.body();
    } else {
      throw new IllegalStateException(result + "\n" + function.log());
    }
  }

  /** A kill that comes too late counts as one between the commit and the answer. */
  private void invokeAndKill(KafkaEvent event) {
    CompletableFuture<Void> kill =
        CompletableFuture.runAsync(
            function::kill,
            CompletableFuture.delayedExecutor(random.nextLong(nanosOfLastInvocation), NANOSECONDS));
    Outcome outcome = function.invoke(event.json()).outcome();
    kill.join();
    function.close();
    function = startFunction();
    warmInvocations = 0;
    (outcome == Outcome.DIED ? kills.inFlight : kills.beforeAnswer).incrementAndGet();
  }

  private LambdaFunction startFunction() {
    return LambdaFunction.start(
        KafkaHandler.class.getName(),
        Map.of("TAILRACE_DESTINATION_URL", destination),
        "-XX:TieredStopAtLevel=1",
        "-Duser.timezone=Asia/Kathmandu");
  }

  @Override
  public void close() {
    function.close();
    consumer.close();
  }
}
