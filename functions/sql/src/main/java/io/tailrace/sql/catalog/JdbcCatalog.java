package io.tailrace.sql.catalog;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.BatchNotes;
import io.tailrace.engine.Catalog;
import io.tailrace.engine.TableStatus;
import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Naming;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.storage.DdlCodec;
import io.tailrace.storage.Health;
import io.tailrace.storage.Locking;
import io.tailrace.storage.TableState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tailrace's own tables in a database. Nothing here commits. */
public final class JdbcCatalog implements Catalog {
  /** The version of everything that is stored: these tables and our columns. */
  private static final String FORMAT = "2";

  /** Becomes the current one by gaining a table and a column, so an older writer can finish. */
  private static final String FIRST_FORMAT = "1";

  private static final String FORMAT_CHECKPOINT = "format";

  private final Sql sql;
  private final Dialect dialect;
  private final DefinitionStore definitions;
  private final TableStateStore states;
  private final MarkerStore markers;
  private final RejectedStore rejected;
  private final CheckpointStore checkpoints;
  private final SourceStore sources;
  private @Nullable String format;

  public JdbcCatalog(Sql sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
    definitions = new DefinitionStore(sql, dialect.statements());
    states = new TableStateStore(dialect.statements(), () -> FORMAT.equals(format));
    markers = new MarkerStore(sql, dialect.statements());
    rejected = new RejectedStore(sql, dialect, () -> dialect.call(this::isInstalled));
    checkpoints = new CheckpointStore(dialect.statements());
    sources = new SourceStore(sql, dialect.statements());
  }

  /** Whether the tables are there. Fails if a later release of Tailrace wrote them. */
  private boolean isInstalled() throws SQLException {
    if (!FORMAT.equals(format)
        && dialect.ddl().describe(CheckpointStore.TABLE.name()).isPresent()) {
      String stored = checkpoints.read(FORMAT_CHECKPOINT).orElse(null);
      if (stored != null && !stored.equals(FORMAT) && !stored.equals(FIRST_FORMAT)) {
        throw new InvalidSetting(
            "The destination is in storage format %s, and this release knows only %s. Upgrade Tailrace."
                .formatted(stored, FORMAT));
      }
      format = stored;
    }
    return format != null;
  }

  /** Whether the tables are there and need no migration, so that they can be written. */
  public boolean isCurrent() throws SQLException {
    return isInstalled() && FORMAT.equals(format);
  }

  /** Creates or migrates the tables, and returns their format. The caller holds the DDL lock. */
  public String install() throws SQLException {
    for (OwnTable table :
        List.of(
            DefinitionStore.TABLE,
            DefinitionStore.CHANGES,
            TableStateStore.TABLE,
            MarkerStore.TABLE,
            RejectedStore.TABLE,
            ContentParts.TABLE,
            RetrySchedule.TABLE,
            SourceStore.TABLE,
            CheckpointStore.TABLE)) {
      table.install(dialect, sql);
    }
    checkpoints.write(FORMAT_CHECKPOINT, FORMAT);
    return FORMAT;
  }

  /** Carries out a plan, and returns its statements. The caller holds the DDL lock. */
  public List<String> evolve(SchemaPlan plan) throws SQLException {
    Table table = plan.after();
    if (!plan.before().isSaved()) {
      // MySQL commits this with the DDL, so a table that a crash leaves behind is known as ours.
      Optional<Table> dropped = definitions.named(table.name());
      if (dropped.isPresent()) {
        markers.removeAll(dropped.get().id());
      }
      definitions.save(plan.before());
      states.create(table.id());
      dialect.statements().flush();
    }
    List<String> changes = new ArrayList<>(dialect.ddl().statements(plan));
    if (!changes.isEmpty() && plan.before().exists()) {
      changes.addAll(0, TableIndexes.makeWay(dialect.indexes(), plan));
    }
    for (String statement : changes) {
      sql.execute(statement);
    }
    definitions.save(table);
    definitions.log(table.name(), changes);
    announce(plan);
    return changes;
  }

  /**
   * Opens a saved plan's gaps, and stops writers that know only the former types. The database
   * would cast their values without a word, and not always exactly.
   */
  public void announce(SchemaPlan plan) throws SQLException {
    if (!plan.gaps().isEmpty() || !plan.widened().isEmpty()) {
      states.amend(
          plan.after().id(),
          state -> {
            state.writtenAs(Math.max(state.schemaVersion(), plan.after().saved().version()));
            plan.gaps().forEach(state.health()::open);
          });
    }
  }

