package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.DeadLetter;
import io.tailrace.engine.DeadLetter.Retry;
import io.tailrace.engine.Report;
import io.tailrace.engine.TableEdit;
import io.tailrace.model.Change;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes a batch into tables whose constraints tie rows together, and finds the rows that must
 * wait.
 */
record RelatedRows(RowLinks links, WrittenTables tables, Report report) {
  /**
   * Returns the records that could not be written.
   *
   * @param sent how many of the edits are on their way already, and so keep their places
   * @param tryEach writes those of a batch's edits that the tables accept, and returns the rest
   */
  List<DeadLetter> write(
      List<TableEdit> all, int sent, Function<List<TableEdit>, List<DeadLetter>> tryEach) {
    // A failure among the edits that are on their way would fail every look-up.
    List<TableEdit> early = sent == 0 ? new EarlyRows(links).among(all) : List.of();
    Set<TableEdit> untried = RowLinks.identitySet();
    Set<CachedTable> sampled = new HashSet<>();
    // One row of each table is tried all the same, in case a trigger provides its parent.
    early.stream().filter(edit -> !sampled.add(edit.table())).forEach(untried::add);
    List<TableEdit> tried = all.stream().filter(edit -> !untried.contains(edit)).toList();
    List<DeadLetter> refused =
        new ArrayList<>(tryEach.apply(sent == 0 ? parentsFirst(tried) : tried));
    Set<Change> waitingForParents = originals(early);
    if (refused.size() > 1) {
      Set<Change> written = originals(writeCycles(editsOf(refused, tried, waitingForParents)));
      refused.removeIf(record -> written.contains(record.change()));
    }
    Set<String> untied = refused.isEmpty() ? Set.of() : untiedTables(all);
    refused.replaceAll(
        record ->
            waitingForParents.contains(record.change())
                ? record.retried(Retry.AT_ONCE)
                : untied.contains(record.table()) ? record.retried(Retry.AFTER_PAUSE) : record);
    early.stream().filter(untried::contains).map(RelatedRows::setAside).forEach(refused::add);
    return refused;
  }

  private Set<String> untiedTables(List<TableEdit> edits) {
    return edits.stream()
        .map(TableEdit::table)
        .distinct()
        .filter(table -> !links.tiesRows(table))
        .map(table -> table.table().name())
        .collect(Collectors.toSet());
  }

  /** The edits of the records that have just one, and that just one table refused. */
  private static List<TableEdit> editsOf(
      List<DeadLetter> refused, List<TableEdit> edits, Set<Change> except) {
    IdentityHashMap<Change, List<String>> refusers = new IdentityHashMap<>();
    refused.forEach(
        record ->
            refusers
                .computeIfAbsent(record.change(), first -> new ArrayList<>())
                .add(record.table()));
    return edits.stream()
        .filter(edit -> List.of(edit.table().table().name()).equals(refusers.get(original(edit))))
        .filter(edit -> edit.edit().otherKey() == null && !except.contains(original(edit)))
        .toList();
  }

  private List<TableEdit> writeCycles(List<TableEdit> refused) {
    RowCycles cycles = new RowCycles(links, refused);
    CycleWriter writer = new CycleWriter(links, cycles, tables);
    List<TableEdit> written = new ArrayList<>();
    for (List<TableEdit> group : cycles.groups()) {
      if (writer.write(group, report)) {
        written.addAll(group);
      }
    }
    return written;
  }

  /** Deletes need the opposite order, so a batch with any keeps that of its delivery. */
  private List<TableEdit> parentsFirst(List<TableEdit> edits) {
    if (edits.stream().anyMatch(edit -> edit.edit().after() == null)) {
      return edits;
    }
    Map<String, List<TableEdit>> byTable = new LinkedHashMap<>();
    edits.forEach(
        edit ->
            byTable
                .computeIfAbsent(links.sql(edit.table()).table(), first -> new ArrayList<>())
                .add(edit));
    List<TableEdit> ordered = new ArrayList<>(edits.size());
    List.copyOf(byTable.keySet()).forEach(table -> addAfterParents(table, byTable, ordered));
    return ordered;
  }

  private void addAfterParents(
      String table, Map<String, List<TableEdit>> left, List<TableEdit> ordered) {
    List<TableEdit> own = left.remove(table);
    if (own != null) {
      links
          .parentTables(own.get(0).table())
          .forEach(parent -> addAfterParents(parent, left, ordered));
      ordered.addAll(own);
    }
  }

  private static DeadLetter setAside(TableEdit edit) {
    String table = edit.table().table().name();
    Refusal why =
        new Refusal(
            Reason.REFUSED,
            "a foreign key of %s refers to a row that has not come yet.".formatted(table));
    return DeadLetter.of(original(edit), table, why).retried(Retry.AT_ONCE);
  }

  private static Set<Change> originals(List<TableEdit> edits) {
    Set<Change> changes = Collections.newSetFromMap(new IdentityHashMap<>());
    edits.forEach(edit -> changes.add(original(edit)));
    return changes;
  }

  private static Change original(TableEdit edit) {
    return edit.edit().routed().original();
  }
}
