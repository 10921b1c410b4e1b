package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection that reads rows exactly and in flat memory, for one thread at a time. */
public final class Database implements AutoCloseable {
  private static final int FETCH_BYTES = 4 << 20;
  private static final int MOST_FETCHED = 4000;

  /** Work in plain SQL. */
  public interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  private record Identity(String database, String schema, boolean replica) {}

  private final String role;
  private final Flavor flavor;
  private final Connection connection;
  private final Sql sql;
  private final Identity identity;
  private boolean inTransaction;

  private Database(String role, Flavor flavor, Connection connection, Supplier<Duration> timeLeft)
      throws SQLException {
    this.role = role;
    this.flavor = flavor;
    this.connection = connection;
    sql = new Sql(connection, () -> timeLeft.get().toMillis());
    try {
      for (String setting : flavor.sessionSettings()) {
        sql.execute(setting);
      }
      identity =
          sql.query(
                  flavor.identityQuery(),
                  row -> new Identity(row.getString(1), row.getString(2), row.getBoolean(3)))
              .get(0);
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * Connects.
   *
   * @param role what to call the database in an error
   * @param timeLeft how long a call may still wait for the server
   */
  public static Database open(Connector connector, String role, Supplier<Duration> timeLeft) {
    Flavor flavor = SourceDialects.of(connector.url());
    try {
      return new Database(role, flavor, connector.open(flavor.tuning()), timeLeft);
    } catch (SQLException e) {
      throw failure(role, e);
    }
  }

  public Flavor flavor() {
    return flavor;
  }

  /** A table of this database, under the name that its change streams give it. */
  public SourceTable table(String server, String schema, String name) {
    return new SourceTable(server, name(), schema, name);
  }

  /** The database above the schemas. Empty on MySQL, which has no such level. */
  public String name() {
    return identity.database();
  }

  /** The schema, or on MySQL the database, that the URL leads to. Empty if there is none. */
  public String currentSchema() {
    return identity.schema();
  }

  public boolean isReplica() {
    return identity.replica();
  }

  /** Runs work on one snapshot and commits it. Calls made inside it join its transaction. */
  public <T> T transaction(Work<T> work) {
    boolean outermost = !inTransaction;
    boolean done = false;
    inTransaction = true;
    try {
      T result = work.run(sql);
      if (outermost) {
        sql.commit();
      }
      done = true;
      return result;
    } catch (SQLException e) {
      throw failure(role, e);
    } finally {
      inTransaction = !outermost;
      if (outermost && !done) {
        rollBack();
      }
    }
  }

  /** The row of a query that always has one. */
  public <T> T queryOne(String query, Sql.Reader<T> reader) {
    return transaction(sql -> sql.query(query, reader)).get(0);
  }

  /** The first row of a query, or nothing if it has none or this server or login cannot run it. */
  <T> Optional<T> tryQuery(String query, Sql.Reader<T> reader) {
    try {
      return transaction(sql -> sql.query(query, reader)).stream().findFirst();
    } catch (SourceFailed notHere) {
      return Optional.empty();
    }
  }

  /**
   * Whether the server says that there is no such table. One that the login cannot see may exist.
   */
  public boolean lacks(SourceTable table) {
    return transaction(
        sql -> {
          try {
            sql.execute("SELECT 1 FROM " + flavor.quote(table) + " WHERE FALSE");
            return false;
          } catch (SQLException e) {
            sql.rollback();
            return String.valueOf(e.getSQLState()).matches("42P01|42S02");
          }
        });
  }

  /** Whether any row matches. As the first read of a transaction, it fixes the snapshot. */
  public boolean hasRows(SourceTable table, Filter filter) {
    return finds(table, filter, "");
  }

  /** Whether these columns could be the table's key: none is ever NULL, and no two rows agree. */
  public boolean isUnique(SourceTable table, List<String> columns) {
    String nulls = Sql.list(columns, name -> "count(" + flavor.quote(name) + ")");
    return !finds(
        table,
        Filter.ALL,
        " GROUP BY %s HAVING count(*) > 1 OR 0 IN (%s)"
            .formatted(Sql.list(columns, flavor::quote), nulls));
  }

  private boolean finds(SourceTable table, Filter filter, String grouping) {
    String query =
        "SELECT 1 FROM %s WHERE %s%s LIMIT 1"
            .formatted(flavor.quote(table), filter.sql(), grouping);
    return !transaction(sql -> sql.query(query, parameters(filter), row -> true)).isEmpty();
  }

  /** The table as it is now, or nothing if it is gone. */
  public Optional<Selection> describe(SourceTable table) {
    return transaction(sql -> SourceCatalog.read(sql.connection(), table))
        .map(found -> select(table, found.schema()));
  }

  Selection select(SourceTable table, Schema schema) {
    String names = Sql.list(schema.columns(), column -> flavor.quote(column.name()));
    String query = "SELECT %s FROM %s WHERE FALSE".formatted(names, flavor.quote(table));
    return transaction(
        sql -> {
          List<Selection.Item> items = new ArrayList<>();
          try (Statement statement = sql.plainStatement()) {
            ResultSetMetaData types = statement.executeQuery(query).getMetaData();
            for (Column column : schema.columns()) {
              Selection.Item item = flavor.item(column, types.getColumnTypeName(items.size() + 1));
              // Debezium and DMS deliver a single bit as a boolean.
              boolean flag = column.type().equals(ColumnType.sized(Kind.BITS, 1));
              items.add(
                  flag
                      ? new Selection.Item(
                          new Column(column.name(), ColumnType.BOOLEAN), item.expression())
                      : item);
            }
          }
          return Selection.of(table, items, schema.key());
        });
  }

  /** Hands over the matching rows in any order, and says how many there were. */
  public long read(Selection selection, Filter filter, Consumer<Row> each) {
    return stream(selection, filter, "", each);
  }

  /** Hands over any rows up to a limit, and says how many there were. */
  public long readSome(Selection selection, long limit, Consumer<Row> each) {
    return stream(selection, Filter.ALL, " LIMIT " + limit, each);
  }

  /** Hands over the first matching rows in the order of some quoted columns. */
  public long readPage(
      Selection selection, Filter filter, List<String> order, int limit, Consumer<Row> each) {
    // Qualified, or ORDER BY could pick an expression that is named after its column.
    String columns = Sql.list(order, column -> "t." + column);
    return stream(selection, filter, " ORDER BY " + columns + " LIMIT " + limit, each);
  }

  /** Deletes rows by an integer primary key named id, and locks no others. */
  public void deleteByIds(SourceTable table, List<Long> ids) {
    transaction(
        sql -> {
          sql.execute(flavor.deleteByIds(flavor.quote(table), Sql.list(ids, String::valueOf)));
          return ids;
        });
  }

  /** Runs statements as a client would, so that their own BEGIN and COMMIT make transactions. */
  public void execute(List<String> script) {
    try {
      connection.setAutoCommit(true);
      for (String statement : script) {
        sql.execute(statement);
      }
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      close();
      throw failure(role, e);
    }
  }

  private long stream(Selection selection, Filter filter, String end, Consumer<Row> each) {
    String query =
        "SELECT %s FROM %s t WHERE %s%s"
            .formatted(
                String.join(", ", selection.expressions()),
                flavor.quote(selection.table()),
                filter.sql(),
                end);
    return transaction(
        sql -> {
          try (PreparedStatement statement = sql.prepare(query, parameters(filter))) {
            flavor.stream(statement);
            return drain(statement.executeQuery(), selection.schema(), each);
          }
        });
  }

  private List<Object> parameters(Filter filter) {
    return filter.values().stream().map(flavor::parameter).toList();
  }

  private long drain(ResultSet rows, Schema schema, Consumer<Row> each) throws SQLException {
    ColumnType[] types = schema.columns().stream().map(Column::type).toArray(ColumnType[]::new);
    long count = 0;
    long widest = 0;
    for (; rows.next(); count++) {
      @Nullable Object[] values = new Object[types.length];
      long width = 1;
      for (int i = 0; i < values.length; i++) {
        values[i] = flavor.raw(rows, i + 1, types[i]);
        width += values[i] instanceof String text ? text.length() : 0;
      }
      if (width > widest) {
        widest = width;
        rows.setFetchSize((int) Math.min(MOST_FETCHED, 1 + FETCH_BYTES / widest));
      }
      each.accept(Selection.parse(schema, values, flavor));
    }
    return count;
  }

  private static SourceFailed failure(String role, SQLException error) {
    boolean mayQuoteValues = String.valueOf(error.getSQLState()).matches("2[23].*");
    String why =
        mayQuoteValues
            ? "it did not accept a value (SQLSTATE %s)".formatted(error.getSQLState())
            : String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    return new SourceFailed("The %s failed: %s".formatted(role, why));
  }

  private void rollBack() {
    try {
      sql.rollback();
    } catch (SQLException connectionIsGone) {
      // The failure that led here is the one to report.
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException alreadyGone) {
      // The server releases its locks on its own.
    }
  }
}
