package io.tailrace.reports.spectrum;

import java.time.LocalDate;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The queries that started on one UTC day. With none, it records that nothing was scanned. */
record Day(LocalDate date, ScanView view, List<Query> queries) {
  static Day of(LocalDate date, ScanView view, Collection<Query> queries) {
    return new Day(date, view, queries.stream().sorted(Comparator.comparing(Query::id)).toList());
  }

  /** Adds a later reading, which may have gained some queries and forgotten others. */
  Day mergedWith(Day later) {
    if (!view.sharesIdsWith(later.view)) {
      return later.billedBytes() > billedBytes() ? later : this;
    }
    Map<Long, Query> byId = new HashMap<>();
    queries.forEach(query -> byId.put(query.id(), query));
    later.queries.forEach(query -> byId.merge(query.id(), query, Day::fuller));
    return of(date, queries.isEmpty() ? later.view : view, byId.values());
  }

  /**
   * A query that ran over midnight seems to start a day late once the view has forgotten its first
   * rows. This leaves such queries to the day that already has them.
   */
  Day withoutQueriesOf(Day before) {
    if (!view.sharesIdsWith(before.view)) {
      return this;
    }
    Set<Long> known = before.queries.stream().map(Query::id).collect(Collectors.toSet());
    return new Day(
        date, view, queries.stream().filter(query -> !known.contains(query.id())).toList());
  }

  Extent extent() {
    return new Extent(queries.size(), queries.stream().mapToLong(Query::scannedBytes).sum());
  }

  long billedBytes() {
    return queries.stream().mapToLong(Query::billedBytes).sum();
  }

  private static Query fuller(Query kept, Query later) {
    long gain = later.scannedBytes() - kept.scannedBytes();
    return gain > 0 || (gain == 0 && later.aborted() && !kept.aborted()) ? later : kept;
  }

  /** Enough to tell that a day has not changed, without fetching its queries. */
  record Extent(long queries, long scannedBytes) {
    static final Extent EMPTY = new Extent(0, 0);
  }
}
