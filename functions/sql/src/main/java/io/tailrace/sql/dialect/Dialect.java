package io.tailrace.sql.dialect;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Naming;
import java.sql.SQLException;
import java.time.Duration;

/** All that differs between databases, for one connection. */
public interface Dialect {
  Capabilities capabilities();

  Naming naming();

  Ddl ddl();

  IndexDdl indexes();

  Rebuilder rebuilder();

  Statements statements();

  RowSql rowSql();

  /** What an error says about the next try. */
  Fault classify(SQLException error);

  /** Describes an error without the row values that the server's message may quote. */
  String explain(SQLException error);

  /** Runs JDBC calls for a caller that knows nothing of JDBC. */
  default <T> T call(Sql.Call<T> call) {
    try {
      return call.run();
    } catch (SQLException e) {
      throw new DestinationException(classify(e), explain(e));
    }
  }

  default void run(Sender.Exchange action) {
    call(
        () -> {
          action.run();
          return action;
        });
  }

  /**
   * Sets when the server gives up.
   *
   * @param lockWait on a lock that it cannot get
   * @param silence on a client that says nothing in the middle of a transaction
   */
  void limitWaits(Duration lockWait, Duration silence) throws SQLException;

  /** Makes deferred constraints fail at their statement, for the rest of the transaction. */
  default void checkConstraintsAtOnce() throws SQLException {}
}
