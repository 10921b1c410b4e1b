package io.tailrace.source;

import io.tailrace.model.Digest;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.SourceTable;
import io.tailrace.storage.Floor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Probes PostgreSQL. */
final class PostgresProbe implements ServerProbe {

  private static final int LOOKS = 40;
  private static final long PAUSE_MILLIS = 50;

  private static final String FAMILY =
      "SELECT to_regclass(?) UNION SELECT relid FROM pg_partition_tree(to_regclass(?))";

  private static final String WRITERS =
      "SELECT virtualtransaction FROM pg_locks WHERE mode = 'RowExclusiveLock' AND granted"
          + " AND relation IN ("
          + FAMILY
          + ")";

  private static final String CAPTURED_WRITERS =
      WRITERS
          + " INTERSECT SELECT virtualtransaction FROM pg_locks JOIN pg_class c ON c.oid = relation"
          + " WHERE mode = 'RowExclusiveLock' AND relname = 'tailrace_changes'";
  private static final String SHAPE =
      """
      SELECT concat_ws(' ', c.oid, c.relfilenode, a.attnum, a.attname, a.atttypid, a.atttypmod,
        (SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
        ARRAY(SELECT enumlabel FROM pg_enum
          WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype) ORDER BY oid))
      FROM pg_class c
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      JOIN pg_type t ON t.oid = a.atttypid
      WHERE c.oid IN (%s) ORDER BY c.oid, a.attnum
      """
          .formatted(FAMILY);

  private final Database database;
  private final long systemId;
  private final boolean showsLog;

  PostgresProbe(Database database) {
    this.database = database;
    systemId =
        database
            .tryQuery("SELECT system_identifier FROM pg_control_system()", row -> row.getLong(1))
            .orElse(0L);
    showsLog = database.tryQuery("SELECT pg_current_wal_insert_lsn()", row -> true).isPresent();
  }

  @Override
  public String identity() {
    return systemId == 0 ? "" : systemId + " " + database.name();
  }

  @Override
  public Floor floor() {
    String query =
        "SELECT %s, extract(epoch FROM clock_timestamp()) * 1e6, extract(epoch FROM pg_postmaster_start_time())"
            .formatted(showsLog ? "pg_current_wal_insert_lsn() - '0/0'" : "0");
    return database.queryOne(query, this::floor);
  }

  private Floor floor(ResultSet row) throws SQLException {
    long place = row.getLong(1);
    Log log =
        place == 0 ? null : new Log(Position.id("postgresql"), 0, place, place, 0, Grade.SHARED);
    // A system identifier starts with the second in which its cluster was made.
    long since = systemId == 0 ? row.getLong(3) : systemId >>> Integer.SIZE;
    return new Floor(log, TimeUnit.SECONDS.toMicros(since), row.getLong(2), null, 0, false);
  }

  /** A writer that stays open has not committed, unless it waits for a standby to answer. */
  @Override
  public boolean awaitCommits(SourceTable table) throws InterruptedException {
    return awaitEnd(WRITERS, table)
        || database
            .tryQuery("SHOW synchronous_standby_names", row -> row.getString(1).isEmpty())
            .orElse(false);
  }

  @Override
  public boolean awaitCapturedWrites(SourceTable table) throws InterruptedException {
    return awaitEnd(CAPTURED_WRITERS, table);
  }

  private boolean awaitEnd(String writers, SourceTable table) throws InterruptedException {
    Set<String> open = new HashSet<>(ask(writers, table));
    for (int look = 0; look < LOOKS && !open.isEmpty(); look++) {
      Thread.sleep(PAUSE_MILLIS);
      open.retainAll(ask(writers, table));
    }
    return open.isEmpty();
  }

  @Override
  public String fingerprint(SourceTable table) {
    return new Digest().add(ask(SHAPE, table)).hex(8);
  }

  private List<String> ask(String query, SourceTable table) {
    String name = database.flavor().quote(table);
    return database.transaction(
        sql -> sql.query(query, List.of(name, name), row -> row.getString(1)));
  }
}
