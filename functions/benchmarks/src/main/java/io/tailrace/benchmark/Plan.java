package io.tailrace.benchmark;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how much is measured. */
public final class Plan {
  @Option(names = "--rounds", paramLabel = "N", description = "Timed rounds of each contender.")
  private int rounds = 5;

  @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies every input's size.")
  private double scale = 1;

  @Option(names = "--large-rows", paramLabel = "N", description = "Rows in the large table.")
  private int largeRows = 500_000;

  @Option(names = "--only-tailrace", description = "Leaves out the sink and the bulk loader.")
  private boolean onlyTailrace;

  @Option(
      names = "--released",
      paramLabel = "CHECKOUT",
      description = "Also measures the last release, which has been built in this folder.")
  private @Nullable Path released;

  /** The builds of Tailrace that take part. */
  public List<Build> builds() {
    return released == null
        ? List.of(Build.CURRENT)
        : List.of(Build.CURRENT, new Build(released.toAbsolutePath(), true));
  }

  public int rounds() {
    return rounds;
  }

  /** Fewer, for contenders that start a JVM in each round. */
  public int processRounds() {
    return (rounds + 1) / 2;
  }

  /** Fewer still, for rounds that take a minute. */
  public int longRounds() {
    return (rounds + 2) / 3;
  }

  public int sized(int fullSize) {
    return (int) Math.ceil(fullSize * scale);
  }

  public int largeRows() {
    return sized(largeRows);
  }

  /** Whether the sink and the bulk loader take part. */
  public boolean hasRivals() {
    return !onlyTailrace;
  }

  String describe() {
    return scale == 1 ? "" : "; inputs scaled by " + scale;
  }
}
