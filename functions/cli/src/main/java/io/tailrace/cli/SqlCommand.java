package io.tailrace.cli;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run SQL on the destination and print the result.")
final class SqlCommand implements Callable<Integer> {
  private static final int FETCH_ROWS = 1000;

  @Parameters(paramLabel = "STATEMENT", arity = "1..*", description = "Each is committed in turn.")
  private List<String> statements;

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws SQLException {
    try (CommandDestination destination = options.open();
        Connection connection = destination.connector().open(asTheServerWritesValues());
        Statement statement = connection.createStatement()) {
      boolean postgres = connection.getMetaData().getURL().startsWith("jdbc:postgresql:");
      statement.execute(postgres ? "SET TIME ZONE 'UTC'" : "SET time_zone = '+00:00'");
      if (destination.isEmbedded()) {
        statement.execute("SET search_path = public, " + DemoCommand.SCHEMA);
      }
      statement.setEscapeProcessing(false);
      // Connector/J streams a result on this signal, and pgJDBC only inside a transaction.
      statement.setFetchSize(postgres ? FETCH_ROWS : Integer.MIN_VALUE);
      for (String sql : statements) {
        connection.setAutoCommit(!sql.matches("(?is)\\s*(select|with|table)\\b.*"));
        printResults(statement, sql);
        connection.setAutoCommit(true);
      }
    }
    return ExitStatus.OK;
  }

  private void printResults(Statement statement, String sql) throws SQLException {
    boolean hasRows = statement.execute(sql);
    while (hasRows || statement.getUpdateCount() >= 0) {
      if (hasRows) {
        try (ResultSet rows = statement.getResultSet()) {
          new QueryResult(rows).print(terminal, format.value());
        }
      } else {
        terminal.err().printf("OK, %d row(s) changed.%n", statement.getUpdateCount());
      }
      hasRows = statement.getMoreResults();
    }
  }

  private static Properties asTheServerWritesValues() {
    Properties tuning = new Properties();
    tuning.setProperty("tinyInt1isBit", "false");
    tuning.setProperty("yearIsDateType", "false");
    return tuning;
  }
}
