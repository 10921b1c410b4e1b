package io.tailrace.sql;

import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import io.tailrace.sql.catalog.JdbcCatalog;
import io.tailrace.sql.catalog.RejectedStore.Backlog;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Removes old markers, a few at a time, from the tables that are being written. */
final class MarkerExpiry {
  private static final Duration PAUSE = Duration.ofMinutes(1);

  /** More than one batch can add, so pruning keeps up. */
  private static final int MOST_AT_ONCE = 50_000;

  private final Map<Long, Instant> due = new HashMap<>();

  void runIfDue(JdbcCatalog catalog, List<Table> tables, Duration retention) throws SQLException {
    Instant now = Instant.now();
    List<Table> dueTables =
        tables.stream().filter(t -> !due.getOrDefault(t.id(), now).isAfter(now)).toList();
    if (dueTables.isEmpty()) {
      return;
    }
    dueTables.forEach(table -> due.put(table.id(), now.plus(PAUSE)));
    Map<String, Backlog> backlogs = catalog.rejected().backlogs();
    for (Table table : dueTables) {
      // Replaying a set-aside record must not revive a row whose delete has been forgotten.
      Instant oldest = now;
      for (SourceTable source : table.sources()) {
        Backlog backlog = backlogs.get(source.toString());
        oldest = backlog != null && backlog.since().isBefore(oldest) ? backlog.since() : oldest;
      }
      if (catalog.markers().prune(table.id(), oldest.minus(retention), MOST_AT_ONCE)
          == MOST_AT_ONCE) {
        due.remove(table.id());
      }
    }
  }
}
