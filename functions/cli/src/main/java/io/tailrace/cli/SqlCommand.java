package io.tailrace.cli;

import io.tailrace.sql.Dialects;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Console;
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
  @Parameters(paramLabel = "STATEMENT", arity = "1..*", description = "Each is committed in turn.")
  private List<String> statements;

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws SQLException {
    try (CommandDestination destination = options.open()) {
      Connector connector = destination.connector();
      Console console = Dialects.of(connector.url()).console();
      Properties tuning = console.tuning();
      if (destination.isEmbedded()) {
        tuning.setProperty("currentSchema", "public," + DemoCommand.SCHEMA);
      }
      try (Connection connection = connector.open(tuning);
          Statement statement = connection.createStatement()) {
        console.prepare(statement);
        statement.setEscapeProcessing(false);
        for (String sql : statements) {
          // A driver may stream a result only inside a transaction.
          connection.setAutoCommit(!sql.matches("(?is)\\s*(select|with|table)\\b.*"));
          printResults(statement, sql);
          connection.setAutoCommit(true);
        }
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
}
