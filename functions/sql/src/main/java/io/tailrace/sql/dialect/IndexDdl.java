package io.tailrace.sql.dialect;

import java.sql.SQLException;
import java.util.List;

/** Reads, builds and drops secondary indexes in the connection's own schema. */
public interface IndexDdl {
  /**
   * An index that exists.
   *
   * @param columns its leading plain columns
   * @param usable whether it is finished and covers every row
   */
  record Existing(String name, List<String> columns, boolean usable) {}

  /**
   * An index that can be built, and that no value of its columns' types is too long for.
   *
   * @param form all that its columns' types decide about it, such as its method or prefixes
   */
  record Layout(List<Field> columns, String form) {}

  List<Existing> existing(String table) throws SQLException;

  /** The indexes that together serve lookups by these columns, whose types can all be indexed. */
  List<Layout> layouts(List<Field> columns);

  /** A statement that lets readers and writers go on. It cannot run inside a transaction. */
  String create(String table, String name, Layout layout);

  /** Likewise. */
  String dropOnline(String table, String name);

  /** A statement for a transaction that is about to lock the table anyway. */
  String drop(String table, String name);

  /**
   * Sets up a connection for building. Its statements outlive their client, and the server ends it
   * when it is idle, so that a frozen function does not keep its locks.
   */
  void prepareToBuild() throws SQLException;

  /** Makes this connection the table's only builder, unless another one is. */
  boolean tryLock(String table) throws SQLException;

  void unlock(String table) throws SQLException;

  /** Ends the connection that is building the table's indexes, if this login may. */
  void stopBuilder(String table) throws SQLException;
}
