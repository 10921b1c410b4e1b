package io.tailrace.apply;

import io.tailrace.evolve.Need;
import io.tailrace.fold.Edit;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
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
final class Preparer {
  /** An edit with its table. */
  record Step(KnownTable table, Edit edit) {}

  /** A batch's edits in the order of delivery, and its records that no table can take. */
  record Prepared(List<Step> steps, List<SetAside> setAside) {}

  private final Session session;
  private final Tables tables;
  private final Report report;
  private final Set<Lane> tried = new HashSet<>();
  private final Map<Lane, Refusal> refused = new HashMap<>();

  /** DDL goes in the report at once, since it stays even if the batch then fails. */
  Preparer(Session session, Tables tables, Report report) {
    this.session = session;
    this.tables = tables;
    this.report = report;
  }

  Prepared prepare(Batch batch) throws SQLException {
    Optional<Prepared> ready = batch.headStart.prepared();
    return ready.isPresent() ? ready.get() : prepare(batch.changes);
  }

  Prepared prepare(List<Routed> changes) throws SQLException {
    Map<Lane, Lane> interned = new LinkedHashMap<>();
    List<Lane> lanes = lanes(changes, interned);
    Set<Lane> distinct = interned.keySet();
    List<Lane> unbound = new ArrayList<>();
    for (Lane lane : distinct) {
      try {
        if (tables.binding(session, lane) == null) {
          unbound.add(lane);
        }
      } catch (Refusal refusal) {
        refused.put(lane, refusal);
      }
    }
    meet(unbound);
    while (true) {
      Set<Lane> unmet = new LinkedHashSet<>();
      Prepared prepared = convert(changes, lanes, bindings(distinct), unmet);
      if (unmet.isEmpty()) {
        return prepared;
      }
      meet(unmet);
    }
  }

  /** The lane of each change, with one object for all equal lanes. */
  private static List<Lane> lanes(List<Routed> changes, Map<Lane, Lane> distinct) {
    List<Lane> lanes = new ArrayList<>(changes.size());
    for (Routed routed : changes) {
      Lane lane = Lane.of(routed);
      lanes.add(distinct.computeIfAbsent(lane, first -> first));
    }
    return lanes;
  }

  /** Meets each table's needs together, and if that is refused, one by one to see which. */
  private void meet(Collection<Lane> lanes) throws SQLException {
    Map<Target, List<Need>> needs = new LinkedHashMap<>();
    for (Lane lane : lanes) {
      if (tried.add(lane) && !lane.need().equals(Need.NOTHING)) {
        needs.computeIfAbsent(lane.target(), target -> new ArrayList<>()).add(lane.need());
      }
    }
    for (Map.Entry<Target, List<Need>> entry : needs.entrySet()) {
      try {
        grow(entry.getKey(), entry.getValue());
      } catch (Refusal ofSome) {
        for (Need need : entry.getValue()) {
          try {
            grow(entry.getKey(), List.of(need));
          } catch (Refusal refusal) {
            refused.put(new Lane(entry.getKey(), need), refusal);
          }
        }
      }
    }
  }

  private void grow(Target target, List<Need> needs) throws SQLException {
    List<Need> all = new ArrayList<>(List.of(new Need.Source(target.source())));
    all.addAll(needs);
    tables.grow(session, target, all, report);
  }

  private IdentityHashMap<Lane, Binding> bindings(Set<Lane> lanes) throws SQLException {
    List<Lane> usable = lanes.stream().filter(lane -> !refused.containsKey(lane)).toList();
    // Finding one target can replace the table that another shares, so all are found first.
    for (Lane lane : usable) {
      tables.find(session, lane.target());
    }
    IdentityHashMap<Lane, Binding> bindings = new IdentityHashMap<>();
    for (Lane lane : usable) {
      Binding binding = tables.binding(session, lane);
      bindings.put(lane, binding != null ? binding : tables.bind(session, lane));
    }
    return bindings;
  }

  private Prepared convert(
      List<Routed> changes,
      List<Lane> lanes,
      IdentityHashMap<Lane, Binding> bindings,
      Set<Lane> unmet) {
    Prepared prepared = new Prepared(new ArrayList<>(changes.size()), new ArrayList<>());

    for (int i = 0; i < changes.size(); i++) {
      Routed routed = changes.get(i);
      Binding binding = bindings.get(lanes.get(i));
      Refusal refusal = null;
      try {
        if (binding == null) {
          refusal = Objects.requireNonNull(refused.get(lanes.get(i)));
        } else {
          binding.addSteps(routed, prepared.steps());
        }
      } catch (Refusal e) {
        refusal = e;
      } catch (Binding.Unmet e) {
        Lane lane = new Lane(routed.target(), e.need());
        if (tried.contains(lane)) {
          refusal = refused.getOrDefault(lane, e.otherwise());
        } else {
          unmet.add(lane);
        }
      }
      if (refusal != null) {
        String table = binding == null ? null : binding.known().table().name();
        prepared.setAside().add(SetAside.of(routed.original(), table, refusal));
      }
    }
    return prepared;
  }
}
