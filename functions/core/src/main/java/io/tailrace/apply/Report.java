package io.tailrace.apply;

import io.tailrace.fold.Edit;
import io.tailrace.fold.Health;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** What one or more deliveries did. It holds no row value. */
public final class Report {
  /** The table of a set-aside record that is too broken to name one. */
  public static final String NO_TABLE = "(unknown)";

  private static final int MOST_EXAMPLES = 20;

  /** The counts of one destination table. */
  public static final class Counts {
    private final Map<Operation, Long> changes = new EnumMap<>(Operation.class);

    /** In a transaction, the edits that changed nothing. */
    private final List<Unapplied> unapplied = new ArrayList<>();

    long stale;
    long setAside;
    long missingValues;

    /** Changes received, the stale ones included and the set-aside ones not. */
    public long changes(Operation operation) {
      return changes.getOrDefault(operation, 0L);
    }

    /** Changes that were repeated, or older than what is stored. */
    public long stale() {
      return stale;
    }

    public long setAside() {
      return setAside;
    }

    /** Values that stand as NULL because the source has not sent them. */
    public long missingValues() {
      return missingValues;
    }

    /** Counts an edit that is a repeat, or older than what is stored. */
    void stale(Edit edit) {
      stale += edit.isTombstone() ? 0 : 1;
      unapplied.add(new Unapplied(edit.routed().original(), Outcome.STALE));
    }

    /** Counts a tombstone that has nothing left to do. */
    void idle(Edit edit) {
      unapplied.add(new Unapplied(edit.routed().original(), Outcome.HOUSEKEEPING));
    }

    void count(Operation operation, long times) {
      changes.merge(operation, times, Long::sum);
    }
  }

  /** One edit of a change, and why it changed nothing. */
  record Unapplied(Change change, Outcome outcome) {}

  private final Map<Outcome, Long> records = new EnumMap<>(Outcome.class);
  private final Map<String, List<Health.Reason>> health = new TreeMap<>();
  private final Map<String, Counts> tables = new TreeMap<>();
  private final List<String> schemaChanges = new ArrayList<>();
  private final List<Rejection> rejections = new ArrayList<>();
  private long latestSourceMicros;

  /** How many of the delivered records ended so. */
  public long records(Outcome outcome) {
    return records.getOrDefault(outcome, 0L);
  }

  /** How many records were delivered. */
  public long records() {
    return records.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The reasons of each table that was written and needs repair. */
  public Map<String, List<Health.Reason>> needingRepair() {
    Map<String, List<Health.Reason>> marked = new TreeMap<>(health);
    marked.values().removeIf(List::isEmpty);
    return marked;
  }

  /** The counts by destination table, sorted by name. */
  public Map<String, Counts> tables() {
    return Collections.unmodifiableMap(tables);
  }

  public long total(ToLongFunction<Counts> count) {
    return tables.values().stream().mapToLong(count).sum();
  }

  /** The DDL that was run, and notes on the source's schema, which start with {@code --}. */
  public List<String> schemaChanges() {
    return Collections.unmodifiableList(schemaChanges);
  }

  /** The first few reasons for setting records aside. */
  public List<Rejection> rejections() {
    return Collections.unmodifiableList(rejections);
  }

  /** The source's time of the newest change, from which lag is measured. */
  public Optional<Instant> latestSourceTime() {
    return latestSourceMicros == 0
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(latestSourceMicros / 1000));
  }

  /** Adds another report to this one. */
  public void add(Report other) {
    other.tables.forEach(
        (name, counts) -> {
          Counts sum = table(name);
          counts.changes.forEach(sum::count);
          sum.stale += counts.stale;
          sum.unapplied.addAll(counts.unapplied);
          sum.setAside += counts.setAside;
          sum.missingValues += counts.missingValues;
        });
    schemaChanges.addAll(other.schemaChanges);
    other.records.forEach(this::count);
    health.putAll(other.health);
    other.rejections.forEach(this::example);
    sawSourceTime(other.latestSourceMicros);
  }

  Counts table(String name) {
    return tables.computeIfAbsent(name, unused -> new Counts());
  }

  void count(Outcome outcome, long times) {
    records.merge(outcome, times, Long::sum);
  }

  void health(String table, Health now) {
    health.put(table, now.reasons());
  }

  /** Hands over the edits that changed nothing, which must not be held beyond their batch. */
  List<Unapplied> takeUnapplied() {
    List<Unapplied> all = new ArrayList<>();
    for (Counts counts : tables.values()) {
      all.addAll(counts.unapplied);
      counts.unapplied.clear();
    }
    return all;
  }

  void schemaChange(String statement) {
    schemaChanges.add(statement);
  }

  void setAside(String table, Rejection rejection) {
    table(table).setAside++;
    example(rejection);
  }

  void sawSourceTime(long micros) {
    latestSourceMicros = Math.max(latestSourceMicros, micros);
  }

  private void example(Rejection rejection) {
    if (rejections.size() < MOST_EXAMPLES) {
      rejections.add(rejection);
    }
  }
}
