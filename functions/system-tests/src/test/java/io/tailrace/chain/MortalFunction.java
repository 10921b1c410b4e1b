package io.tailrace.chain;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.LambdaFunction.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A packaged function that is killed in an invocation when a kill is wanted, and started again. */
final class MortalFunction implements AutoCloseable {
  final AtomicInteger errors = new AtomicInteger();

  private final String handler;
  private final Map<String, String> environment;
  private final Kills kills;
  private final Random random;
  private LambdaFunction function;
  private int successes;
  private long nanosOfLastInvocation;
  private volatile String lastAnswer = "";
  private volatile String lastError = "";

  MortalFunction(String handler, Map<String, String> environment, Kills kills, long seed) {
    this.handler = handler;
    this.environment = environment;
    this.kills = kills;
    random = new Random(seed);
    function = start();
  }

  /** Whether Lambda would have heard of a success. */
  boolean invoke(byte[] event, Duration timeout) {
    if (nanosOfLastInvocation > 0 && successes >= kills.grace && kills.wanted.tryAcquire()) {
      invokeAndKill(event, timeout);
      return false;
    }
    long start = System.nanoTime();
    LambdaFunction.Result result = function.invoke(event, timeout);
    switch (result.outcome()) {
      case SUCCESS -> {
        successes++;
        nanosOfLastInvocation = System.nanoTime() - start;
        lastAnswer = result.body();
      }
      case ERROR -> {
        lastError = result.body();
        errors.incrementAndGet();
      }
      case DIED, TIMED_OUT -> throw new IllegalStateException(result + "\n" + function.log());
    }
    return result.outcome() == Outcome.SUCCESS;
  }

  /** A kill that comes too late counts as one between the commit and the answer. */
  private void invokeAndKill(byte[] event, Duration timeout) {
    CompletableFuture<Void> kill =
        CompletableFuture.runAsync(
            function::kill,
            CompletableFuture.delayedExecutor(random.nextLong(nanosOfLastInvocation), NANOSECONDS));
    Outcome outcome = function.invoke(event, timeout).outcome();
    kill.join();
    function.close();
    function = start();
    successes = 0;
    (outcome == Outcome.DIED ? kills.inFlight : kills.beforeAnswer).incrementAndGet();
  }

  private LambdaFunction start() {
    return LambdaFunction.start(
        handler, environment, "-XX:TieredStopAtLevel=1", "-Duser.timezone=Asia/Kathmandu");
  }

  @Override
  public String toString() {
    return "%s last answered '%s' and last failed with '%s'"
        .formatted(handler, lastAnswer, lastError);
  }

  @Override
  public void close() {
    function.close();
  }
}
