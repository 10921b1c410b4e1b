package io.tailrace.sql.catalog;

import io.tailrace.engine.DeadLetterStore;
import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When to try again each set-aside record that may only have come too early. */
record RetrySchedule(Sql sql, Statements statements) {
  /** How often a costly record is tried without a pause. */
  private static final int EAGER_TRIES = 16;

  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
  private static final Field TRIES = new Field("tries", ColumnType.INT64);

  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_retries",
          1,
          List.of(
              RejectedStore.ID,
              new Field("table_name", OwnTable.NAME),
              TRIES,
              new Field("tried_at", ColumnType.INT64),
              new Field("due_at", ColumnType.INT64)),
          List.of("table_name", "tried_at"));

  /** Notes a try of each of these records. */
  void tried(List<DeadLetterStore.Addition> records) throws SQLException {
    List<String> ids = records.stream().map(each -> each.record().id()).toList();
    Map<Object, Long> tries = new HashMap<>();
    for (@Nullable Object[] row :
        statements.select(
            TABLE.relation(), List.of(RejectedStore.ID, TRIES), OwnTable.keys(ids), Locking.NONE)) {
      tries.put(row[0], (Long) row[1]);
    }
    long now = System.currentTimeMillis();
    List<@Nullable Object[]> rows = new ArrayList<>();
    records.forEach(
        each -> {
          String id = each.record().id();
          long next = tries.getOrDefault(id, 0L) + 1;
          long count =
              switch (each.retry()) {
                case AT_ONCE -> 0;
                case AFTER_PAUSE -> Math.max(next, EAGER_TRIES);
                default -> next;
              };
          // 0 is due by every function's clock.
          long due =
              count < EAGER_TRIES
                  ? 0
                  : now
                      + Math.min(
                          1000L << Math.min(count - EAGER_TRIES, 20), LONGEST_PAUSE.toMillis());
          rows.add(new Object[] {id, each.table(), count, now, due});
        });
    statements.upsert(TABLE.relation(), TABLE.fields(), rows);
  }

  void remove(Collection<String> ids) throws SQLException {
    statements.delete(TABLE.relation(), OwnTable.keys(ids));
    statements.flush();
  }

  Map<String, Instant> nextTries() throws SQLException {
    Map<String, Instant> next = new HashMap<>();
    sql.query(
        "SELECT table_name, min(due_at) FROM tailrace_retries GROUP BY table_name",
        row -> next.put(row.getString(1), Instant.ofEpochMilli(row.getLong(2))));
    return next;
  }

  List<String> due(String table, int most) throws SQLException {
    return sql.query(
        "SELECT id FROM tailrace_retries WHERE table_name = ? AND due_at <= ? ORDER BY tried_at LIMIT ?",
        List.of(table, System.currentTimeMillis(), most),
        row -> row.getString(1));
  }
}
