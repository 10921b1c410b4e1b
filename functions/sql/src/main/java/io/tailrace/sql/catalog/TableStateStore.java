package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.Locking;
import io.tailrace.storage.TableState;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One row of {@link TableState} per table. Its row lock is the table lock. */
public record TableStateStore(Statements statements, BooleanSupplier isCurrentFormat) {
  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_progress",
          1,
          List.of(
              new Field("table_id", ColumnType.INT64),
              new Field("token", ColumnType.INT64),
              new Field("applied_at", ColumnType.INT64),
              new Field("state", ColumnType.BYTES),
              new Field("findings", ColumnType.BYTES)),
          List.of());

  public void create(long table) throws SQLException {
    statements.insert(
        TABLE.relation(),
        TABLE.fields(),
        OwnTable.row(table, 0L, 0L, new TableState().encode(), null));
  }

  public Map<Long, TableState> read(Collection<Long> tables, Locking locking) throws SQLException {
    Map<Long, TableState> found = new HashMap<>();
    // A destination in format 1 is read as it is, since reading must need no right to write.
    List<Field> fields =
        isCurrentFormat.getAsBoolean() ? TABLE.fields() : TABLE.fields().subList(0, 4);
    for (@Nullable Object[] row :
        statements.select(TABLE.relation(), fields, OwnTable.keys(tables), locking)) {
      found.put(
          number(row[0]),
          TableState.decode(
              number(row[1]),
              number(row[2]),
              (byte[]) Objects.requireNonNull(row[3]),
              row.length > 4 ? (byte[]) row[4] : null));
    }
    return found;
  }

  /**
   * Queues the replacement of a table's progress, and gives the progress its next token.
   *
   * @return after the flush, false if another writer has replaced it since it was read
   */
  public BooleanSupplier replace(long table, TableState state) throws SQLException {
    long seen = state.token();
    state.nextToken();
    IntSupplier rows =
        statements.queue(
            "UPDATE tailrace_progress SET token = ?, applied_at = ?, state = ?, findings = ? WHERE table_id = ? AND token = ?",
            state.token(),
            state.appliedAt(),
            state.encode(),
            state.encodeFindings(),
            table,
            seen);
    return () -> rows.getAsInt() > 0;
  }

  /** Changes a table's state outside any batch. */
  public void amend(long table, Consumer<TableState> change) throws SQLException {
    TableState state = read(List.of(table), Locking.FOR_UPDATE).get(table);
    if (state != null) {
      change.accept(state);
      replace(table, state);
    }
  }

  private static long number(@Nullable Object value) {
    return (Long) Objects.requireNonNull(value);
  }
}
