package io.tailrace.apply;

import io.tailrace.apply.Preparer.Step;
import io.tailrace.catalog.Progress;
import io.tailrace.catalog.ProgressStore;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Edit;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** The tables that one transaction writes, and their gates. */
final class Works {
  private final Session session;
  private final Caution caution;

  /** By id, since every writer must take the gates in one order. */
  private final Map<Long, TableWork> works = new TreeMap<>();

  Works(Session session, Caution caution) {
    this.session = session;
    this.caution = caution;
  }

  Collection<TableWork> all() {
    return works.values();
  }

  /** Takes the gates that these steps need. Nothing may have been written yet. */
  void takeGates(List<Step> steps) throws SQLException {
    List<Long> exclusive = new ArrayList<>();
    for (Map.Entry<KnownTable, List<Edit>> entry : byTable(steps).entrySet()) {
      TableWork work = new TableWork(session, entry.getKey(), caution, entry.getValue());
      works.put(work.table().id(), work);
      if (work.isExclusive()) {
        exclusive.add(work.table().id());
      }
    }
    exclusive.sort(null);
    Map<Long, Progress> latest = session.catalog().progress().read(exclusive, Locking.FOR_UPDATE);
    for (Long id : exclusive) {
      work(id).startFrom(latest.get(id));
    }
  }

  /**
   * Queues what these steps come to.
   *
   * @throws Conflict if they need a gate that was not taken at the start
   */
  void write(List<Step> steps, Report report) throws SQLException {
    for (Map.Entry<KnownTable, List<Edit>> entry : byTable(steps).entrySet()) {
      List<Edit> edits = entry.getValue();
      TableWork work = works.get(entry.getKey().table().id());
      if (work == null) {
        work = new TableWork(session, entry.getKey(), caution, edits);
        if (work.isExclusive()) {
          throw new Conflict(Caution.EXCLUSIVE);
        }
        works.put(work.table().id(), work);
      } else if (!work.isExclusive() && TableWork.needsGate(work.table(), edits)) {
        throw new Conflict(Caution.EXCLUSIVE);
      }
      work.write(edits, report);
    }
  }

  /** Opens and closes the gaps that decoders found. */
  void note(Map<KnownTable, List<Batch.GapNote>> gaps) throws Conflict {
    for (Map.Entry<KnownTable, List<Batch.GapNote>> entry : gaps.entrySet()) {
      long id = entry.getKey().table().id();
      if (!works.containsKey(id)) {
        works.put(id, new TableWork(session, entry.getKey(), Caution.BLIND, List.of()));
      }
      entry.getValue().forEach(work(id)::note);
    }
  }

  private static Map<KnownTable, List<Edit>> byTable(List<Step> steps) {
    Map<KnownTable, List<Edit>> edits = new LinkedHashMap<>();
    for (Step step : steps) {
      edits.computeIfAbsent(step.table(), table -> new ArrayList<>()).add(step.edit());
    }
    edits.replaceAll((table, list) -> KeyChanges.withoutNeedlessLinks(list));
    return edits;
  }

  /** Returns what puts the tables' progress back as it is now, to go with a savepoint. */
  Runnable undoPoint() {
    Map<Long, TableWork> present = Map.copyOf(works);
    List<Runnable> undos = present.values().stream().map(TableWork::undoPoint).toList();
    return () -> {
      works.keySet().retainAll(present.keySet());
      undos.forEach(Runnable::run);
    };
  }

  /**
   * Replaces each table's progress, first making sure of what others have committed meanwhile.
   *
   * @return whether others have
   */
  boolean passGates(List<Step> steps) throws SQLException {
    ProgressStore store = session.catalog().progress();
    Map<Long, BooleanSupplier> passed = new LinkedHashMap<>();
    for (TableWork work : works.values()) {
      passed.put(work.table().id(), store.replace(work.table().id(), work.progress()));
    }
    session.statements().flush();
    passed.values().removeIf(BooleanSupplier::getAsBoolean);
    Map<Long, Progress> latest = store.read(passed.keySet(), Locking.FOR_UPDATE);
    for (Long id : passed.keySet()) {
      TableWork work = work(id);
      work.catchUp(
          latest.get(id),
          steps.stream()
              .filter(step -> step.table().equals(work.known()))
              .map(Step::edit)
              .toList());
      store.replace(id, work.progress());
    }
    return !passed.isEmpty();
  }

  private TableWork work(long id) {
    return Objects.requireNonNull(works.get(id));
  }
}
