package io.tailrace.sql;

import io.tailrace.schema.Table;
import io.tailrace.sql.catalog.JdbcCatalog;
import io.tailrace.sql.catalog.RejectedStore;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Removes old markers, a few at a time, from all tables, whether or not they are being written. */
final class MarkerExpiry {
  private static final Duration PAUSE = Duration.ofMinutes(1);

  /** More than one batch can add, so pruning keeps up. */
  private static final int MOST_AT_ONCE = 50_000;

  private Instant due = Instant.MIN;

  void runIfDue(JdbcCatalog catalog, Duration retention) throws SQLException {
    Instant now = Instant.now();
    if (due.isAfter(now) || !catalog.isCurrent()) {
      return;
    }
    due = now.plus(PAUSE);
    List<Long> tables = catalog.markers().tablesWithMarkersBefore(now.minus(retention));
    Map<Long, Instant> waiting = tables.isEmpty() ? Map.of() : firstSetAside(catalog);
    int left = MOST_AT_ONCE;
    for (long table : tables) {
      // Replaying a set-aside record must not revive a row whose delete has been forgotten.
      left -=
          catalog.markers().prune(table, waiting.getOrDefault(table, now).minus(retention), left);
      if (left == 0) {
        due = now;
        return;
      }
    }
  }

  /** When the oldest set-aside record of each table's sources came, by the table's id. */
  private static Map<Long, Instant> firstSetAside(JdbcCatalog catalog) throws SQLException {
    Map<String, RejectedStore.Backlog> backlogs = catalog.rejected().backlogs();
    Map<Long, Instant> first = new HashMap<>();
    for (Table table : backlogs.isEmpty() ? List.<Table>of() : catalog.definitions()) {
      table.sources().stream()
          .map(source -> backlogs.get(source.toString()))
          .filter(Objects::nonNull)
          .map(RejectedStore.Backlog::since)
          .min(Comparator.naturalOrder())
          .ifPresent(since -> first.put(table.id(), since));
    }
    return first;
  }
}
