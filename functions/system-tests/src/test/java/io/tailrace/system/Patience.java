package io.tailrace.system;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits for what other threads and processes do. */
public final class Patience {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  /** Throws when there is no point in waiting any longer. */
  public interface HealthCheck {
    void run() throws Exception;
  }

  private Patience() {}

  public static void await(String what, Callable<Boolean> condition, HealthCheck health)
      throws Exception {
    Instant end = Instant.now().plus(LIMIT);
    while (!condition.call()) {
      health.run();
      if (Instant.now().isAfter(end)) {
        throw new TimeoutException("Waited in vain for " + what);
      }
      Thread.sleep(20);
    }
  }
}
