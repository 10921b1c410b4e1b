package io.tailrace.model;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What every format decodes to. */
public sealed interface Change {
  Origin origin();

  SourceTable table();

  Position position();

  /** The columns that it shows of its table, or null if it has at most a key. */
  default @Nullable Schema shape() {
    if (this instanceof Upsert upsert) {
      return upsert.row().schema();
    } else if (this instanceof Delete delete) {
      return delete.before().schema();
    }
    return this instanceof Definition definition ? definition.schema() : null;
  }

  /** What happened at the source. */
  enum Operation {
    SNAPSHOT,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A row as it now stands.
   *
   * @param operation a snapshot, an insert or an update
   * @param before as much of the old row as is known, under any schema, the rest being unsent. An
   *     update whose old key differs is a key change. On an insert it holds the old key of a key
   *     change whose delete comes as a record of its own.
   */
  record Upsert(
      Origin origin,
      SourceTable table,
      Position position,
      Operation operation,
      Row row,
      @Nullable Row before)
      implements Change {}

  /**
   * A row that is gone.
   *
   * @param before its key, and as much of the rest as is truly known
   * @param newKey where it went, when this is the first half of a key change
   */
  record Delete(
      Origin origin, SourceTable table, Position position, Row before, @Nullable Row newKey)
      implements Change {}

  /**
   * A key with no value, not preceded by its delete. It knows its table only by topic and its
   * position only by offset, so it removes a row but never creates a table.
   */
  record Tombstone(
      Origin origin, SourceTable table, Position position, Row key, @Nullable Row newKey)
      implements Change {}

  /** All rows of a table are gone. */
  record Truncate(Origin origin, SourceTable table, Position position) implements Change {}

  /** The columns and key of a table whose rows will not carry them. */
  record Definition(Origin origin, SourceTable table, Position position, Schema schema)
      implements Change {}
}
