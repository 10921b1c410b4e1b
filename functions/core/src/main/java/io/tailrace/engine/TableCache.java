package io.tailrace.engine;

import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import io.tailrace.schema.RowMapper;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.SchemaPlanner;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.Table;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The table of each target as it was last seen, and the way to make it grow. */
final class TableCache {
  private static final int MOST_MAPPINGS = 5000;

  /** A table, and how one kind of change is put into its columns. */
  record Mapped(CachedTable table, RowMapper mapper) {
    void addEdits(Routed routed, List<TableEdit> edits) {
      mapper.map(routed, edit -> edits.add(new TableEdit(table, edit)));
    }
  }

  private final Destination destination;
  private final Duration trustedFor;
  private final Map<Target, String> names = new HashMap<>();
  private final Map<String, CachedTable> tables = new HashMap<>();
  private final Map<MappingKey, Mapped> mappings = new ConcurrentHashMap<>();
  private long trustedUntil;

  TableCache(Destination destination, Duration trustedFor) {
    this.destination = destination;
    this.trustedFor = trustedFor;
  }

  void forget() {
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

  /** Makes the mapping for a key whose requirement has been met. */
  Mapped map(MappingKey key) {
    CachedTable table = find(key.target());
    boolean met =
        key.requirement().equals(SchemaRequirement.NOTHING)
            || (table.table().isSaved()
                && plan(table.table(), List.of(key.requirement())).isEmpty());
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
    CachedTable found = new TableResolver(destination.catalog(), tables::get).resolve(target);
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
    Table table = find(target).table();
    if (plan(table, requirements).isEmpty()) {
      return;
    }
    tables.remove(table.name());
    names.remove(target);
    try {
      // Another function may have made the same change while this one waited for the lock.
      destination.evolve(() -> planAfresh(target, requirements)).forEach(report::schemaChange);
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

  private SchemaPlan planAfresh(Target target, Collection<SchemaRequirement> requirements) {
    Table table = new TableResolver(destination.catalog(), name -> null).resolve(target).table();
    tables.remove(table.name());
    return plan(table, requirements);
  }

  private SchemaPlan plan(Table table, Collection<SchemaRequirement> requirements) {
    Catalog catalog = destination.catalog();
    return SchemaPlanner.plan(table, requirements, catalog.capabilities(), catalog.naming());
  }
}
