package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is remembered for a while of rows that are gone and of changes that were taken. */
public record MarkerStore(Sql sql, Statements statements) {

  private static final Field KEY =
      new Field("marker", ColumnType.sized(ColumnType.Kind.BYTES, MarkerKind.LONGEST_KEY));
  private static final Field DATA = new Field("data", ColumnType.BYTES);

  private static final Field WRITTEN_AT = new Field("written_at", ColumnType.INT64);

  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_markers",
          2,
          List.of(new Field("table_id", ColumnType.INT64), KEY, DATA, WRITTEN_AT),
          // Time comes first, or a planner may take this index for a look-up by key.
          List.of("written_at", "table_id"));

  /** Reads the markers that exist under these names. */
  public Map<String, byte[]> read(
      long table, MarkerKind kind, Collection<String> names, Locking locking) throws SQLException {
    Map<ByteBuffer, String> wanted = new HashMap<>();
    List<@Nullable Object[]> keys = new ArrayList<>();
    for (String name : names) {
      byte[] key = kind.key(name);
      if (wanted.put(ByteBuffer.wrap(key), name) == null) {
        keys.add(new Object[] {table, key});
      }
    }
    Map<String, byte[]> found = new HashMap<>();
    for (@Nullable Object[] row :
        statements.select(TABLE.relation(), List.of(KEY, DATA), keys, locking)) {
      found.put(
          wanted.get(ByteBuffer.wrap((byte[]) row[0])), (byte[]) Objects.requireNonNull(row[1]));
    }
    return found;
  }

  /** Fails if another writer has added one of them, which is how that race comes to light. */
  public void add(long table, MarkerKind kind, Map<String, byte[]> markers) throws SQLException {
    if (!markers.isEmpty()) {
      statements.insert(TABLE.relation(), TABLE.fields(), rows(table, kind, markers));
    }
  }

  public void put(long table, MarkerKind kind, Map<String, byte[]> markers) throws SQLException {
    if (!markers.isEmpty()) {
      statements.upsert(TABLE.relation(), TABLE.fields(), rows(table, kind, markers));
    }
  }

  /** Adds data to the end of each marker's, and makes the markers that are not there. */
  public void append(long table, MarkerKind kind, Map<String, byte[]> markers) throws SQLException {
    if (!markers.isEmpty()) {
      statements.append(TABLE.relation(), TABLE.fields(), rows(table, kind, markers), DATA);
    }
  }

  /** Gives a table those of another's markers that it has none of its own for. */
  public void copy(long from, long to) throws SQLException {
    statements.queue(
        """
        INSERT INTO tailrace_markers (table_id, marker, data, written_at)
        SELECT ?, theirs.marker, theirs.data, theirs.written_at FROM tailrace_markers theirs
        LEFT JOIN tailrace_markers own ON own.table_id = ? AND own.marker = theirs.marker
        WHERE theirs.table_id = ? AND own.marker IS NULL
        """,
        to,
        to,
        from);
  }

  /** Removes up to so many of a table's markers from before a time, and says how many. */
  public int prune(long table, Instant before, int most) throws SQLException {
    List<@Nullable Object[]> keys =
        sql.query(
            "SELECT marker FROM tailrace_markers WHERE table_id = ? AND written_at < ?"
                + " ORDER BY written_at LIMIT ?",
            List.of(table, before.getEpochSecond(), most),
            row -> new Object[] {table, row.getBytes(1)});
    // Locking the range would wait for other writers' new markers, so each is checked again
    // instead.
    List<@Nullable Object[]> old = new ArrayList<>();
    for (@Nullable Object[] row :
        statements.select(TABLE.relation(), List.of(KEY, WRITTEN_AT), keys, Locking.FOR_UPDATE)) {
      if (row[1] instanceof Long written && written < before.getEpochSecond()) {
        old.add(new Object[] {table, row[0]});
      }
    }
    statements.delete(TABLE.relation(), old);
    return keys.size();
  }

  /** The tables that have markers from before a time. */
  public List<Long> tablesWithMarkersBefore(Instant before) throws SQLException {
    return sql.query(
        "SELECT DISTINCT table_id FROM tailrace_markers WHERE written_at < ?",
        List.of(before.getEpochSecond()),
        row -> row.getLong(1));
  }

  public void remove(long table, MarkerKind kind, Collection<String> names) throws SQLException {
    List<@Nullable Object[]> keys = new ArrayList<>();
    names.forEach(name -> keys.add(new Object[] {table, kind.key(name)}));
    statements.delete(TABLE.relation(), keys);
  }

  public void removeIf(long table, MarkerKind kind, Predicate<byte[]> chosen) throws SQLException {
    record Marker(byte[] key, byte[] data) {}
    for (byte letter : kind.letters()) {
      List<Marker> page;
      byte[] after = {letter};
      do {
        statements.flush();
        page =
            sql.query(
                "SELECT marker, data FROM tailrace_markers WHERE table_id = ? AND marker > ? AND marker < ? ORDER BY marker LIMIT 200",
                List.of(table, after, new byte[] {(byte) (letter + 1)}),
                row -> new Marker(row.getBytes(1), row.getBytes(2)));
        for (Marker marker : page) {
          after = marker.key();
          if (chosen.test(marker.data())) {
            statements.delete(TABLE.relation(), OwnTable.row(table, marker.key()));
          }
        }
      } while (!page.isEmpty());
    }
  }

  /** Removes a table's markers but those of erasures, which are kept for good. */
  public void removeExpiring(long table) throws SQLException {
    statements.queue(
        "DELETE FROM tailrace_markers WHERE table_id = ? AND written_at < ?",
        table,
        Long.MAX_VALUE);
  }

  public void removeAll(long table) throws SQLException {
    statements.queue("DELETE FROM tailrace_markers WHERE table_id = ?", table);
  }

  private static List<@Nullable Object[]> rows(
      long table, MarkerKind kind, Map<String, byte[]> markers) {
    Long now = kind.expires() ? Instant.now().getEpochSecond() : Long.MAX_VALUE;
    List<@Nullable Object[]> rows = new ArrayList<>(markers.size());
    markers.forEach((name, data) -> rows.add(new Object[] {table, kind.key(name), data, now}));
    return rows;
  }
}
