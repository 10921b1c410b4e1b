package io.tailrace.source;

import io.tailrace.model.Digest;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.SourceTable;
import io.tailrace.storage.Floor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Probes MySQL and MariaDB. The place in the log takes the privilege REPLICATION CLIENT. */
final class MySqlProbe implements ServerProbe {

  private static final int LOOKS = 40;

  /** A commit is in the binary log for the length of a disk write before others can see it. */
  private static final long PAUSE_MILLIS = 50;

  private static final long UUID_TICKS_BEFORE_1970 = 0x01B21DD213814000L;
  private static final int UUID_TICKS_PER_MICROSECOND = 10;

  private static final String CAPTURED =
      "SELECT count(*) FROM tailrace_changes"
          + " WHERE table_schema = ? AND table_name = ? AND changed_at < ?";
  private static final String SHAPE =
      """
      SELECT concat_ws(' ', partition_name, subpartition_name, create_time)
      FROM information_schema.partitions WHERE table_schema = ? AND table_name = ?
      UNION ALL
      SELECT concat_ws(' ', ordinal_position, column_name, column_type, column_key)
      FROM information_schema.columns WHERE table_schema = ? AND table_name = ?
      ORDER BY 1
      """;

  private final Database database;
  private final Optional<UUID> uuid;
  private final long serverId;
  private final Optional<String> logStatus;

  MySqlProbe(Database database) {
    this.database = database;
    uuid = database.tryQuery("SELECT @@server_uuid", row -> UUID.fromString(row.getString(1)));
    serverId = database.tryQuery("SELECT @@server_id", row -> row.getLong(1)).orElse(0L);
    logStatus =
        Stream.of("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS")
            .filter(query -> database.tryQuery(query, row -> true).isPresent())
            .findFirst();
  }

  @Override
  public String identity() {
    return uuid.map(UUID::toString)
        .or(
            () ->
                database.tryQuery(
                    "SELECT concat_ws(' ', @@hostname, @@port, @@server_id)",
                    row -> row.getString(1)))
        .orElse("");
  }

  @Override
  public Floor floor() {
    Log log = logStatus.flatMap(query -> database.tryQuery(query, this::place)).orElse(null);
    long now = database.queryOne("SELECT unix_timestamp(now(6)) * 1000000", row -> row.getLong(1));
    // A server's UUID holds the time of its first start. MariaDB has none, and tells only its last.
    long since =
        uuid.filter(id -> id.version() == 1)
            .map(id -> (id.timestamp() - UUID_TICKS_BEFORE_1970) / UUID_TICKS_PER_MICROSECOND)
            .orElseGet(() -> now - TimeUnit.SECONDS.toMicros(status("Uptime") + 1));
    return new Floor(log, since, now, null, 0, false);
  }

  private Log place(ResultSet row) throws SQLException {
    String file = row.getString(1);
    int dot = file.lastIndexOf('.');
    return new Log(
        Position.id(file.substring(0, dot)),
        serverId,
        Long.parseLong(file.substring(dot + 1)),
        row.getLong(2),
        0,
        Grade.UNIQUE);
  }

  @Override
  public boolean awaitCommits(SourceTable table) throws InterruptedException {
    for (int look = 0; logStatus.isPresent() && look < LOOKS; look++) {
      Thread.sleep(PAUSE_MILLIS);
      if (status("Rpl_semi_sync_%_wait_sessions") == 0) {
        return true;
      }
    }
    return logStatus.isEmpty();
  }

  /** The list of transactions takes a privilege, but a dirty read shows their changes too. */
  @Override
  public boolean awaitCapturedWrites(SourceTable table) throws InterruptedException {
    if (database.tryQuery("SELECT max(id) FROM tailrace_changes", row -> true).isEmpty()) {
      return true;
    }
    String now = database.queryOne("SELECT concat(utc_timestamp(6))", row -> row.getString(1));
    List<String> values = List.of(table.schema(), table.name(), now);
    for (int look = 0; look < LOOKS; look++) {
      if (countCaptured("READ UNCOMMITTED", values) <= countCaptured("READ COMMITTED", values)) {
        return true;
      }
      Thread.sleep(PAUSE_MILLIS);
    }
    return false;
  }

  private long countCaptured(String isolation, List<String> values) {
    return database.transaction(
        sql -> {
          sql.execute("SET TRANSACTION ISOLATION LEVEL " + isolation);
          return sql.query(CAPTURED, values, row -> row.getLong(1)).get(0);
        });
  }

  private long status(String name) {
    return database
        .tryQuery("SHOW GLOBAL STATUS LIKE '" + name + "'", row -> row.getLong(2))
        .orElse(0L);
  }

  @Override
  public String fingerprint(SourceTable table) {
    List<String> names = List.of(table.schema(), table.name(), table.schema(), table.name());
    List<String> shape =
        database.transaction(sql -> sql.query(SHAPE, names, row -> row.getString(1)));
    return new Digest().add(shape).hex(8);
  }
}
