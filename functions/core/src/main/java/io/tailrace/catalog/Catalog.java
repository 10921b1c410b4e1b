package io.tailrace.catalog;

import io.tailrace.config.InvalidSetting;
import io.tailrace.dialect.Dialect;
import io.tailrace.dialect.Sql;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.evolve.Table;
import io.tailrace.model.SourceTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tailrace's own tables in a destination. Nothing here commits. */
public final class Catalog {
  /** The version of everything that is stored: these tables and our columns. */
  private static final String FORMAT = "2";

  /** Becomes the current one by gaining a table and a column, so an older writer can finish. */
  private static final String FIRST_FORMAT = "1";

  private static final String FORMAT_CHECKPOINT = "format";

  private final Sql sql;
  private final Dialect dialect;
  private final Definitions definitions;
  private final ProgressStore progress;
  private final Markers markers;
  private final RejectedStore rejected;
  private final CheckpointStore checkpoints;
  private final SourceStore sources;
  private @Nullable String format;

  public Catalog(Sql sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
    definitions = new Definitions(sql, dialect.statements());
    progress = new ProgressStore(dialect.statements(), () -> FORMAT.equals(format));
    sources = new SourceStore(sql, dialect.statements());
    markers = new Markers(sql, dialect.statements());
    rejected = new RejectedStore(sql, dialect.statements());
    checkpoints = new CheckpointStore(dialect.statements());
  }

  /** Whether the tables are there. Fails if a later release of Tailrace wrote them. */
  public boolean isInstalled() throws SQLException {
    if (!FORMAT.equals(format)
        && dialect.ddl().describe(CheckpointStore.TABLE.name()).isPresent()) {
      String stored = checkpoints.read(FORMAT_CHECKPOINT).orElse(null);
      if (stored != null && !stored.equals(FORMAT) && !stored.equals(FIRST_FORMAT)) {
        throw new InvalidSetting(
            "The destination is in storage format %s, and this release knows only %s. Upgrade Tailrace."
                .formatted(stored, FORMAT));
      }
      format = stored;
    }
    return format != null;
  }

  /** Whether the tables are there and need no migration, so that they can be written. */
  public boolean isCurrent() throws SQLException {
    return isInstalled() && FORMAT.equals(format);
  }

  /** Creates or migrates the tables. The caller holds the DDL lock. */
  public void install() throws SQLException {
    for (OwnTable table :
        List.of(
            Definitions.TABLE,
            Definitions.CHANGES,
            ProgressStore.TABLE,
            Markers.TABLE,
            RejectedStore.TABLE,
            SourceStore.TABLE,
            CheckpointStore.TABLE)) {
      table.install(dialect, sql);
    }
    checkpoints.write(FORMAT_CHECKPOINT, FORMAT);
  }

  public List<TableStatus> status() throws SQLException {
    if (!isInstalled()) {
      return List.of();
    }
    List<Table> tables = definitions.all();
    Map<Long, Progress> progresses =
        progress.read(tables.stream().map(Table::id).toList(), Locking.NONE);
    Map<String, RejectedStore.Backlog> backlogs = rejected.backlogs();
    List<TableStatus> statuses = new ArrayList<>();
    for (Table table : tables) {
      Progress latest = progresses.getOrDefault(table.id(), new Progress());
      List<String> sources =
          table.sources().stream().map(SourceTable::toString).distinct().toList();
      statuses.add(
          new TableStatus(
              table.name(),
              sources,
              latest.mark().toString(),
              timeOrNull(latest.mark().time() / 1000),
              timeOrNull(latest.appliedAt),
              definitions.changes(table.name()),
              sources.stream().map(backlogs::get).mapToLong(b -> b == null ? 0 : b.records()).sum(),
              latest.health().reasons()));
    }
    return statuses;
  }

  private static @Nullable Instant timeOrNull(long epochMillis) {
    return epochMillis == 0 ? null : Instant.ofEpochMilli(epochMillis);
  }

  public Definitions definitions() {
    return definitions;
  }

  public ProgressStore progress() {
    return progress;
  }

  public SourceStore sources() {
    return sources;
  }

  public Markers markers() {
    return markers;
  }

  public RejectedStore rejected() {
    return rejected;
  }

  public CheckpointStore checkpoints() {
    return checkpoints;
  }
}
