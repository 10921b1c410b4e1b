package io.tailrace.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One side of a comparison. */
public record Contender(String name, Lap lap) {
  private static final Duration PAUSE = Duration.ofMillis(30);
  private static final int MOST_PAUSES = 100;

  /** Does one round's work, and returns its figure. Rounds count from 0. */
  public interface Lap {
    double run(int round) throws Exception;
  }

  /** The part of a round that is timed. */
  public interface Work {
    void run() throws Exception;
  }

  /**
   * Each round starts with the next contender and turns about, so that none keeps a predecessor.
   */
  public static Figures alternate(List<Contender> contenders, int untimedRounds, int rounds)
      throws Exception {
    Figures figures = new Figures();
    for (int round = 0; round < untimedRounds + rounds; round++) {
      for (int turn = 0; turn < contenders.size(); turn++) {
        int place = round % 2 == 0 ? round + turn : round - turn;
        Contender contender = contenders.get(Math.floorMod(place, contenders.size()));
        double figure = contender.lap.run(round);
        if (round >= untimedRounds) {
          figures.add(contender.name, figure);
        }
      }
    }
    return figures;
  }

  public static double seconds(Work work) throws Exception {
    settle();
    return secondsFromNow(work);
  }

  /** The garbage of preparing the input, and of the other contenders, is not the next one's. */
  public static void settle() throws InterruptedException {
    System.gc();
    awaitQuiet();
  }

  public static double secondsFromNow(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Some JVM's compiler would otherwise take one of the cores, for work that others left it. */
  private static void awaitQuiet() throws InterruptedException {
    List<ProcessHandle> jvms =
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().children())
            .toList();
    Duration before;
    int pauses = 0;
    do {
      before = processorTime(jvms);
      Thread.sleep(PAUSE.toMillis());
    } while (processorTime(jvms).minus(before).compareTo(PAUSE.dividedBy(2)) > 0
        && ++pauses < MOST_PAUSES);
  }

  private static Duration processorTime(List<ProcessHandle> processes) {
    return processes.stream()
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }
}
