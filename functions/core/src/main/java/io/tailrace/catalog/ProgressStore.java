package io.tailrace.catalog;

import io.tailrace.dialect.Field;
import io.tailrace.dialect.Statements;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Health;
import io.tailrace.model.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One row of {@link Progress} per table. Its row lock is the table's gate. */
public record ProgressStore(Statements statements, BooleanSupplier isCurrentFormat) {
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
        OwnTable.row(table, 0L, 0L, new Progress().encode(), null));
  }

  public Map<Long, Progress> read(Collection<Long> tables, Locking locking) throws SQLException {
    List<@Nullable Object[]> keys = new ArrayList<>();
    tables.forEach(table -> keys.add(new Object[] {table}));
    Map<Long, Progress> found = new HashMap<>();
    // A destination in format 1 is read as it is, since reading must need no right to write.
    List<Field> fields =
        isCurrentFormat.getAsBoolean() ? TABLE.fields() : TABLE.fields().subList(0, 4);
    for (@Nullable Object[] row : statements.select(TABLE.relation(), fields, keys, locking)) {
      found.put(
          number(row[0]),
          Progress.decode(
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
  public BooleanSupplier replace(long table, Progress progress) throws SQLException {
    long seen = progress.token++;
    progress.appliedAt = System.currentTimeMillis();
    IntSupplier rows =
        statements.queue(
            "UPDATE tailrace_progress SET token = ?, applied_at = ?, state = ?, findings = ? WHERE table_id = ? AND token = ?",
            progress.token,
            progress.appliedAt,
            progress.encode(),
            progress.encodeFindings(),
            table,
            seen);
    return () -> rows.getAsInt() == 1;
  }

  /** Changes a table's health outside any batch. */
  public void amend(long table, Consumer<Health> change) throws SQLException {
    Progress progress = read(List.of(table), Locking.FOR_UPDATE).get(table);
    if (progress != null) {
      change.accept(progress.health());
      replace(table, progress);
    }
  }

  private static long number(@Nullable Object value) {
    return (Long) Objects.requireNonNull(value);
  }
}
