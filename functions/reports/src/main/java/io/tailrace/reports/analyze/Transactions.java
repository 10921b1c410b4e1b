package io.tailrace.reports.analyze;

import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.reports.analyze.Analysis.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the largest transactions. The parts of one lie in several partitions or files, so the most
 * recent ones stay open for more, and only the largest of the rest are kept.
 */
final class Transactions {
  private static final int MOST_OPEN = 100_000;
  private static final int MOST_KEPT = 100;
  private static final int LISTED = 10;
  private static final int PATIENCE = 100;
  private static final Comparator<Group> LARGEST_FIRST =
      Comparator.<Group>comparingLong(group -> -group.changes)
          .thenComparingLong(group -> group.time);

  private static final class Group {
    private final TransactionId id;
    private final long time;
    private final List<TableProfile> tables = new ArrayList<>(1);
    private long changes;

    Group(TransactionId id, long time) {
      this.id = id;
      this.time = time;
    }
  }

  private final Map<TransactionId, Group> open = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<TransactionId, Group> kept = new LinkedHashMap<>();
  private final Map<TableProfile, Long> missesInARow = new HashMap<>();
  private long smallestKept = 1;
  private Optional<TransactionId> lastPlace = Optional.empty();
  private Optional<TransactionId> lastId = Optional.empty();

  void add(Change change, TableProfile table) {
    identify(change, table).ifPresent(id -> count(group(id, change.position()), table));
  }

  /** Changes at one place are of one transaction, so only the first has its record read again. */
  private Optional<TransactionId> identify(Change change, TableProfile table) {
    String server = change.table().server();
    Optional<TransactionId> place = TransactionId.ofLog(server, change.position());
    if (place.isEmpty() || !place.equals(lastPlace)) {
      lastPlace = place;
      lastId =
          statedId(change, table)
              .map(id -> new TransactionId(server, id, "the source's transaction id"))
              .or(() -> place)
              .or(() -> TransactionId.ofTime(server, change.position()));
    }
    return lastId;
  }

  /** Looking costs more than decoding, so a table whose records name none is only sampled. */
  private Optional<String> statedId(Change change, TableProfile table) {
    long misses = missesInARow.getOrDefault(table, 0L);
    Optional<String> id =
        misses < PATIENCE || misses % PATIENCE == 0
            ? StatedTransaction.of(change)
            : Optional.empty();
    missesInARow.put(table, id.isPresent() ? 0 : misses + 1);
    return id;
  }

  private Group group(TransactionId id, Position position) {
    Group group = kept.get(id);
    return group != null ? group : open.computeIfAbsent(id, key -> new Group(id, position.time()));
  }

  private void count(Group group, TableProfile table) {
    group.changes++;
    if (!group.tables.contains(table)) {
      group.tables.add(table);
    }
    if (open.size() > MOST_OPEN) {
      Group idle = open.values().iterator().next();
      open.remove(idle.id);
      keepIfLarge(idle);
    }
  }

  private void keepIfLarge(Group group) {
    if (group.changes > smallestKept) {
      kept.put(group.id, group);
    }
    if (kept.size() > MOST_KEPT) {
      Group smallest = Collections.max(kept.values(), LARGEST_FIRST);
      kept.remove(smallest.id);
      smallestKept = smallest.changes;
    }
  }

  List<Transaction> largest(Function<TableProfile, String> names) {
    return Stream.concat(kept.values().stream(), open.values().stream())
        .filter(group -> group.changes > 1)
        .sorted(LARGEST_FIRST)
        .limit(LISTED)
        .map(
            group ->
                new Transaction(
                    group.id.id(),
                    group.id.groupedBy(),
                    group.time == Position.UNKNOWN ? "" : Timeline.text(group.time),
                    group.changes,
                    group.tables.stream().map(names).toList()))
        .toList();
  }
}
