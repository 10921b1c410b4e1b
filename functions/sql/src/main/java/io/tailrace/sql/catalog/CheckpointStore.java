package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Named notes of progress, such as how far a file has been read. */
public record CheckpointStore(Statements statements) {
  private static final Field VALUE = new Field("value", ColumnType.TEXT);

  /** Keyed by digest, because a name can be longer than an index allows. */
  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_checkpoints",
          1,
          List.of(new Field("id", OwnTable.NAME), new Field("name", ColumnType.TEXT), VALUE),
          List.of());

  public Optional<String> read(String name) throws SQLException {
    return statements
        .select(TABLE.relation(), List.of(VALUE), OwnTable.row(id(name)), Locking.NONE)
        .stream()
        .findFirst()
        .map(row -> (String) row[0]);
  }

  /** Queues the same read, whose answer is there after the flush. */
  public Supplier<Optional<String>> readLater(String name) throws SQLException {
    return statements.queueQuery("SELECT value FROM tailrace_checkpoints WHERE id = ?", id(name));
  }

  /** A null value removes the checkpoint. */
  public void write(String name, @Nullable String value) throws SQLException {
    if (value == null) {
      statements.delete(TABLE.relation(), OwnTable.row(id(name)));
    } else {
      statements.upsert(
          TABLE.relation(),
          TABLE.fields(),
          OwnTable.row(id(name), OwnTable.storable(name, 4096), value));
    }
  }

  private static String id(String name) {
    return new Digest().add(name).hex(16);
  }
}
