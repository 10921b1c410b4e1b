package io.tailrace.apply;

/** How much a batch pays to be safe from other writers. */
enum Caution {
  /** Reads nothing for changes past the table's mark, and gives up if another writer commits. */
  BLIND,
  /** Reads and locks every key, and checks at the end for what row locks cannot cover. */
  READING,
  /** Holds the table's gate from the start, so that no other writer can commit. */
  EXCLUSIVE;

  boolean isAtLeast(Caution other) {
    return compareTo(other) >= 0;
  }
}
