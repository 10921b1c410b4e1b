package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.TableEdit;
import io.tailrace.merge.Erasures;
import io.tailrace.merge.TableStore;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.sql.RowLinks.Parent;
import io.tailrace.storage.Locking;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the rows that came before their parents, at far less cost than trying each. */
record EarlyRows(RowLinks links) {
  /** The edits that need a parent which is neither stored nor among the others that can apply. */
  List<TableEdit> among(List<TableEdit> edits) {
    List<TableEdit> children =
        newRows(
            RowLinks.lastRows(edits).stream()
                .filter(edit -> !links.needs(edit).isEmpty())
                .toList());
    Set<Parent> absent = links.notStored(children);
    if (absent.isEmpty()) {
      return List.of();
    }
    Map<Parent, Integer> providers = new HashMap<>();
    edits.forEach(
        edit -> links.provides(edit).forEach(parent -> providers.merge(parent, 1, Integer::sum)));
    Map<Parent, List<TableEdit>> needers = new HashMap<>();
    for (TableEdit child : children) {
      links
          .needs(child)
          .forEach(
              parent -> needers.computeIfAbsent(parent, first -> new ArrayList<>()).add(child));
    }
    Deque<Parent> lacking = new ArrayDeque<>(absent);
    lacking.removeIf(providers::containsKey);
    Set<TableEdit> early = RowLinks.identitySet();
    while (!lacking.isEmpty()) {
      for (TableEdit child : needers.getOrDefault(lacking.remove(), List.of())) {
        for (Parent parent : early.add(child) ? links.provides(child) : List.<Parent>of()) {
          if (providers.merge(parent, -1, Integer::sum) == 0 && absent.contains(parent)) {
            lacking.add(parent);
          }
        }
      }
    }
    return edits.stream().filter(early::contains).toList();
  }

  /** Leaves out the edits that may be stale, since those need no parent. */
  private List<TableEdit> newRows(List<TableEdit> edits) {
    List<TableEdit> fresh = new ArrayList<>();
    edits.stream()
        .collect(Collectors.groupingBy(TableEdit::table))
        .forEach(
            (table, own) -> {
              Map<Key, Position> stored =
                  positions(table, own.stream().map(each -> each.edit().rowKey()).toList());
              for (TableEdit each : own) {
                Edit edit = each.edit();
                Position last = stored.getOrDefault(edit.rowKey(), Position.NONE);
                if ((last.equals(Position.NONE) || Precedence.supersedes(edit.position(), last))
                    && !table.state().isTruncated(edit.source(), edit.position())) {
                  fresh.add(each);
                }
              }
            });
    return fresh;
  }

  private Map<Key, Position> positions(CachedTable table, List<Key> keys) {
    TableStore store = new JdbcTableStore(links.sql(table).session(), table.layout());
    Map<Key, Position> positions =
        new HashMap<>(new Erasures(store, table.state()).erasedUpTo(keys));
    positions.putAll(store.readDeletes(keys, Locking.NONE));
    store
        .read(keys, new int[0], Locking.NONE)
        .forEach(row -> positions.put(table.layout().keyOf(row.cells()), row.version().position()));
    return positions;
  }
}
