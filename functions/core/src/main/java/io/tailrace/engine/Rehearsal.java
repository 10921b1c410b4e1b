package io.tailrace.engine;

/**
 * A dry run that goes on to merge and encode its rows, which is how their code gets compiled ahead
 * of real work. Its tables exist only in memory, so the destination must be one that stores
 * nothing.
 */
public final class Rehearsal extends DryRun {
  private final Destination discarding;

  public Rehearsal(Destination discarding) {
    super(discarding);
    this.discarding = discarding;
  }

  @Override
  public Transaction transaction() {
    return discarding.transaction();
  }

  @Override
  public boolean favoursPipelining() {
    return discarding.favoursPipelining();
  }
}
