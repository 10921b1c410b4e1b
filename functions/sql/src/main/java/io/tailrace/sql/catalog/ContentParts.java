package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import java.io.ByteArrayOutputStream;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rest of each set-aside record that is too large for one statement. The record's own row holds
 * the start of its content. Without this, a row that exceeds {@code max_allowed_packet} could be
 * neither stored nor set aside.
 */
record ContentParts(Sql sql, Statements statements) {
  /** No start is shorter, whatever the server allows, so shorter contents need no look-up. */
  private static final int SHORTEST_START = 64 << 10;

  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_rejected_parts",
          2,
          List.of(
              RejectedStore.ID,
              new Field("part", ColumnType.INT64),
              new Field("content", ColumnType.BYTES)),
          List.of());

  /** Queues what does not fit into the record's own row, and returns what does. */
  byte @Nullable [] split(String id, byte @Nullable [] content) throws SQLException {
    if (content == null || content.length < SHORTEST_START) {
      return content;
    }
    int size = Math.max(SHORTEST_START, statements.largestValue());
    statements.queue("DELETE FROM tailrace_rejected_parts WHERE id = ?", id);
    for (int from = size; from < content.length; from += size) {
      byte[] part = Arrays.copyOfRange(content, from, Math.min(content.length, from + size));
      statements.insert(TABLE.relation(), TABLE.fields(), OwnTable.row(id, (long) from, part));
    }
    return content.length <= size ? content : Arrays.copyOf(content, size);
  }

  /** The whole content of a record whose own row holds this. */
  byte[] join(String id, byte[] start, Ddl ddl) throws SQLException {
    if (start.length < SHORTEST_START || ddl.describe(TABLE.name()).isEmpty()) {
      return start;
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(start);
    sql.query(
            "SELECT content FROM tailrace_rejected_parts WHERE id = ? ORDER BY part",
            List.of(id),
            row -> row.getBytes(1))
        .forEach(whole::writeBytes);
    return whole.toByteArray();
  }

  /** Queues the removal of a record's parts, if the record itself is gone by then. */
  void removeOrphans(String id) throws SQLException {
    statements.queue(
        "DELETE FROM tailrace_rejected_parts WHERE id = ? AND NOT EXISTS (SELECT 1 FROM tailrace_rejected WHERE id = ?)",
        id,
        id);
  }
}
