package io.tailrace.engine;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.Refusal;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Runs units of work on a destination, and is the one place that tries them again. */
final class Retrier {
  private static final Duration LONGEST_CONTENTION = Duration.ofMinutes(2);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** How often a fault is tried again, and how its pauses grow. */
  private record Backoff(int retries, long firstMillis, int factor, long longestMillis) {
    static Backoff of(Fault fault) {
      return switch (fault) {
        case CONFLICT, TABLE_IN_DOUBT -> new Backoff(200, 0, 1, 0);
        case CONTENTION -> new Backoff(30, 5, 2, LONGEST_PAUSE.toMillis() / 4);
        case BUSY -> new Backoff(Integer.MAX_VALUE, 700, 2, LONGEST_PAUSE.toMillis() * 2 / 3);
        case REBUILDING -> new Backoff(Integer.MAX_VALUE, 200, 2, LONGEST_PAUSE.toMillis() / 2);
        case UNAVAILABLE, UNKNOWN -> new Backoff(4, 25, 4, LONGEST_PAUSE.toMillis());
        case PERMANENT, REFUSED, CONSTRAINT -> new Backoff(0, 0, 1, 0);
      };
    }

    /** With jitter, so that two writers that have met do not meet again. */
    Duration pause(int failures) {
      double millis =
          Math.min((double) longestMillis, firstMillis * Math.pow(factor, failures - 1));
      return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.5, 1.5)));
    }
  }

  private final Destination destination;
  private final Runnable forgetTables;

  /** The callback forgets whatever was learned from the destination, which may no longer hold. */
  Retrier(Destination destination, Runnable forgetTables) {
    this.destination = destination;
    this.forgetTables = forgetTables;
  }

  /**
   * Runs work, which must be safe to repeat, and commits it.
   *
   * @throws DeliveryFailed when the tries or the time are used up
   */
  <T> T call(Deadline deadline, Supplier<T> work) {
    return call(deadline, committing(work), fault -> false);
  }

  /** Like {@link #call} for a read, whose transaction stays open for the work that follows. */
  <T> T read(Deadline deadline, Supplier<T> work) {
    return call(deadline, work, fault -> false);
  }

  /** Like {@link #call}, but a fault that {@link Fault#isWait is a wait} is thrown as it is. */
  <T> T callUnlessBusy(Deadline deadline, Supplier<T> work) {
    return call(deadline, committing(work), Fault::isWait);
  }

  private <T> Supplier<T> committing(Supplier<T> work) {
    return () -> {
      T result = work.get();
      destination.end();
      return result;
    };
  }

  private <T> T call(Deadline deadline, Supplier<T> work, Predicate<Fault> isLeftToCaller) {
    Deadline patience = Deadline.after(LONGEST_CONTENTION);
    Map<Fault, Integer> failures = new EnumMap<>(Fault.class);
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .handleIf(
                error ->
                    error instanceof DestinationException e
                        && !isLeftToCaller.test(e.fault())
                        && (failures.containsKey(Fault.REBUILDING)
                            || !patience.remaining().isNegative())
                        && mayRetry(e.fault(), failures, deadline))
            .withDelayFnOn(
                last -> {
                  Fault fault = last.<DestinationException>getLastException().fault();
                  return Backoff.of(fault).pause(failures.getOrDefault(fault, 1));
                },
                DestinationException.class)
            .withMaxRetries(-1)
            .build();
    try {
      return Failsafe.with(policy).get(() -> attempt(deadline, work, failures));
    } catch (DestinationException failure) {
      if (isLeftToCaller.test(failure.fault())) {
        throw failure;
      }
      throw new DeliveryFailed(
          (deadline.remaining().isNegative()
                  ? "Time ran out while waiting for the destination: "
                  : "The destination failed: ")
              + failure.getMessage()
              + ". Nothing was set aside for this, and the same input can safely be delivered again.");
    }
  }

  void run(Deadline deadline, Runnable work) {
    call(
        deadline,
        () -> {
          work.run();
          return work;
        });
  }

  private static boolean mayRetry(Fault fault, Map<Fault, Integer> failures, Deadline deadline) {
    Backoff backoff = Backoff.of(fault);
    return failures.getOrDefault(fault, 0) <= backoff.retries()
        && (backoff.longestMillis() == 0 || deadline.remaining().compareTo(LONGEST_PAUSE) > 0);
  }

  private <T> T attempt(Deadline deadline, Supplier<T> work, Map<Fault, Integer> failures) {
    try {
      if (deadline.remaining().isNegative()) {
        throw new DestinationException(Fault.PERMANENT, "the work had not begun");
      }
      destination.begin(deadline);
      return work.get();
    } catch (DestinationException e) {
      failures.merge(e.fault(), 1, Integer::sum);
      recover(e.fault());
      throw e;
    } catch (Refusal refusal) {
      destination.abandon();
      throw refusal;
    } catch (RuntimeException | Error e) {
      recover(Fault.PERMANENT);
      throw e;
    }
  }

  private void recover(Fault fault) {
    if (fault == Fault.UNAVAILABLE || fault == Fault.UNKNOWN || fault == Fault.PERMANENT) {
      // A read-only server is often a former primary, and only a new connection finds the new one.
      destination.close();
    } else {
      destination.abandon();
    }
    if (fault != Fault.CONFLICT) {
      forgetTables.run();
    }
  }
}
