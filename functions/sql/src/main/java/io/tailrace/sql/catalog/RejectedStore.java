package io.tailrace.sql.catalog;

import io.tailrace.engine.DeadLetter;
import io.tailrace.engine.DeadLetterStore;
import io.tailrace.engine.DeadLetterStore.Addition;
import io.tailrace.engine.DeadLetterStore.Stored;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Rejection;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The records that are set aside. */
public record RejectedStore(Sql sql, Dialect dialect, BooleanSupplier isInstalled)
    implements DeadLetterStore {
  static final Field ID = new Field("id", ColumnType.sized(ColumnType.Kind.TEXT, 32));
  private static final Field CONTENT = new Field("content", ColumnType.BYTES);

  /** When it was first set aside, in epoch microseconds, which is what pages and pruning go by. */
  private static final Field SEQUENCE = new Field("sequence_number", ColumnType.INT64);

  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_rejected",
          1,
          List.of(
              ID,
              new Field("source_table", OwnTable.NAME),
              new Field("origin", ColumnType.TEXT),
              new Field("reason", OwnTable.NAME),
              new Field("message", ColumnType.TEXT),
              new Field("format", OwnTable.NAME),
              CONTENT,
              new Field("rejected_at", ColumnType.INSTANT),
              SEQUENCE,
              new Field("attempt", ColumnType.INT64)),
          List.of(SEQUENCE.name(), ID.name()));

  /** Adds records with distinct ids. One that is there already keeps its first time. */
  public void add(Collection<Addition> additions) throws SQLException {
    List<String> ids = additions.stream().map(addition -> addition.record().id()).toList();
    Map<String, Instant> firstTimes = new HashMap<>();
    for (@Nullable Object[] row : read(ids, SEQUENCE)) {
      firstTimes.put((String) row[0], time((Long) Objects.requireNonNull(row[1])));
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Addition addition : additions) {
      RejectedRecord record = addition.record();
      Instant time = firstTimes.getOrDefault(record.id(), record.time());
      rows.add(
          new Object[] {
            record.id(),
            OwnTable.storableName(record.table()),
            OwnTable.storable(record.origin(), 4096),
            record.rejection().reason().name(),
            OwnTable.storable(record.rejection().message(), 1 << 16),
            record.format(),
            parts().split(record.id(), addition.content()),
            time,
            micros(time),
            ThreadLocalRandom.current().nextLong()
          });
    }
    dialect.statements().upsert(TABLE.relation(), TABLE.fields(), rows);
    List<Addition> waiting = new ArrayList<>();
    List<String> settled = new ArrayList<>();
    for (Addition addition : additions) {
      if (addition.retry() != DeadLetter.Retry.NEVER) {
        waiting.add(addition);
      } else if (firstTimes.containsKey(addition.record().id())) {
        settled.add(addition.record().id());
      }
    }
    schedule().tried(waiting);
    if (!settled.isEmpty()) {
      schedule().remove(settled);
    }
  }

  private RetrySchedule schedule() {
    return new RetrySchedule(sql, dialect.statements());
  }

  @Override
  public Map<String, Instant> nextTries() {
    return dialect.call(schedule()::nextTries);
  }

  /** The schedule keeps a record that is gone until it comes up here. */
  @Override
  public List<Stored> due(String table, int most) {
    return dialect.call(
        () -> {
          while (true) {
            List<String> ids = new ArrayList<>(schedule().due(table, most));
            List<Stored> found =
                ids.isEmpty()
                    ? List.of()
                    : select(" WHERE id IN (" + Sql.list(ids, id -> "?") + ")", ids, most);
            if (found.size() == ids.size()) {
              return found;
            }
            ids.removeAll(
                found.stream().map(entry -> entry.record().id()).collect(Collectors.toSet()));
            schedule().remove(ids);
          }
        });
  }

  @Override
  public void postpone(String table, Stored entry) {
    dialect.run(
        () ->
            schedule()
                .tried(
                    List.of(
                        new Addition(entry.record(), null, table, DeadLetter.Retry.WITH_BACKOFF))));
  }

  @Override
  public long lastSequence() {
    String query = "SELECT max(sequence_number) FROM tailrace_rejected";
    return isInstalled.getAsBoolean()
        ? dialect.call(() -> sql.query(query, row -> row.getLong(1))).get(0)
        : 0;
  }

  @Override
  public List<Stored> page(
      RejectedFilter filter, @Nullable RejectedRecord after, long last, int most) {
    return dialect.call(() -> select(filter, after, last, most));
  }

  private List<Stored> select(
      RejectedFilter filter, @Nullable RejectedRecord after, long last, int most)
      throws SQLException {
    List<Object> parameters = new ArrayList<>();
    String where = where(filter, parameters) + " AND sequence_number <= " + last;
    if (after != null) {
      where += " AND sequence_number >= ? AND (sequence_number > ? OR id > ?)";
      parameters.addAll(List.of(micros(after.time()), micros(after.time()), after.id()));
    }
    return select(where, parameters, most);
  }

  private List<Stored> select(String where, List<?> parameters, int most) throws SQLException {
    return sql.query(
        "SELECT id, source_table, origin, reason, message, format, sequence_number, attempt,"
            + " length(content)"
            + " FROM tailrace_rejected"
            + where
            + " ORDER BY sequence_number, id LIMIT "
            + most,
        parameters,
        row ->
            new Stored(
                new RejectedRecord(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    new Rejection(Rejection.Reason.valueOf(row.getString(4)), row.getString(5)),
                    row.getString(6),
                    time(row.getLong(7))),
                row.getLong(8),
                row.getLong(9)));
  }

  private static String where(RejectedFilter filter, List<Object> parameters) {
    String where = " WHERE TRUE";
    if (filter.table() != null) {
      where += " AND (source_table = ? OR right(source_table, char_length(?)) = ?)";
      parameters.addAll(List.of(filter.table(), "." + filter.table(), "." + filter.table()));
    }
    if (filter.reason() != null) {
      where += " AND reason = ?";
      parameters.add(filter.reason().name());
    }
    if (filter.id() != null) {
      where += " AND left(id, char_length(?)) = ?";
      parameters.addAll(List.of(filter.id(), filter.id()));
    }
    return where;
  }

  @Override
  public Map<String, byte[]> contents(List<String> ids) {
    Map<String, byte[]> contents = new HashMap<>();
    for (@Nullable Object[] row : dialect.call(() -> read(ids, CONTENT))) {
      if (row[1] instanceof byte[] content) {
        String id = (String) row[0];
        contents.put(id, dialect.call(() -> parts().join(id, content, dialect.ddl())));
      }
    }
    return contents;
  }

  @Override
  public Set<String> present(List<String> ids) {
    return dialect.call(() -> read(ids, SEQUENCE)).stream()
        .map(row -> (String) row[0])
        .collect(Collectors.toSet());
  }

  private List<@Nullable Object[]> read(List<String> ids, Field field) throws SQLException {
    return dialect
        .statements()
        .select(TABLE.relation(), List.of(ID, field), OwnTable.keys(ids), Locking.NONE);
  }

  @Override
  public void remove(Stored entry) {
    dialect.run(
        () -> {
          String id = entry.record().id();
          dialect
              .statements()
              .queue(
                  "DELETE FROM tailrace_rejected WHERE id = ? AND attempt = ?",
                  id,
                  entry.attempt());
          parts().removeOrphans(id);
        });
  }

  /** How many records of one source table are set aside, and since when. */
  public record Backlog(long records, Instant since) {}

  public Map<String, Backlog> backlogs() throws SQLException {
    Map<String, Backlog> backlogs = new HashMap<>();
    sql.query(
            "SELECT source_table, count(*), min(sequence_number) FROM tailrace_rejected GROUP BY source_table",
            row -> Map.entry(row.getString(1), new Backlog(row.getLong(2), time(row.getLong(3)))))
        .forEach(entry -> backlogs.put(entry.getKey(), entry.getValue()));
    return backlogs;
  }

  private ContentParts parts() {
    return new ContentParts(sql, dialect.statements());
  }

  private static Instant time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }
}
