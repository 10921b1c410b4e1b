package io.tailrace.sql;

import io.tailrace.merge.LockMode;

/** What one try at a batch pays, to be safe from other writers and from its own bad rows. */
record WriteStrategy(LockMode lockMode, BadRows badRows) {
  /** What is done about rows that a table refuses. */
  enum BadRows {
    /** They fail the try, which may use a bulk loader that hides the reason. */
    UNEXPECTED,
    /** They fail the try, with the server's reason. */
    REPORTED,
    /** Those that break a constraint are found under savepoints, and set aside. */
    BISECT_CONSTRAINTS,
    /** All are. That is fair only under table locks, and with the tables freshly described. */
    BISECT_ALL
  }

  static final WriteStrategy CHEAPEST = new WriteStrategy(LockMode.NONE, BadRows.UNEXPECTED);
  static final WriteStrategy THOROUGH = new WriteStrategy(LockMode.TABLE, BadRows.BISECT_ALL);
}
