package io.tailrace.sql.dialect;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts that differ by database in SQL about particular rows. */
public interface RowSql {
  /** A table of the destination, as SQL names it. */
  String table(String name);

  String literal(@Nullable Object value, Field field);

  /** What follows IN, for rows of literals that are each in parentheses. */
  String rowList(List<String> rows);

  /** The foreign keys from a table and to it. */
  List<ForeignKey> foreignKeys(String table) throws SQLException;

  /** An INSERT of one row of literals. */
  String insert(String table, String columns, String values);

  /** Runs inserts whose rows refer to each other. The caller must check their foreign keys. */
  void insertTogether(List<String> inserts) throws SQLException;
}
