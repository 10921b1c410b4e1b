package io.tailrace.engine;

import io.tailrace.model.Refusal;
import io.tailrace.rules.Target;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Meets the requirements of one batch with as few statements as it can, and knows which it cannot.
 */
final class TableGrower {
  /** A table that has refused so many statements for one batch is not asked again. */
  private static final int MOST_REFUSED_STATEMENTS = 16;

  private final TableCache tables;
  private final Report report;
  private final Set<MappingKey> tried = new HashSet<>();
  private final Map<MappingKey, Refusal> refused = new HashMap<>();
  private final Map<MappingKey, SchemaRequirement> lowered = new HashMap<>();
  private final Map<Target, List<Refusal>> refusals = new HashMap<>();

  /** DDL goes in the report at once, since it stays even if the batch then fails. */
  TableGrower(TableCache tables, Report report) {
    this.tables = tables;
    this.report = report;
  }

  boolean hasTried(MappingKey key) {
    return tried.contains(key);
  }

  @Nullable Refusal refusalOf(MappingKey key) {
    return refused.get(key);
  }

  void refuse(MappingKey key, Refusal refusal) {
    refused.put(key, refusal);
  }

  /** What was met for a key, which is less than it asked if its table refused a wider type. */
  SchemaRequirement met(MappingKey key) {
    return lowered.getOrDefault(key, key.requirement());
  }

  void meet(Collection<MappingKey> keys) {
    Map<Target, List<MappingKey>> byTarget = new LinkedHashMap<>();
    for (MappingKey key : keys) {
      if (tried.add(key) && !key.requirement().equals(SchemaRequirement.NOTHING)) {
        byTarget.computeIfAbsent(key.target(), target -> new ArrayList<>()).add(key);
      }
    }
    byTarget.forEach(
        (target, own) -> bisect(target, own.size() == 1 ? own : possible(target, own)));
  }

  /** Those that the planner takes, one on top of the other. No database is asked about the rest. */
  private List<MappingKey> possible(Target target, List<MappingKey> keys) {
    List<MappingKey> possible = new ArrayList<>();
    Table planned = tables.findIfAllowed(target).map(CachedTable::table).orElse(null);
    if (planned == null || takesAll(planned, keys)) {
      return keys;
    }
    for (MappingKey key : keys) {
      try {
        planned = tables.plan(planned, List.of(key.requirement())).after();
        possible.add(key);
      } catch (Refusal refusal) {
        refused.put(key, refusal);
      }
    }
    return possible;
  }

  private boolean takesAll(Table table, List<MappingKey> keys) {
    try {
      tables.plan(table, keys.stream().map(MappingKey::requirement).toList());
      return true;
    } catch (Refusal ofSome) {
      return false;
    }
  }

  private void bisect(Target target, List<MappingKey> keys) {
    Refusal refusal =
        keys.isEmpty() ? null : grow(target, keys.stream().map(MappingKey::requirement).toList());
    if (refusal == null) {
      return;
    } else if (keys.size() > 1) {
      bisect(target, keys.subList(0, keys.size() / 2));
      bisect(target, keys.subList(keys.size() / 2, keys.size()));
      return;
    }
    MappingKey key = keys.get(0);
    Optional<SchemaRequirement> less = withoutWidening(key.requirement());
    if (less.isPresent() && grow(target, List.of(less.get())) == null) {
      lowered.put(key, less.get());
    } else {
      refused.put(key, refusal);
    }
  }

  private static Optional<SchemaRequirement> withoutWidening(SchemaRequirement requirement) {
    if (requirement instanceof SchemaRequirement.Rows rows) {
      return Optional.of(new SchemaRequirement.Names(rows.schema()));
    }
    return requirement instanceof SchemaRequirement.Keys keys
        ? Optional.of(new SchemaRequirement.Names(keys.schema()))
        : Optional.empty();
  }

  /** Returns why not, if the table cannot meet them all. */
  private @Nullable Refusal grow(Target target, List<SchemaRequirement> requirements) {
    List<SchemaRequirement> all =
        new ArrayList<>(List.of(new SchemaRequirement.Source(target.source())));
    all.addAll(requirements);
    List<Refusal> earlier = refusals.computeIfAbsent(target, first -> new ArrayList<>());
    try {
      if (tables.plan(tables.find(target).table(), all).isEmpty()) {
        return null;
      }
    } catch (Refusal ofThePlanner) {
      return ofThePlanner;
    }
    if (earlier.size() >= MOST_REFUSED_STATEMENTS) {
      return earlier.get(earlier.size() - 1);
    }
    try {
      tables.grow(target, all, report);
      return null;
    } catch (Refusal refusal) {
      earlier.add(refusal);
      return refusal;
    }
  }
}