  /** Queues what a batch commits beside its rows, and returns what to check after the flush. */
  public Runnable write(BatchNotes notes) throws SQLException {
    if (!notes.deadLetters().isEmpty()) {
      rejected.add(notes.deadLetters());
    }
    sources.learn(notes.sources());
    for (String name : notes.checkpoints().keySet()) {
      checkpoints.write(name, notes.checkpoints().get(name));
    }
    Consumer<SourceLinks> check = notes.linksCheck();
    if (check == null) {
      return () -> {};
    }
    Supplier<Optional<String>> links = checkpoints.readLater(DdlCodec.LINKS);
    return () -> check.accept(links.get().map(DdlCodec::links).orElse(SourceLinks.NONE));
  }

  @Override
  public Capabilities capabilities() {
    return dialect.capabilities();
  }

  @Override
  public Naming naming() {
    return dialect.naming();
  }

  @Override
  public Optional<TableDescription> describe(String name) {
    return dialect.call(() -> dialect.ddl().describe(name));
  }

  @Override
  public List<String> statements(SchemaPlan plan) {
    return dialect.call(() -> dialect.ddl().statements(plan));
  }

  @Override
  public Optional<Table> definition(String name) {
    return ifInstalled(() -> definitions.named(name), Optional.empty());
  }

  @Override
  public Optional<Table> definition(SourceTable owner) {
    return ifInstalled(() -> definitions.ownedBy(owner), Optional.empty());
  }

  @Override
  public List<Table> definitions() {
    return ifInstalled(definitions::all, List.of());
  }

  @Override
  public void rename(String formerName, Table renamed) {
    dialect.run(
        () -> {
          definitions.remove(formerName);
          definitions.save(renamed);
          dialect.statements().flush();
        });
  }

  @Override
  public Optional<TableState> state(Table table) {
    return ifInstalled(
        () -> Optional.ofNullable(states.read(List.of(table.id()), Locking.NONE).get(table.id())),
        Optional.empty());
  }

  @Override
  public List<String> truncating() {
    List<Table> tables = definitions();
    Map<Long, TableState> stored =
        dialect.call(() -> states.read(tables.stream().map(Table::id).toList(), Locking.NONE));
    return tables.stream()
        .filter(t -> stored.getOrDefault(t.id(), new TableState()).removals().isTruncating())
        .map(Table::name)
        .toList();
  }

  /** Format 1 has no health, so there is none to change until it is migrated. */
  @Override
  public void amendHealth(Table table, Consumer<Health> change) {
    if (dialect.call(this::isCurrent)) {
      dialect.run(() -> states.amend(table.id(), state -> change.accept(state.health())));
    }
  }

  @Override
  public List<KnownSource> seenSources() {
    return dialect.call(() -> isCurrent() ? sources.all() : List.of());
  }

  @Override
  public List<KnownSource> seenSources(SourceTable table) {
    return dialect.call(() -> isCurrent() ? sources.named(table) : List.of());
  }

  @Override
  public Optional<String> checkpoint(String name) {
    return ifInstalled(() -> checkpoints.read(name), Optional.empty());
  }

  @Override
  public List<TableStatus> status() {
    return ifInstalled(this::readStatus, List.of());
  }

  private List<TableStatus> readStatus() throws SQLException {
    List<Table> tables = definitions.all();
    Map<Long, TableState> stored =
        states.read(tables.stream().map(Table::id).toList(), Locking.NONE);
    Map<String, RejectedStore.Backlog> backlogs = rejected.backlogs();
    List<TableStatus> statuses = new ArrayList<>();
    for (Table table : tables) {
      TableState state = stored.getOrDefault(table.id(), new TableState());
      List<String> names = table.sources().stream().map(SourceTable::toString).distinct().toList();
      statuses.add(
          new TableStatus(
              table.name(),
              names,
              state.watermark().toString(),
              timeOrNull(state.watermark().time() / 1000),
              timeOrNull(state.appliedAt()),
              definitions.changes(table.name()),
              names.stream().map(backlogs::get).mapToLong(b -> b == null ? 0 : b.records()).sum(),
              state.health().reasons()));
    }
    return statuses;
  }

  private <T> T ifInstalled(Sql.Call<T> read, T otherwise) {
    return dialect.call(() -> isInstalled() ? read.run() : otherwise);
  }

  private static @Nullable Instant timeOrNull(long epochMillis) {
    return epochMillis == 0 ? null : Instant.ofEpochMilli(epochMillis);
  }

  public TableStateStore states() {
    return states;
  }

  public DefinitionStore definitionStore() {
    return definitions;
  }

  public CheckpointStore checkpoints() {
    return checkpoints;
  }

  public MarkerStore markers() {
    return markers;
  }

  public RejectedStore rejected() {
    return rejected;
  }
}
