package io.tailrace.chain;

import static io.tailrace.system.SourceConnector.DATABASE;

import io.tailrace.system.PrivateServer;
import io.tailrace.testing.Server;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The source's tables and their random writers. Only recent rows are written to, so that older ones
 * keep any mistake until the tables are compared.
 */
final class Shop {
  static final List<String> TABLES = List.of("orders", "documents", "visits", "carts");

  /** The changes of schema that the shop goes through. */
  enum Alteration {
    ADD_COLUMN,
    WIDEN,
    ADD_DEFAULT,
    RENAME,
    RETYPE
  }

  private static final int RECENT = 12;
  private static final List<String> WORDS = List.of("plain", "Zoë", "", "a 'b' \\ \"c\"\n", "😀");

  private final PrivateServer server;
  private final AtomicInteger lastId = new AtomicInteger();
  private final List<String> numberColumns = new CopyOnWriteArrayList<>(List.of("quantity"));
  // Keeps the writers out, as when a column that they name changes its name or its type.
  private final ReadWriteLock deployment = new ReentrantReadWriteLock(true);
  private String totalColumn = "total";
  private boolean codeIsText = true;
  private int alterations;

  /** Creates the tables, with rows for the snapshot. */
  Shop(PrivateServer server) throws SQLException {
    this.server = server;
    server.create(DATABASE);
    alone(
        "CREATE TABLE orders (id int PRIMARY KEY, note varchar(40), quantity int,"
            + " total decimal(12,2), code varchar(12), placed "
            + (isPostgres() ? "timestamp(6))" : "datetime(6))"));
    alone("CREATE TABLE documents (id int PRIMARY KEY, views int NOT NULL, body text)");
    alone("CREATE TABLE visits (page int NOT NULL, agent varchar(40))");
    alone("CREATE TABLE carts (owner varchar(20), line int, item text, PRIMARY KEY (owner, line))");
    if (isPostgres()) {
      alone("ALTER TABLE visits REPLICA IDENTITY FULL");
    }
    try (Writer writer = new Writer(0)) {
      while (lastId.get() < 100) {
        writer.transact();
      }
    }
  }

  /** Those that the events describe in full. PostgreSQL's hold no DDL. */
  List<Alteration> alterationsShownByEvents() {
    return isPostgres()
        ? List.of(Alteration.ADD_COLUMN, Alteration.WIDEN)
        : List.of(
            Alteration.ADD_COLUMN, Alteration.WIDEN, Alteration.ADD_DEFAULT, Alteration.RENAME);
  }

  /** Also empties a table. */
  void alter(Alteration alteration) throws SQLException {
    String name = "extra" + alterations++;
    switch (alteration) {
      case ADD_COLUMN -> {
        alone("ALTER TABLE orders ADD COLUMN " + name + " smallint");
        numberColumns.add(name);
      }
      case WIDEN -> {
        String column = numberColumns.get(numberColumns.size() - 1);
        retype(column, "bigint");
        alone(
            "UPDATE orders SET %s = 5000000000 WHERE id > %d".formatted(column, lastId.get() - 50));
      }
      case ADD_DEFAULT ->
          alone("ALTER TABLE documents ADD COLUMN " + name + " varchar(9) DEFAULT 'draft'");
      case RENAME ->
          deploy(
              () -> {
                alone("ALTER TABLE orders RENAME COLUMN " + totalColumn + " TO " + name);
                totalColumn = name;
              });
      // As numbers the codes lose their leading zeros, and no event says so.
      case RETYPE ->
          deploy(
              () -> {
                retype("code", codeIsText ? "int" : "varchar(12)");
                codeIsText = !codeIsText;
              });
    }
    alone("TRUNCATE TABLE carts");
  }

  /** Shows each table's present columns to the connector. */
  void touch() throws SQLException {
    deploy(
        () -> {
          int id = lastId.incrementAndGet();
          alone("INSERT INTO orders (id) VALUES (" + id + ")");
          alone("INSERT INTO documents (id, views) VALUES (" + id + ", 0)");
        });
  }

  /** Makes a login that can only read, and returns its URL. */
  String readerUrl() throws SQLException {
    if (isPostgres()) {
      alone("CREATE ROLE reader LOGIN");
      alone("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader");
    } else {
      alone("CREATE USER reader");
      alone("GRANT SELECT ON " + DATABASE + ".* TO reader");
      alone("GRANT REPLICATION CLIENT ON *.* TO reader");
    }
    return server.url(DATABASE).replaceFirst("user=\\w+", "user=reader");
  }

