package io.tailrace.model;

import org.jspecify.annotations.Nullable;

/**
 * Takes what a decoder reads, in the order of delivery, from one thread. A decoder passes every
 * record to exactly one of {@link #accept}, {@link #alter}, {@link #reject} and {@link #skip},
 * which is what makes the counts add up.
 */
public interface ChangeSink {
  void accept(Change change);

  /** Takes a record of the source's DDL. */
  default void alter(SchemaChange change) {
    skip(Outcome.HOUSEKEEPING);
  }

  /** Sets a record aside. The table is null when the record is too broken to name one. */
  void reject(Origin origin, @Nullable SourceTable table, Rejection rejection);

  /** Counts a record that changes no row, as stale, left out or housekeeping. */
  default void skip(Outcome outcome) {}

  /** Marks the source's tables as needing repair. It is said beside a record's own outcome. */
  default void openGap(SourceTable table, Gap gap) {}

  /** Takes back a gap of the same kind and subject, because the missing input has come. */
  default void closeGap(SourceTable table, Gap gap) {}
}
