package io.tailrace.benchmark;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;

/** One side of a comparison. */
public record Contender(String name, Lap lap) {
  private static final Duration PAUSE = Duration.ofMillis(30);
  private static final int MOST_PAUSES = 100;

  /** Does one round's work, and returns its figure. Round 0 is the warm-up. */
  public interface Lap {
    double run(int round) throws Exception;
  }

  /** The part of a round that is timed. */
  public interface Work {
    void run() throws Exception;
  }

  /** Each round starts with the next contender, so that none always follows the same other. */
  public static Figures alternate(List<Contender> contenders, int rounds) throws Exception {
    Figures figures = new Figures();
    for (int round = 0; round <= rounds; round++) {
      for (int turn = 0; turn < contenders.size(); turn++) {
        Contender contender = contenders.get((round + turn) % contenders.size());
        double figure = contender.lap.run(round);
        if (round > 0) {
          figures.add(contender.name, figure);
        }
      }
    }
    return figures;
  }

  public static double seconds(Work work) throws Exception {
    // The garbage of preparing the input, and of the other contenders, is not this one's.
    System.gc();
    awaitQuiet();
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** The JIT compiler would otherwise take one of the cores, for work that others left it. */
  private static void awaitQuiet() throws InterruptedException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long before;
    int pauses = 0;
    do {
      before = system.getProcessCpuTime();
      Thread.sleep(PAUSE.toMillis());
    } while (system.getProcessCpuTime() - before > PAUSE.toNanos() / 2 && ++pauses < MOST_PAUSES);
  }
}
