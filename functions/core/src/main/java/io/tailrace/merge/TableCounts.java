package io.tailrace.merge;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Outcome;
import io.tailrace.schema.Edit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What was done with the changes of one destination table. */
public final class TableCounts {
  /** One edit of a change, and why it changed nothing. */
  public record Unapplied(Change change, Outcome outcome) {}

  private final long[] changes = new long[Operation.values().length];
  private final List<Unapplied> unapplied = new ArrayList<>();
  private long stale;
  private long setAside;
  private long missingValues;
  private long latestSourceMicros;

  /** Changes received, the stale ones included and the set-aside ones not. */
  @SuppressWarnings("EnumOrdinal") // It is counted for every change, and never stored.
  public long changes(Operation operation) {
    return changes[operation.ordinal()];
  }

  /** Changes that were repeated, or older than what is stored. */
  public long stale() {
    return stale;
  }

  /** Counts an edit that is a repeat, or older than what is stored. */
  void stale(Edit edit) {
    stale += edit.isTombstone() ? 0 : 1;
    unapplied.add(new Unapplied(edit.routed().original(), Outcome.STALE));
  }

  public long setAside() {
    return setAside;
  }

  /** Values that stand as NULL because the source has not sent them. */
  public long missingValues() {
    return missingValues;
  }

  /** The source's time of the newest change, or 0. */
  public long latestSourceMicros() {
    return latestSourceMicros;
  }

  /** Counts what the source did, once, although a key change is two edits. */
  public void received(Edit edit) {
    latestSourceMicros = Math.max(latestSourceMicros, edit.position().time());
    Change original = edit.routed().original();
    if (original instanceof Change.Upsert upsert) {
      if (edit.after() != null || !(edit.routed().change() instanceof Change.Upsert)) {
        count(edit.after() == null ? Operation.DELETE : upsert.operation());
      }
    } else if (!edit.isTombstone() || edit.after() != null) {
      count(original instanceof Change.Truncate ? Operation.TRUNCATE : Operation.DELETE);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private void count(Operation operation) {
    changes[operation.ordinal()]++;
  }

  /** Counts a tombstone that has nothing left to do. */
  void idle(Edit edit) {
    unapplied.add(new Unapplied(edit.routed().original(), Outcome.HOUSEKEEPING));
  }

  void missing(long values) {
    missingValues += values;
  }

  public void countSetAside() {
    setAside++;
  }

  public void add(TableCounts other) {
    Arrays.setAll(changes, i -> changes[i] + other.changes[i]);
    unapplied.addAll(other.unapplied);
    stale += other.stale;
    setAside += other.setAside;
    missingValues += other.missingValues;
    latestSourceMicros = Math.max(latestSourceMicros, other.latestSourceMicros);
  }

  /** Hands over the edits that changed nothing, which must not be held beyond their batch. */
  public List<Unapplied> takeUnapplied() {
    List<Unapplied> taken = List.copyOf(unapplied);
    unapplied.clear();
    return taken;
  }
}
