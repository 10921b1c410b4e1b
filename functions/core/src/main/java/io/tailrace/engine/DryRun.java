package io.tailrace.engine;

import io.tailrace.engine.Transaction.Sent;
import io.tailrace.merge.Merger;
import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceTable;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Naming;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.storage.Health;
import io.tailrace.storage.TableState;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A destination that reads another, and remembers its schema changes in place of making any. */
class DryRun implements Destination, Catalog {
  private final Destination real;
  private final Map<String, Table> tables = new HashMap<>();
  private final Map<SourceTable, KnownSource> sources = new HashMap<>();

  DryRun(Destination real) {
    this.real = real;
  }

  @Override
  public void connectAhead(Deadline deadline) {
    real.connectAhead(deadline);
  }

  @Override
  public void begin(Deadline deadline) {
    real.begin(deadline);
  }

  @Override
  public void end() {
    real.abandon();
  }

  @Override
  public void abandon() {
    real.abandon();
  }

  @Override
  public void close() {
    real.close();
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public DeadLetterStore deadLetters() {
    throw new UnsupportedOperationException("A dry run replays nothing");
  }

  @Override
  public RepairStore repairStore() {
    throw new UnsupportedOperationException("A dry run repairs nothing");
  }

  @Override
  public void install() {}

  @Override
  public List<String> evolve(Supplier<SchemaPlan> planner) {
    SchemaPlan plan = planner.get();
    tables.put(plan.after().name(), plan.after().saved());
    return statements(plan);
  }

  @Override
  public <T> Optional<T> exclusively(Function<SchemaEditor, T> work) {
    return Optional.empty();
  }

  @Override
  public Transaction transaction() {
    return new Counting();
  }

  @Override
  public boolean favoursPipelining() {
    return false;
  }

  @Override
  public void expireMarkers(Duration retention) {}

  @Override
  public Capabilities capabilities() {
    return real.catalog().capabilities();
  }

  @Override
  public Naming naming() {
    return real.catalog().naming();
  }

  @Override
  public Optional<TableDescription> describe(String name) {
    Table planned = tables.get(name);
    return planned == null ? real.catalog().describe(name) : planned.description();
  }

  @Override
  public List<String> statements(SchemaPlan plan) {
    return real.catalog().statements(plan);
  }

  @Override
  public Optional<Table> definition(String name) {
    return Optional.ofNullable(tables.get(name)).or(() -> real.catalog().definition(name));
  }

  @Override
  public Optional<Table> definition(SourceTable owner) {
    return tables.values().stream()
        .filter(table -> table.owner() != null && table.owner().mayBe(owner))
        .findFirst()
        .or(() -> real.catalog().definition(owner));
  }

  @Override
  public List<Table> definitions() {
    return real.catalog().definitions();
  }

  @Override
  public void rename(String formerName, Table renamed) {
    tables.put(renamed.name(), renamed);
  }

  @Override
  public Optional<TableState> state(Table table) {
    return tables.containsKey(table.name())
        ? Optional.of(new TableState())
        : real.catalog().state(table);
  }

  @Override
  public List<String> truncating() {
    return List.of();
  }

  @Override
  public void amendHealth(Table table, Consumer<Health> change) {}

  @Override
  public List<KnownSource> seenSources() {
    Map<SourceTable, KnownSource> all = new LinkedHashMap<>();
    Stream.concat(real.catalog().seenSources().stream(), sources.values().stream())
        .forEach(source -> all.merge(source.table(), source, KnownSource::with));
    return List.copyOf(all.values());
  }

  @Override
  public List<KnownSource> seenSources(SourceTable table) {
    return seenSources().stream().filter(source -> source.table().mayBe(table)).toList();
  }

  @Override
  public Optional<String> checkpoint(String name) {
    return real.catalog().checkpoint(name);
  }

  @Override
  public List<TableStatus> status() {
    return real.catalog().status();
  }

  /** Counts the edits. No row is read, so none is found to be stale. */
  private final class Counting implements Transaction {
    private final Report report = new Report();

    @Override
    public Sent pipeline(List<TableEdit> edits) {
      return Sent.NOT_AT_ALL;
    }

    @Override
    public boolean isIdle() {
      return false;
    }

    @Override
    public List<DeadLetter> write(List<TableEdit> all) {
      all.forEach(each -> report.table(each.table().table().name()).received(each.edit()));
      return List.of();
    }

    @Override
    public Report commit(BatchNotes notes) {
      notes.sources().forEach(source -> sources.merge(source.table(), source, KnownSource::with));
      return report;
    }

    @Override
    public void lock(CachedTable table) {}

    @Override
    public void withTable(CachedTable table, Consumer<Merger> work) {}

    @Override
    public void repair(CachedTable table, List<Edit> rows, List<@Nullable Object[]> deleted) {}
  }
}
