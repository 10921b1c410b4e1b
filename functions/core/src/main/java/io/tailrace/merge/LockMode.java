package io.tailrace.merge;

/**
 * How much a transaction locks, to be safe from other writers. Each mode includes those before it.
 */
public enum LockMode {
  /** Changes past the table's watermark are written without reading or locking their keys. */
  NONE,
  /** Every key is read and locked. Keys that have no row to lock are checked at the commit. */
  ROWS,
  /** The table's state is locked from the start, so no other writer can commit. Readers go on. */
  TABLE;

  public boolean isAtLeast(LockMode other) {
    return compareTo(other) >= 0;
  }

  public LockMode orAtLeast(LockMode other) {
    return isAtLeast(other) ? this : other;
  }
}
