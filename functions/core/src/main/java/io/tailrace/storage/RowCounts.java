package io.tailrace.storage;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Precedence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The inserts and deletes of equal rows in a keyless table. They are replayed in the source's
 * order, so a delete can arrive before its row, and a delete whose row never comes takes no later
 * one.
 */
public final class RowCounts {
  /** Enough to outlast any reordering, and few enough to keep a busy row's marker small. */
  private static final int MOST_SETTLED = 400;

  /**
   * One insert or delete.
   *
   * @param rowId the stored row that this insert is, if there is one
   */
  public record Entry(boolean insert, int source, Position position, @Nullable Long rowId) {}

  private final List<Entry> entries = new ArrayList<>();
  private final Deque<Entry> standing = new ArrayDeque<>();
  private final List<Entry> settled = new ArrayList<>();
  private final List<Entry> unmatched = new ArrayList<>();
  private final List<Entry> readAgain = new ArrayList<>();
  private int unmatchedBefore;

  public void add(Entry entry) {
    // Positions have no total order, which a library sort would insist on.
    int place = entries.size();
    while (place > 0 && precedes(entry, entries.get(place - 1))) {
      place--;
    }
    entries.add(place, entry);
  }

  private static boolean precedes(Entry entry, Entry other) {
    if (other.position().equals(Position.NONE) || entry.position().equals(Position.NONE)) {
      return !other.position().equals(Position.NONE);
    }
    int order = Precedence.compare(entry.position(), other.position());
    return order < 0 || (order == 0 && !entry.insert() && other.insert());
  }

  /** Lets each delete take the latest row before it, which no earlier truncate can have removed. */
  public void settle(Predicate<Entry> truncated) {
    for (Entry entry : entries) {
      if (truncated.test(entry)) {
        continue;
      }
      if (entry.insert() && entry.position().phase() == Phase.INCREMENTAL && !standing.isEmpty()) {
        // Such a snapshot needs a key at the source, so an equal row is the same row.
        readAgain.add(entry);
      } else if (entry.insert()) {
        standing.push(entry);
      } else if (standing.isEmpty()) {
        unmatched.add(entry);
      } else {
        settled.add(standing.pop());
        settled.add(entry);
      }
    }
  }

  /** The inserts whose rows must exist. */
  public Deque<Entry> standing() {
    return standing;
  }

  /** The stored rows that a delete took, or that turned out to be another row read again. */
  public List<Long> removedRows() {
    return Stream.concat(settled.stream(), readAgain.stream())
        .map(Entry::rowId)
        .filter(Objects::nonNull)
        .toList();
  }

  /** How many more deletes lack their rows than did before. */
  public int newlyUnmatched() {
    return unmatched.size() - unmatchedBefore;
  }

  /** Whether a row was streamed after a snapshot that has its equal, and was read late enough. */
  public boolean mayCountARowTwice() {
    long read = Position.UNKNOWN;
    long inserted = Long.MAX_VALUE;
    for (Entry entry : standing) {
      Position position = entry.position();
      if (position.isSnapshot()) {
        read = Math.max(read, position.clock());
      } else if (!position.isRead() && position.log() != null && position.time() > 0) {
        inserted = Math.min(inserted, position.time());
      }
    }
    return inserted <= read;
  }

  /** The positions of the inserts that were added or remembered. */
  public List<Position> inserts() {
    return entries.stream().filter(Entry::insert).map(Entry::position).toList();
  }

  /** Whether it is so full that it may have forgotten deletes. */
  public boolean isFull() {
    return entries.size() >= MOST_SETTLED;
  }

  /** Whether some delete found no row. */
  public boolean lacksRows() {
    return !unmatched.isEmpty();
  }

  /** What must be remembered beside the standing rows. */
  public byte[] encode() {
    List<Entry> kept = new ArrayList<>(unmatched);
    kept.addAll(settled.subList(Math.max(0, settled.size() - MOST_SETTLED), settled.size()));
    BinaryCodec.Out out = new BinaryCodec.Out();
    return out.list(kept, e -> out.flag(e.insert()).number(e.source() + 1L).position(e.position()))
        .bytes();
  }

  public void addRemembered(byte[] encoded) {
    BinaryCodec.In in = new BinaryCodec.In(encoded);
    for (Entry entry : in.list(() -> new Entry(in.flag(), in.count() - 1, in.position(), null))) {
      unmatchedBefore += entry.insert() ? -1 : 1;
      add(entry);
    }
  }
}
