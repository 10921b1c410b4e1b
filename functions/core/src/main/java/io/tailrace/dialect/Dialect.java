package io.tailrace.dialect;

import io.tailrace.evolve.Capabilities;
import io.tailrace.evolve.Naming;
import java.sql.SQLException;
import java.time.Duration;

/** All that differs between databases, for one connection. */
public interface Dialect {
  Capabilities capabilities();

  Naming naming();

  Ddl ddl();

  Statements statements();

  /** What an error says about who is at fault. */
  enum Fault {
    /** The table refuses this row or this DDL, and always will. */
    REFUSED,
    /** A deadlock, a lock that was not granted, or a table that changed: try again soon. */
    CONTENTION,
    /** The database is down, full, read-only or closed to us. */
    UNAVAILABLE
  }

  Fault classify(SQLException error);

  /**
   * Whether a check, a foreign key or a trigger refused a row. Unlike other refusals, these come
   * neither from a race for a key nor from columns that have changed since they were described.
   */
  boolean breaksConstraint(SQLException error);

  /** Describes an error without the row values that the server's message may quote. */
  String explain(SQLException error);

  /** Makes the server give up on a lock after this long. */
  void limitLockWaits(Duration limit) throws SQLException;

  /** Makes deferred constraints fail at their statement, for the rest of the transaction. */
  default void checkConstraintsAtOnce() throws SQLException {}
}
