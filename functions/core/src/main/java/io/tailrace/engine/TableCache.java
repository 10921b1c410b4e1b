package io.tailrace.engine;

import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.Target;
import io.tailrace.schema.Lineage;
import io.tailrace.schema.RowMapper;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.SourceHistory;
import io.tailrace.schema.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table of each target as it was last seen, and the way to make it grow. */
final class TableCache {
  private static final int MOST_MAPPINGS = 5000;

  /** A table, and how one kind of change is put into its columns. */
  record Mapped(CachedTable table, RowMapper mapper) {
    void addEdits(Routed routed, List<TableEdit> edits) {
      if (!table.isBelowFloor(routed)) {
        mapper.map(routed, edit -> edits.add(new TableEdit(table, edit)));
      }
    }
  }

  private final Destination destination;
  private final Router router;
  private final Duration trustedFor;
  private final Map<Target, Lineage> lineages = new ConcurrentHashMap<>();
  private final List<String> migrated = new ArrayList<>();
  private final Map<Target, String> names = new HashMap<>();
  private final Map<String, CachedTable> tables = new HashMap<>();
  private final Map<MappingKey, Mapped> mappings = new ConcurrentHashMap<>();
  private long trustedUntil;

  /** The router is this cache's own, since it is used on the thread that writes. */
  TableCache(Destination destination, Router router, Duration trustedFor) {
    this.router = router;
    this.destination = destination;
    this.trustedFor = trustedFor;
  }

  void forget() {
    lineages.clear();
    names.clear();
    tables.clear();
    mappings.clear();
  }

  /** Someone may alter a table in a way that no statement of ours would fail on. */
  void forgetIfOld() {
    long now = System.currentTimeMillis();
    if (now >= trustedUntil) {
      forget();
      trustedUntil = now + trustedFor.toMillis();
    }
  }

  /** The lineage that was last read for the target. Any thread may ask. */
  @Nullable Lineage lastLineage(Target target) {
    return lineages.get(target);
  }

  /** The target's lineage, once its table has followed all of it. */
  Lineage lineage(Target target) {
    Lineage known = lineages.get(target);
    if (known != null) {
      return known;
    }
    SourceHistory history = destination.catalog().history(target.source());
    if (!history.steps().isEmpty()) {
      router.follow(destination.catalog().links());
      if (new Migrator(destination, router, migrated::add).settle(target, history)) {
        throw startAgain();
      }
    }
    Lineage lineage =
        new Lineage(target, history, name -> Migrator.counterpart(router, target, name));
    lineages.put(target, lineage);
    return lineage;
  }

  /** The changes under the names that their tables and columns have now. */
  List<Routed> translated(List<Routed> changes) {
    List<Routed> current = new ArrayList<>(changes.size());
    for (Routed routed : changes) {
      Routed translated = lineage(routed.target()).translate(routed, this::lineage);
      if (translated != null) {
        current.add(translated);
      }
    }
    return current;
  }

  /** Makes the tables of these sources follow their DDL, also where no row is waiting for that. */
  void migrate(List<SourceTable> sources) {
    forget();
    router.follow(destination.catalog().links());
    Migrator migrator = new Migrator(destination, router, migrated::add);
    for (SourceTable source : sources) {
      router
          .targets(source)
          .forEach(target -> migrator.settle(target, destination.catalog().history(source)));
    }
  }

  /** Puts the statements that migrations have run in a report. */
  void reportMigrations(Report report) {
    migrated.forEach(report::schemaChange);
    migrated.clear();
  }

  private static DestinationException startAgain() {
    return new DestinationException(
        Fault.TABLE_IN_DOUBT, "the source kept changing the same tables");
  }

  /**
   * Describes the table, and makes sure that it has followed no more and no less DDL than is known.
   */
  private CachedTable resolve(Target target, Function<String, @Nullable CachedTable> cached) {
    SourceHistory history = lineage(target).history();
    CachedTable found = new TableResolver(destination.catalog(), cached).resolve(target);
    if (!destination.catalog().history(target.source()).equals(history)) {
      throw startAgain();
    }
    return found;
  }

  /** The last mapping that met this key's requirement. Unlike the rest, any thread may ask this. */
  @Nullable Mapped lastMapping(MappingKey key) {
    return mappings.get(key);
  }

  /** The mapping to the table as it is now, if that is known to meet the key's requirement. */
  @Nullable Mapped mapping(MappingKey key) {
    CachedTable table = find(key.target());
    Mapped mapped = mappings.get(key);
    return mapped != null && mapped.table().equals(table) ? mapped : null;
  }

