package io.tailrace.apply;

/** What one try at a batch pays, to be safe from other writers and from its own bad rows. */
record Approach(Caution caution, Refusals refusals) {
  /** What is done about rows that a table refuses. */
  enum Refusals {
    /** They fail the try, which may use a bulk loader that hides the reason. */
    UNEXPECTED,
    /** They fail the try, with the server's reason. */
    REPORTED,
    /** Those that break a constraint are found under savepoints, and set aside. */
    CONSTRAINTS_SIFTED,
    /** All are, which is fair only under the gates and with the tables freshly described. */
    ALL_SIFTED
  }

  static final Approach THOROUGH = new Approach(Caution.EXCLUSIVE, Refusals.ALL_SIFTED);
}
