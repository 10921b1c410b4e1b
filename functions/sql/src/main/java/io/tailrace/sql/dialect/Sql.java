package io.tailrace.sql.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Plain JDBC calls on one connection, none of which waits longer than the time that is left. */
public final class Sql {
  /** Reads the current row of a result. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** JDBC calls with a result. */
  public interface Call<T> {
    T run() throws SQLException;
  }

  private final Connection connection;
  private final LongSupplier millisLeft;
  private final Sender sender = new Sender();
  private boolean used;
  private long shortestCommitNanos = Long.MAX_VALUE;
  private long waits;
  private UnaryOperator<String> spelling = UnaryOperator.identity();

  public Sql(Connection connection, LongSupplier millisLeft) {
    this.connection = connection;
    this.millisLeft = millisLeft;
  }

  /**
   * The connection, once all that was sent ahead has been answered. It is set to give up on the
   * server when the time runs out.
   */
  public Connection connection() throws SQLException {
    if (!sender.isCallingThread()) {
      sender.await();
      used = true;
      waits++;
    }
    int timeout = (int) Math.max(1, Math.min(millisLeft.getAsLong(), Integer.MAX_VALUE));
    connection.setNetworkTimeout(Runnable::run, timeout);
    return connection;
  }

  /**
   * Starts an exchange without waiting for it. If it fails, so does every later call, until {@link
   * #forgetFailure} or a rollback.
   */
  public void sendAhead(Sender.Exchange exchange) {
    used = true;
    sender.submit(exchange);
  }

  /** For all that has been sent ahead so far. */
  public Sender.Receipt receipt() {
    return sender.receipt();
  }

  /** Waits for all that was sent ahead. */
  public void await() throws SQLException {
    sender.await();
  }

  public void forgetFailure() {
    sender.forget();
  }

  /** How often the caller has had to wait for the server. */
  public long waits() {
    return waits;
  }

  /** Costs no round trip when nothing has been sent since the last transaction ended. */
  public void commit() throws SQLException {
    if (used) {
      Connection idle = connection();
      long start = System.nanoTime();
      idle.commit();
      shortestCommitNanos = Math.min(shortestCommitNanos, System.nanoTime() - start);
      used = false;
    }
  }

  /** Known from the commit of the session's settings, which has nothing to write. */
  public Duration roundTrip() {
    return Duration.ofNanos(shortestCommitNanos);
  }

  public boolean isInTransaction() {
    return used;
  }

  public void rollback() throws SQLException {
    forgetFailure();
    if (used) {
      connection().rollback();
      used = false;
    }
  }

  /** A statement that sends its text untouched, whatever question marks or braces it holds. */
  public Statement plainStatement() throws SQLException {
    Statement statement = connection().createStatement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = plainStatement()) {
      statement.execute(sql);
    }
  }

  /**
   * Has text parameters, which name things in Tailrace's own tables, spelled as those store them.
   */
  public void spellParameters(UnaryOperator<String> stored) {
    spelling = stored;
  }

  public PreparedStatement prepare(String sql, List<?> parameters) throws SQLException {
    PreparedStatement statement = connection().prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      Object parameter = parameters.get(i);
      statement.setObject(
          i + 1, parameter instanceof String text ? spelling.apply(text) : parameter);
    }
    return statement;
  }

  public <T> List<T> query(String sql, List<?> parameters, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      return read(statement.executeQuery(), reader);
    }
  }

  public <T> List<T> query(String sql, Reader<T> reader) throws SQLException {
    try (Statement statement = plainStatement()) {
      return read(statement.executeQuery(sql), reader);
    }
  }

  public static <T> List<T> read(ResultSet result, Reader<T> reader) throws SQLException {
    List<T> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(reader.read(result));
    }
    return rows;
  }

  /** Joins the SQL of each item with commas. */
  public static <T> String list(List<T> items, Function<T, String> sql) {
    return items.stream().map(sql).collect(Collectors.joining(", "));
  }
}