  private void retype(String column, String type) throws SQLException {
    String clause = isPostgres() ? "ALTER %1$s TYPE %2$s USING %1$s::%2$s" : "MODIFY %s %s";
    alone("ALTER TABLE orders " + clause.formatted(column, type));
  }

  private interface Deployment {
    void run() throws SQLException;
  }

  private void deploy(Deployment change) throws SQLException {
    deployment.writeLock().lock();
    try {
      change.run();
    } finally {
      deployment.writeLock().unlock();
    }
  }

  private boolean isPostgres() {
    return server.kind == Server.POSTGRES;
  }

  /** Runs a statement in a transaction of its own, again if it loses a deadlock. */
  private void alone(String sql) throws SQLException {
    try (Connection connection = server.connect(DATABASE)) {
      execute(connection, sql);
    } catch (SQLException e) {
      if (!isConflict(e)) {
        throw e;
      }
      alone(sql);
    }
  }

  private static boolean isConflict(SQLException e) {
    return e.getSQLState().startsWith("40") || e.getSQLState().startsWith("23");
  }

  private static void execute(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  /** One session. Its pauses let its transactions interleave with those of the others. */
  final class Writer implements AutoCloseable {
    private final Connection connection;
    private final Random random;

    Writer(long seed) throws SQLException {
      random = new Random(seed);
      connection = server.connect(DATABASE);
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }

    void transact() throws SQLException {
      deployment.readLock().lock();
      try {
        for (int left = random.nextInt(1, 8); left > 0; left--) {
          write();
        }
        LockSupport.parkNanos(random.nextLong(80_000_000));
        connection.commit();
      } catch (SQLException e) {
        if (!isConflict(e)) {
          throw e;
        }
        connection.rollback();
      } finally {
        deployment.readLock().unlock();
      }
    }

    private void write() throws SQLException {
      int id = lastId.get() - random.nextInt(RECENT);
      String table = random.nextBoolean() ? "orders" : "documents";
      switch (random.nextInt(16)) {
        case 0, 1 -> insertOrder(lastId.incrementAndGet());
        case 2 -> insertOrder(id);
        case 3, 4 ->
            run(
                "INSERT INTO documents (id, views, body) VALUES (?, 0, ?)",
                lastId.incrementAndGet(),
                body());
        case 5 -> {
          String column = numberColumns.get(random.nextInt(numberColumns.size()));
          run(
              "UPDATE orders SET " + column + " = ?, note = ? WHERE id >= ?",
              random.nextInt(999),
              word(),
              id);
        }
        case 6 ->
            run("UPDATE documents SET views = views + 1 WHERE id BETWEEN ? AND ?", id, id + 2);
        case 7 -> run("UPDATE documents SET body = ? WHERE id = ?", body(), id);
        case 8, 9 ->
            run("UPDATE " + table + " SET id = ? WHERE id = ?", lastId.incrementAndGet(), id);
        case 10 -> run("DELETE FROM " + table + " WHERE id = ?", id);
        case 11, 12 -> {
          String agent = word();
          run("INSERT INTO visits VALUES (?, ?), (?, ?)", id, agent, id, agent);
        }
        case 13 -> run("UPDATE visits SET agent = ? WHERE " + oneVisit(), word(), id);
        case 14 -> run("DELETE FROM visits WHERE " + oneVisit(), id);
        default -> run("INSERT INTO carts VALUES (?, ?, ?)", "c" + id, random.nextInt(99), word());
      }
    }

    private void insertOrder(int id) throws SQLException {
      run(
          "INSERT INTO orders (id, note, quantity, code, %s, placed) VALUES (?, ?, 1, '007', ?, ?)"
              .formatted(totalColumn),
          id,
          word(),
          BigDecimal.valueOf(random.nextInt(), 2),
          LocalDateTime.of(2026, 3, 8, 0, 0).plusNanos(1000 * random.nextLong(86_400_000_000L)));
    }

    private String oneVisit() {
      return isPostgres()
          ? "ctid = (SELECT ctid FROM visits WHERE page = ? LIMIT 1)"
          : "page = ? LIMIT 1";
    }

    private String word() {
      return WORDS.get(random.nextInt(WORDS.size()));
    }

    /** Long and random enough for PostgreSQL to store it out of line. */
    private String body() {
      byte[] bytes = new byte[3_000];
      random.nextBytes(bytes);
      return Base64.getEncoder().encodeToString(bytes);
    }

    private void run(String sql, Object... values) throws SQLException {
      execute(connection, sql, values);
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }
}
