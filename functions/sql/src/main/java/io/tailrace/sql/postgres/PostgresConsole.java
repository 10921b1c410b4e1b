package io.tailrace.sql.postgres;

import io.tailrace.sql.dialect.Console;
import java.sql.SQLException;
import java.sql.Statement;

/** A user's own SQL on PostgreSQL. */
public final class PostgresConsole implements Console {
  private static final int FETCH_ROWS = 1000;

  @Override
  public void prepare(Statement statement) throws SQLException {
    statement.execute("SET TIME ZONE 'UTC'");
    statement.setFetchSize(FETCH_ROWS);
  }
}
