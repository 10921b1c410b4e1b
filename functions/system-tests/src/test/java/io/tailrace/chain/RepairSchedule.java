package io.tailrace.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;

/** The repair function, which a schedule invokes again soon after each invocation has ended. */
final class RepairSchedule implements AutoCloseable {
  private static final String HANDLER = "io.tailrace.lambda.VerifyHandler";
  private static final Duration TIMEOUT = Duration.ofSeconds(40);
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final byte[] EVENT =
      "{\"source\":\"aws.scheduler\",\"detail-type\":\"Scheduled Event\"}".getBytes(UTF_8);

  final Kills kills = new Kills(0);

  private final MortalFunction function;
  private final Loop schedule;

  RepairSchedule(Chain chain, String sourceUrl, String destinationUrl) {
    function =
        chain.function(
            HANDLER,
            Map.of(
                "TAILRACE_SOURCE_URL", sourceUrl,
                "TAILRACE_SOURCE_NAME", chain.name(),
                "TAILRACE_DESTINATION_URL", destinationUrl),
            kills);
    schedule =
        chain.watch(
            () -> {
              function.invoke(EVENT, TIMEOUT);
              Thread.sleep(PAUSE.toMillis());
            });
  }

  @Override
  public void close() throws Exception {
    schedule.close();
  }
}
