package io.tailrace.model;

/** How a delivered record ends. Each has exactly one outcome. */
public enum Outcome {
  /** It changed a table. */
  APPLIED,
  /** It is a repeat, or older than what is stored. */
  STALE,
  /** A rule excludes its table or its row. */
  LEFT_OUT,
  /** It describes no change to a row, as with a heartbeat or a transaction marker. */
  HOUSEKEEPING,
  /** It is kept whole, to be replayed. */
  SET_ASIDE
}
