package io.tailrace.sql.dialect;

import io.tailrace.schema.Rebuild;
import java.sql.SQLException;

/** The steps of a {@link Rebuild} in which databases differ. They run under {@link Ddl#lock}. */
public interface Rebuilder {

  /** Runs a statement and logs it among the table's schema changes. */
  interface Runner {
    void run(String statement) throws SQLException;
  }

  /** Carries out a plan, which may be for a stand-in of the table. */
  interface Steps {
    void run(Rebuild plan) throws SQLException;
  }

  /** Runs the steps, with whatever the database needs before and after them. */
  default void around(Rebuild plan, Runner runner, Steps steps) throws SQLException {
    steps.run(plan);
  }

  /** Converts a column's values. Where some do not convert, it leaves the type and says so. */
  boolean convert(Rebuild plan, Rebuild.Retyped change, Runner runner) throws SQLException;

  /** Changes the type of a column whose values are not needed. */
  void replace(Rebuild plan, Rebuild.Retyped change, Runner runner) throws SQLException;

  /** Replaces the key. A table with a past gets a unique index, since old rows may lack the key. */
  void rekey(Rebuild plan, String uniqueIndex, Runner runner) throws SQLException;
}
