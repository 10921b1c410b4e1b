package io.tailrace.engine;

import io.tailrace.model.Cascade;
import io.tailrace.model.Change;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Outcome;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one transaction commits. Its size is bounded, which is what keeps memory flat. */
final class Batch {

  private static final long LARGEST_CHANGE = Runtime.getRuntime().maxMemory() / 2;

  // Rough costs in memory, with the record's own text and the copies made on the way out.
  private static final int BYTES_PER_CHANGE = 1200;
  private static final int BYTES_PER_VALUE = 150;
  private static final int COPIES = 5;

  private final List<Routed> changes = new ArrayList<>();
  private final List<Change> originals = new ArrayList<>();
  private final List<DeadLetter> deadLetters = new ArrayList<>();
  private final Map<Outcome, Long> skipped = new EnumMap<>(Outcome.class);
  private final Map<String, @Nullable String> checkpoints = new LinkedHashMap<>();
  private final Map<SourceTable, KnownSource> sources = new HashMap<>();
  private final List<GapNote> gaps = new ArrayList<>();
  private final List<Change> mayCascade = new ArrayList<>();
  private final List<Cascade> missedCascades = new ArrayList<>();
  private EagerMapper mapper;
  private long bytes;
  private boolean hasNote;
  private boolean changeFollowsNote;

  Batch(TableCache tables) {
    mapper = new EagerMapper(tables, changes);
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
    boolean held = Cascade.mayBeSetOffBy(change) && SourceDdl.mayHaveDdl(change);
    if (held) {
      mayCascade.add(change);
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
      bytes += held ? size : 0;
      return false;
    }
    originals.add(change);
    changeFollowsNote = hasNote;
    bytes += size * (changes.size() - before);
    mapper.catchUp();
    return true;
  }

  /** Moves the changes into one batch for each source table, unless there is only one. */
  Collection<Batch> takeChangesBySource(TableCache tables) {
    Map<SourceTable, Batch> parts = new LinkedHashMap<>();
    for (Change change : originals) {
      parts.computeIfAbsent(change.table(), first -> new Batch(tables)).originals.add(change);
    }
    if (parts.size() < 2) {
      return List.of();
    }
    changes.forEach(
        routed -> Objects.requireNonNull(parts.get(routed.original().table())).changes.add(routed));
    originals.clear();
    changes.clear();
    mapper = new EagerMapper(tables, changes);
    return parts.values();
  }

  void skip(Outcome outcome) {
    skipped.merge(outcome, 1L, Long::sum);
  }

  void add(DeadLetter record) {
    deadLetters.add(record);
    bytes += BYTES_PER_CHANGE + (long) COPIES * record.kept().content().length;
  }

  void add(KnownSource news) {
    sources.merge(news.table(), news, KnownSource::with);
  }

  void add(GapNote note) {
    gaps.add(note);
  }

  /** Adds a cascade that changes may have set off before it was known. */
  void add(Cascade missed) {
    missedCascades.add(missed);
  }

  void checkpoint(String name, @Nullable String value) {
    checkpoints.put(name, value);
    hasNote = true;
  }

  void progress(String name, @Nullable String value) {
    checkpoints.put(name, value);
  }

  /** Whether it holds something that none of its rows may be stored without. */
  boolean needsOneCommit() {
    return changeFollowsNote || !sources.isEmpty() || !gaps.isEmpty();
  }

  /** Each change in each form that a table is to take it. */
  List<Routed> changes() {
    return changes;
  }

  /** The changes that some table is to take, as they were decoded. */
  List<Change> originals() {
    return originals;
  }

  /** The records that were set aside before they came to any table. */
  List<DeadLetter> deadLetters() {
    return deadLetters;
  }

  List<GapNote> gaps() {
    return gaps;
  }

  /** The changes that could set off a cascade, also those that no table is to take. */
  List<Change> mayCascade() {
    return mayCascade;
  }

  List<Cascade> missedCascades() {
    return missedCascades;
  }

  EagerMapper mapper() {
    return mapper;
  }

  BatchNotes notes(
      Collection<DeadLetterStore.Addition> rejected,
      Map<CachedTable, List<GapNote>> gapsByTable,
      @Nullable Consumer<SourceLinks> linksCheck) {
    return new BatchNotes(rejected, checkpoints, sources.values(), gapsByTable, linksCheck);
  }

  void countSkipped(Report report) {
    skipped.forEach(report::count);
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
    return changes.isEmpty()
        && deadLetters.isEmpty()
        && checkpoints.isEmpty()
        && gaps.isEmpty()
        && sources.isEmpty()
        && mayCascade.isEmpty()
        && missedCascades.isEmpty();
  }
}
