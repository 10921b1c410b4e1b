package io.tailrace.engine;

import io.tailrace.engine.TableCache.Mapped;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import io.tailrace.schema.RowMapper;
import io.tailrace.schema.SchemaRequirement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Grows the tables until they can take one batch, and turns its changes into their edits. */
final class BatchPreparer {

  private final TableCache tables;
  private final TableGrower grower;

  BatchPreparer(TableCache tables, Report report) {
    this.tables = tables;
    grower = new TableGrower(tables, report);
  }

  PreparedBatch prepare(Batch batch) {
    Optional<PreparedBatch> ready = batch.mapper().prepared();
    return ready.isPresent() ? ready.get() : prepare(tables.translated(batch.changes()));
  }

  PreparedBatch prepare(List<Routed> changes) {
    Map<MappingKey, MappingKey> interned = new LinkedHashMap<>();
    List<MappingKey> keys = keys(changes, interned);
    Set<MappingKey> distinct = interned.keySet();
    List<MappingKey> unmapped = new ArrayList<>();
    Set<Target> found = new HashSet<>();
    for (MappingKey key : distinct) {
      try {
        // A table that does not exist is not cached, and would be looked for once for each shape.
        if ((found.contains(key.target()) && tables.lastMapping(key) == null)
            || tables.mapping(key) == null) {
          unmapped.add(key);
        }
        found.add(key.target());
      } catch (Refusal refusal) {
        grower.refuse(key, refusal);
      }
    }
    grower.meet(unmapped);
    while (true) {
      Set<MappingKey> unmet = new LinkedHashSet<>();
      PreparedBatch prepared = convert(changes, keys, mappings(distinct), unmet);
      if (unmet.isEmpty()) {
        return prepared;
      }
      grower.meet(unmet);
    }
  }

  /** Changes no table, and so leaves the transaction open. */
  Optional<PreparedBatch> prepareIfAllFit(List<Routed> changes) {
    Map<MappingKey, MappingKey> interned = new LinkedHashMap<>();
    List<MappingKey> keys = keys(changes, interned);
    if (interned.keySet().stream().anyMatch(key -> tables.mapping(key) == null)) {
      return Optional.empty();
    }
    Set<MappingKey> unmet = new HashSet<>();
    return Optional.of(convert(changes, keys, mappings(interned.keySet()), unmet))
        .filter(prepared -> unmet.isEmpty() && prepared.refused().isEmpty());
  }

  /** The key of each change, with one object for all equal keys. */
  private List<MappingKey> keys(List<Routed> changes, Map<MappingKey, MappingKey> distinct) {
    List<MappingKey> keys = new ArrayList<>(changes.size());
    Map<Target, Optional<CachedTable>> found = new HashMap<>();
    for (Routed routed : changes) {
      Optional<CachedTable> table = found.computeIfAbsent(routed.target(), tables::findIfAllowed);
      // A change from before a repair must not grow the table.
      MappingKey key =
          table.isPresent() && table.get().isBelowFloor(routed)
              ? new MappingKey(routed.target(), SchemaRequirement.NOTHING)
              : MappingKey.of(routed);
      keys.add(distinct.computeIfAbsent(key, first -> first));
    }
    return keys;
  }

  private IdentityHashMap<MappingKey, Mapped> mappings(Set<MappingKey> keys) {
    List<MappingKey> usable = keys.stream().filter(key -> grower.refusalOf(key) == null).toList();
    // Finding one target can replace the table that another shares, so all are found first.
    for (MappingKey key : usable) {
      tables.find(key.target());
    }
    IdentityHashMap<MappingKey, Mapped> mappings = new IdentityHashMap<>();
    for (MappingKey key : usable) {
      Mapped mapped = tables.mapping(key);
      mappings.put(key, mapped != null ? mapped : tables.map(key, grower.met(key)));
    }
    return mappings;
  }

  private PreparedBatch convert(
      List<Routed> changes,
      List<MappingKey> keys,
      IdentityHashMap<MappingKey, Mapped> mappings,
      Set<MappingKey> unmet) {
    PreparedBatch prepared = new PreparedBatch(new ArrayList<>(changes.size()), new ArrayList<>());

    for (int i = 0; i < changes.size(); i++) {
      Routed routed = changes.get(i);
      Mapped mapped = mappings.get(keys.get(i));
      Refusal refusal = null;
      try {
        if (mapped == null) {
          refusal = Objects.requireNonNull(grower.refusalOf(keys.get(i)));
        } else {
          mapped.addEdits(routed, prepared.edits());
        }
      } catch (Refusal e) {
        refusal = e;
      } catch (RowMapper.MustGrow e) {
        MappingKey key = new MappingKey(routed.target(), e.requirement());
        if (grower.hasTried(key)) {
          refusal = Objects.requireNonNullElse(grower.refusalOf(key), e.otherwise());
        } else {
          unmet.add(key);
        }
      }
      if (refusal != null) {
        String table = mapped == null ? null : mapped.table().table().name();
        prepared.refused().add(DeadLetter.of(routed.original(), table, refusal));
      }
    }
    return prepared;
  }
}
