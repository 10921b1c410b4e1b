package io.tailrace.merge;

/** A transaction must start again, because it locked too little or its table has changed. */
public final class WriteConflict extends RuntimeException {
  private final LockMode needed;

  /** With {@link LockMode#NONE}, no lock would have helped: the table must be described again. */
  public WriteConflict(LockMode needed) {
    super("other writers kept changing the same tables", null, false, false);
    this.needed = needed;
  }

  public LockMode needed() {
    return needed;
  }
}
