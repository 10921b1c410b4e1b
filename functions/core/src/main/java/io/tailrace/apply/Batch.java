package io.tailrace.apply;

import io.tailrace.fold.Health;
import io.tailrace.model.Change;
import io.tailrace.model.Gap;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Outcome;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.Target;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one transaction commits. Its size is bounded, which is what keeps memory flat. */
final class Batch {

  private static final long LARGEST_CHANGE = Runtime.getRuntime().maxMemory() / 2;

  // Rough costs in memory, with the record's own text and the copies made on the way out.
  private static final int BYTES_PER_CHANGE = 1200;
  private static final int BYTES_PER_VALUE = 150;
  private static final int COPIES = 5;

  /** A gap that a decoder has found in a table, or has seen closed. */
  record GapNote(Target target, Gap gap, boolean open) {
    void applyTo(Health health) {
      if (open) {
        health.open(gap);
      } else {
        health.close(gap);
      }
    }
  }

  final List<Routed> changes = new ArrayList<>();
  final List<SetAside> setAside = new ArrayList<>();
  final Map<String, @Nullable String> checkpoints = new LinkedHashMap<>();

  /** The changes that some table is to take, as they were decoded. */
  final List<Change> originals = new ArrayList<>();

  final Map<Outcome, Long> skipped = new EnumMap<>(Outcome.class);
  final Map<SourceTable, KnownSource> sources = new HashMap<>();
  final List<GapNote> gaps = new ArrayList<>();
  final HeadStart headStart;

  /** The open transaction that holds the steps written ahead, if any. */
  @Nullable Transaction begun;

  boolean committed;
  private long bytes;

  Batch(Tables tables) {
    headStart = new HeadStart(tables, changes);
  }

  /**
   * Adds a change in each form that the router gives it.
   *
   * @return false if the rules leave it out
   * @throws Refusal if the rules refuse it, or writing it out would exhaust the memory
   */
  boolean add(Change change, Router router) {
    long size = BYTES_PER_CHANGE;
    if (change instanceof Change.Upsert upsert) {
      size += size(upsert.row()) + size(upsert.before());
    } else if (change instanceof Change.Delete delete) {
      size += size(delete.before());
    }
    if (size > LARGEST_CHANGE) {
      throw new Refusal(
          Rejection.Reason.REFUSED,
          "its values are too large for this much memory. Run `tailrace replay` with more.");
    }
    int before = changes.size();
    router.route(change, changes);
    if (changes.size() == before) {
      skip(Outcome.LEFT_OUT);
      return false;
    }
    originals.add(change);
    bytes += size * (changes.size() - before);
    headStart.catchUp();
    return true;
  }

  void skip(Outcome outcome) {
    skipped.merge(outcome, 1L, Long::sum);
  }

  void add(SetAside record) {
    setAside.add(record);
    bytes += BYTES_PER_CHANGE + (long) COPIES * record.kept().content().length;
  }

  private static long size(@Nullable Row row) {
    long size = 0;
    for (int i = 0; row != null && i < row.schema().columns().size(); i++) {
      size += sizeOfValue(row.value(i));
    }
    return size;
  }

  private static long sizeOfValue(@Nullable Object value) {
    if (value instanceof String text) {
      return BYTES_PER_VALUE + (long) COPIES * text.length();
    } else if (value instanceof byte[] binary) {
      return BYTES_PER_VALUE + 2L * COPIES * binary.length;
    } else if (value instanceof BigDecimal number) {
      return BYTES_PER_VALUE + (long) COPIES * Math.abs(number.scale());
    } else if (value instanceof List<?> items) {
      return BYTES_PER_VALUE + items.stream().mapToLong(Batch::sizeOfValue).sum();
    }
    return BYTES_PER_VALUE;
  }

  long bytes() {
    return bytes;
  }

  boolean isEmpty() {
    return changes.isEmpty() && setAside.isEmpty() && checkpoints.isEmpty() && gaps.isEmpty();
  }
}
