package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.TableEdit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.RowLinks.Parent;
import io.tailrace.storage.Locking;
import io.tailrace.storage.RowImage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds refused rows that wait for each other, so that no order lets them in: new rows that refer
 * to each other, and stored rows that exchange unique values.
 */
final class RowCycles {
  private final RowLinks links;
  private final List<TableEdit> edits;
  private final List<Set<Integer>> waitsFor = new ArrayList<>();
  private final List<Set<Integer>> awaitedBy = new ArrayList<>();
  private final Set<TableEdit> stored = RowLinks.identitySet();
  private final IdentityHashMap<TableEdit, List<int[]>> contested = new IdentityHashMap<>();

  RowCycles(RowLinks links, List<TableEdit> refused) {
    this.links = links;
    edits = RowLinks.lastRows(refused);
    for (int i = 0; i < edits.size(); i++) {
      waitsFor.add(new HashSet<>());
      awaitedBy.add(new HashSet<>());
    }
    linkChildren();
    IntStream.range(0, edits.size())
        .boxed()
        .collect(Collectors.groupingBy(i -> edits.get(i).table()))
        .forEach(this::linkUniqueValues);
  }

  boolean isStored(TableEdit edit) {
    return stored.contains(edit);
  }

  /** The places of each unique index in which the edit's stored row has what another one wants. */
  List<int[]> contested(TableEdit edit) {
    return contested.getOrDefault(edit, List.of());
  }

  private void linkChildren() {
    Set<Parent> absent = links.notStored(edits);
    Map<Parent, Integer> providers = new HashMap<>();
    for (int i = 0; i < edits.size(); i++) {
      for (Parent parent : links.provides(edits.get(i))) {
        providers.put(parent, i);
      }
    }
    for (int i = 0; i < edits.size(); i++) {
      for (Parent parent : links.needs(edits.get(i))) {
        link(i, absent.contains(parent) ? providers.get(parent) : null);
      }
    }
  }

  private void linkUniqueValues(CachedTable table, List<Integer> own) {
    TableSql sql = links.sql(table);
    List<int[]> indexes =
        table.table().indexes().stream()
            .filter(TableDescription.Index::unique)
            .map(index -> sql.places(index.columns()))
            .filter(places -> IntStream.of(places).allMatch(place -> place >= 0))
            .toList();
    Map<Key, Integer> byKey = new HashMap<>();
    own.forEach(i -> byKey.put(edits.get(i).edit().rowKey(), i));
    int[] wanted = indexes.stream().flatMapToInt(IntStream::of).toArray();
    Map<Integer, RowImage> rows = new HashMap<>();
    for (RowImage row :
        new JdbcTableStore(sql.session(), table.layout())
            .read(byKey.keySet(), wanted, Locking.FOR_UPDATE)) {
      Optional.ofNullable(byKey.get(table.layout().keyOf(row.cells())))
          .ifPresent(i -> rows.put(i, row));
    }
    rows.keySet().forEach(i -> stored.add(edits.get(i)));
    for (int[] index : indexes) {
      Map<Key, Integer> holders = new HashMap<>();
      rows.forEach(
          (i, row) -> RowLinks.values(row.cells(), index).ifPresent(held -> holders.put(held, i)));
      for (int i : own) {
        Integer holder =
            RowLinks.values(edits.get(i).edit().after(), index).map(holders::get).orElse(null);
        if (holder != null && link(i, holder)) {
          contested.computeIfAbsent(edits.get(holder), first -> new ArrayList<>()).add(index);
        }
      }
    }
  }

  private boolean link(int waiter, @Nullable Integer awaited) {
    if (awaited == null || awaited == waiter) {
      return false;
    }
    waitsFor.get(waiter).add(awaited);
    awaitedBy.get(awaited).add(waiter);
    return true;
  }

  /** The groups of edits that can be written only together. */
  List<List<TableEdit>> groups() {
    Set<Integer> left =
        IntStream.range(0, edits.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
    // A row on a cycle both waits and is awaited, however many others are taken away.
    Deque<Integer> doubted = new ArrayDeque<>(left);
    while (!doubted.isEmpty()) {
      int row = doubted.remove();
      if ((waitsFor.get(row).isEmpty() || awaitedBy.get(row).isEmpty()) && left.remove(row)) {
        waitsFor.get(row).forEach(other -> awaitedBy.get(other).remove(row));
        awaitedBy.get(row).forEach(other -> waitsFor.get(other).remove(row));
        neighbours(row).forEach(doubted::add);
      }
    }
    List<List<TableEdit>> groups = new ArrayList<>();
    for (int first : List.copyOf(left)) {
      if (!left.remove(first)) {
        continue;
      }
      List<Integer> group = new ArrayList<>(List.of(first));
      for (int next = 0; next < group.size(); next++) {
        neighbours(group.get(next)).filter(left::remove).forEach(group::add);
      }
      groups.add(group.stream().sorted().map(edits::get).toList());
    }
    return groups;
  }

  private Stream<Integer> neighbours(int row) {
    return Stream.concat(waitsFor.get(row).stream(), awaitedBy.get(row).stream());
  }
}
