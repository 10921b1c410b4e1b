package io.tailrace.sql.mysql;

import io.tailrace.sql.dialect.Console;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** A user's own SQL on MySQL and MariaDB. */
public final class MySqlConsole implements Console {
  @Override
  public Properties tuning() {
    Properties tuning = new Properties();
    tuning.setProperty("tinyInt1isBit", "false");
    tuning.setProperty("yearIsDateType", "false");
    return tuning;
  }

  @Override
  public void prepare(Statement statement) throws SQLException {
    statement.execute("SET time_zone = '+00:00'");
    // Connector/J streams a result on this signal.
    statement.setFetchSize(Integer.MIN_VALUE);
  }
}
