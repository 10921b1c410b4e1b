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

  /** Keeps other Tailrace connections from changing tables, until {@link #unlock}. */
  void lock() throws SQLException;

  void unlock() throws SQLException;
}
