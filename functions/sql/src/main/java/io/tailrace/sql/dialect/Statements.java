package io.tailrace.sql.dialect;

import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes rows in bulk. Writes are queued and go to the server together, at {@link #flush}
 * or before the next read, so an error may surface after the call that caused it.
 */
public interface Statements {
  /** No limit on the rows that are read. */
  int ALL = Integer.MAX_VALUE;

  String quote(String name);

  /** Fails if a key exists. */
  void insert(Relation table, List<Field> fields, List<@Nullable Object[]> rows)
      throws SQLException;

  /** Inserts or updates. The fields include the key, and no key occurs twice. */
  default void upsert(Relation table, List<Field> fields, List<@Nullable Object[]> rows)
      throws SQLException {
    upsert(table, fields, rows, List.of());
  }

  /** The same, but a NULL in one of the last fields leaves the stored value as it is. */
  void upsert(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException;

  /** The same, and tells after the flush how many of the keys had a row. */
  IntSupplier upsertCounting(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException;

  /** Inserts or updates, and adds the bytes of one field to the end of those that are stored. */
  void append(Relation table, List<Field> fields, List<@Nullable Object[]> rows, Field appended)
      throws SQLException;

  /** Tells after the flush how many rows it deleted. */
  IntSupplier delete(Relation table, List<@Nullable Object[]> keys) throws SQLException;

  /** Queues an update that sets a column to itself in one row, if there is any. */
  void rewriteAnyRow(String table, String column) throws SQLException;

  /** How many bytes one binary value may have, to be sure to fit into a statement. */
  int largestValue();

  /**
   * Queues SQL of our own, with numbers, text and bytes as parameters.
   *
   * @return its count of rows, to be read after the flush
   */
  IntSupplier queue(String sql, Object... parameters) throws SQLException;

  /**
   * Queues a query of our own for at most one text.
   *
   * @return that text, to be read after the flush
   */
  Supplier<Optional<String>> queueQuery(String sql, Object... parameters) throws SQLException;

  /** Sends what is queued, and does not wait for the server. */
  void sendAhead();

  /** Sends what is queued, and waits until the server has taken everything. */
  void flush() throws SQLException;

  /**
   * Whether inserts may go through a bulk loader that does not say which rule a row broke, and that
   * a proxy may not pass on. It starts as false.
   */
  default void allowBulkLoader(boolean allowed) {}

  /** Forgets a failure, and what is queued. */
  void clear();

  default List<@Nullable Object[]> select(
      Relation table, List<Field> fields, List<@Nullable Object[]> keys, Locking locking)
      throws SQLException {
    return select(table, fields, keys, locking, ALL);
  }

  /** The same, up to so many rows. */
  List<@Nullable Object[]> select(
      Relation table, List<Field> fields, List<@Nullable Object[]> keys, Locking locking, int most)
      throws SQLException;

  /** Reads a page of rows in key order, from the start or after a key. Null keys are left out. */
  List<@Nullable Object[]> scan(
      Relation table, List<Field> fields, @Nullable Object @Nullable [] after, int limit)
      throws SQLException;
}
