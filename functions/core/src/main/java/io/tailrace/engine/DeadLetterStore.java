package io.tailrace.engine;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rejected records of a destination. */
public interface DeadLetterStore {
  /**
   * A record to set aside.
   *
   * @param content null when it must be kept outside the destination
   * @param table the destination table that refused it, if it is to be tried again
   */
  record Addition(
      RejectedRecord record, byte @Nullable [] content, String table, DeadLetter.Retry retry) {}

  /**
   * A record that is set aside.
   *
   * @param attempt changes whenever it is set aside again
   */
  record Stored(RejectedRecord record, long attempt, long bytes) {}

  /** The sequence number of the newest record, which is its time in epoch microseconds, or 0. */
  long lastSequence();

  /** The next records after this one, up to a sequence number, oldest first. */
  List<Stored> page(RejectedFilter filter, @Nullable RejectedRecord after, long last, int most);

  /** The contents by id, without those that are kept elsewhere. */
  Map<String, byte[]> contents(List<String> ids);

  /** Those of these ids that are set aside. */
  Set<String> present(List<String> ids);

  /** Removes a record, unless it has been set aside again since it was read. */
  void remove(Stored entry);

  /** The destination tables that have records to be tried again by themselves, and how soon. */
  Map<String, Instant> nextTries();

  /** Those of a table's records that are due, the longest untried first. */
  List<Stored> due(String table, int most);

  /** Puts off the next try of a record that could not be read back. */
  void postpone(String table, Stored entry);
}