  /** Makes the mapping for a key, once this much of its requirement has been met. */
  Mapped map(MappingKey key, SchemaRequirement requirement) {
    CachedTable table = find(key.target());
    boolean met =
        requirement.equals(SchemaRequirement.NOTHING)
            || (table.table().isSaved() && plan(table.table(), List.of(requirement)).isEmpty());
    if (!met) {
      throw new DestinationException(
          Fault.CONTENTION, "other writers kept changing the same tables");
    }
    if (mappings.size() > MOST_MAPPINGS) {
      mappings.clear();
    }
    Mapped mapped =
        new Mapped(
            table,
            new RowMapper(table.layout(), key.target(), destination.catalog().capabilities()));
    mappings.put(key, mapped);
    return mapped;
  }

  boolean isCurrent(Target target, CachedTable table) {
    return table.equals(tables.get(names.get(target)));
  }

  /**
   * The target's table as it is, or the empty table that it would get.
   *
   * @throws Refusal if the rules do not fit it
   */
  CachedTable find(Target target) {
    CachedTable cached = tables.get(names.get(target));
    if (cached != null && cached.table().mode() == target.mode()) {
      return cached;
    }
    CachedTable found = resolve(target, tables::get);
    if (found.table().isSaved()) {
      names.put(target, found.table().name());
      tables.put(found.table().name(), found);
    }
    return found;
  }

  /** Empty if the rules do not fit the table, which each of its records is then set aside for. */
  Optional<CachedTable> findIfAllowed(Target target) {
    try {
      return Optional.of(find(target));
    } catch (Refusal saidWithEachRecord) {
      return Optional.empty();
    }
  }

  /** Where a source's rows go, by its rule as it follows the renames that are stored now. */
  List<Target> targets(SourceTable source) {
    router.follow(destination.catalog().links());
    return router.targets(source);
  }

  /** Those of these targets' tables that exist. */
  List<Table> copies(List<Target> targets) {
    return targets.stream()
        .flatMap(target -> findIfAllowed(target).stream())
        .map(CachedTable::table)
        .filter(Table::exists)
        .toList();
  }

  /** Those of the named tables that are cached. */
  List<Table> named(Collection<String> wanted) {
    return wanted.stream()
        .map(tables::get)
        .filter(Objects::nonNull)
        .map(CachedTable::table)
        .toList();
  }

  /**
   * Makes the target's table meet the requirements, and commits.
   *
   * @throws Refusal if it cannot
   */
  void grow(Target target, Collection<SchemaRequirement> requirements, Report report) {
    reportMigrations(report);
    CachedTable found = find(target);
    Table table = found.table();
    SchemaPlan plan = plan(table, requirements);
    if (plan.isEmpty()) {
      return;
    }
    int source = table.indexOf(target.source());
    if (table.isReady()
        && source >= 0
        && !plan.added().isEmpty()
        && found.state().copy().shapes().lacksShape(source)) {
      destination.exclusively(
          editor -> {
            editor.amend(table, state -> state.shapes().assume(source, table.sourceSchema()));
            return table;
          });
    }
    tables.remove(table.name());
    names.remove(target);
    mappings.values().removeIf(mapped -> mapped.table().table().name().equals(table.name()));
    try {
      // Another function may have made the same change while this one waited for the lock.
      destination
          .evolve(() -> planAfresh(target, found, requirements))
          .forEach(report::schemaChange);
      if (source < 0) {
        // A table that is new to its source has yet to take note of the DDL so far.
        lineages.remove(target);
      }
    } catch (DestinationException e) {
      if (!e.fault().isRefusal()) {
        throw e;
      }
      throw new Refusal(
          Reason.REFUSED,
          ("%s could not be changed to take it: %s. Change the table yourself, or leave the column"
                  + " out with `exclude_columns`, then run `tailrace replay`.")
              .formatted(table.name(), e.getMessage()));
    }
  }

  private SchemaPlan planAfresh(
      Target target, CachedTable seen, Collection<SchemaRequirement> requirements) {
    CachedTable fresh = resolve(target, name -> null);
    if (!fresh.hasFloorsOf(seen)) {
      throw startAgain();
    }
    Table table = fresh.table();
    tables.remove(table.name());
    return plan(table, requirements);
  }

  SchemaPlan plan(Table table, Collection<SchemaRequirement> requirements) {
    return destination.catalog().plan(table, requirements);
  }
}
