package io.tailrace.engine;

import io.tailrace.merge.TableCounts;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import io.tailrace.storage.Health;
import io.tailrace.storage.TableState;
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

  private final Map<Outcome, Long> records = new EnumMap<>(Outcome.class);
  private final Map<String, List<Health.Reason>> health = new TreeMap<>();
  private final Map<String, TableCounts> tables = new TreeMap<>();
  private final List<String> schemaChanges = new ArrayList<>();
  private final List<Rejection> rejections = new ArrayList<>();
  private final List<String> truncating = new ArrayList<>();
  private long appliedLater;

  /** How many of the delivered records ended so. */
  public long records(Outcome outcome) {
    return records.getOrDefault(outcome, 0L);
  }

  /** How many records were delivered. */
  public long records() {
    return records.values().stream().mapToLong(Long::longValue).sum();
  }

  /** How many records that this engine had set aside have since applied by themselves. */
  public long appliedLater() {
    return appliedLater;
  }

  /** Takes in a retry of set-aside records, which were counted when they were delivered. */
  void addRetries(Report retries, long applied) {
    appliedLater += applied;
    schemaChanges.addAll(retries.schemaChanges);
    health.putAll(retries.health);
  }

  /** The reasons of each table that was written and needs repair. */
  public Map<String, List<Health.Reason>> needingRepair() {
    Map<String, List<Health.Reason>> marked = new TreeMap<>(health);
    marked.values().removeIf(List::isEmpty);
    return marked;
  }

  /** The counts by destination table, sorted by name. */
  public Map<String, TableCounts> tables() {
    return Collections.unmodifiableMap(tables);
  }

  public long total(ToLongFunction<TableCounts> count) {
    return tables.values().stream().mapToLong(count).sum();
  }

  /** The DDL that was run, and notes on the source's migrations, which start with {@code --}. */
  public List<String> schemaChanges() {
    return Collections.unmodifiableList(schemaChanges);
  }

  /** The first few reasons for setting records aside. */
  public List<Rejection> rejections() {
    return Collections.unmodifiableList(rejections);
  }

  /** The source's time of the newest change, from which lag is measured. */
  public Optional<Instant> latestSourceTime() {
    long latestSourceMicros =
        tables.values().stream().mapToLong(TableCounts::latestSourceMicros).max().orElse(0);
    return latestSourceMicros == 0
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(latestSourceMicros / 1000));
  }

  /** Adds another report to this one. */
  public void add(Report other) {
    other.tables.forEach((name, counts) -> table(name).add(counts));
    schemaChanges.addAll(other.schemaChanges);
    other.records.forEach(this::count);
    appliedLater += other.appliedLater;
    health.putAll(other.health);
    other.rejections.forEach(this::example);
  }

  public TableCounts table(String name) {
    return tables.computeIfAbsent(name, unused -> new TableCounts());
  }

  void count(Outcome outcome, long times) {
    records.merge(outcome, times, Long::sum);
  }

  /** Notes the state that a table was committed with. */
  public void committed(String table, TableState state) {
    health.put(table, state.health().reasons());
    if (state.removals().isTruncating()) {
      truncating.add(table);
    }
  }

  /** The tables that one transaction left with an unfinished truncate. */
  List<String> truncating() {
    return truncating;
  }

  /** Hands over the edits that changed nothing, which must not be held beyond their batch. */
  List<TableCounts.Unapplied> takeUnapplied() {
    return tables.values().stream().flatMap(counts -> counts.takeUnapplied().stream()).toList();
  }

  void schemaChange(String statement) {
    schemaChanges.add(statement);
  }

  void setAside(String table, Rejection rejection) {
    table(table).countSetAside();
    example(rejection);
  }

  private void example(Rejection rejection) {
    if (rejections.size() < MOST_EXAMPLES) {
      rejections.add(rejection);
    }
  }
}
