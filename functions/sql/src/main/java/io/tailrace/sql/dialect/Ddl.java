package io.tailrace.sql.dialect;

import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.TableDescription;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and changes the shape of tables in the connection's own schema. */
public interface Ddl {
  /** Describes a table, or anything else that holds its name. */
  Optional<TableDescription> describe(String table) throws SQLException;

  /** The statements that carry out a plan. A crash between any two leaves a usable table. */
  List<String> statements(SchemaPlan plan) throws SQLException;

  /** The statements that rename columns, which are given in an order in which each name is free. */
  List<String> renameColumns(String table, Map<String, String> names);

  /**
   * The statements that widen or index a table which is too large for a batch to wait for, or none
   * if {@link #statements} will do. They let readers go on, and need no client once sent.
   */
  List<String> rebuild(SchemaPlan plan) throws SQLException;

  /** Whether some connection has {@link #claim}ed the table. */
  boolean isClaimed(String table) throws SQLException;

  /**
   * Marks a table as being rebuilt until this connection ends, and fits the connection for that.
   */
  void claim(String table) throws SQLException;

  /** Has the server's own upkeep let go of a table, which a short wait for a lock would not. */
  default void interruptUpkeep(String table) throws SQLException {}

  /**
   * Keeps other Tailrace connections from changing tables, until {@link #unlock}. Meanwhile no
   * statement waits over a second for a table, because its readers would queue behind it.
   */
  void lock() throws SQLException;

  void unlock() throws SQLException;
}
