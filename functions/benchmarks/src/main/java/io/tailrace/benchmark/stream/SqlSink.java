package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.PlainTables;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Bare upserts and deletes of ready values, which show what the database itself costs. */
final class SqlSink implements Sink {
  private static final int BATCH = 1_000;

  private final FakeTable table;
  private final Connection connection;
  private final PreparedStatement upsert;

  private record Batch(List<List<@Nullable Object>> rows, String deletedIds) {}

  SqlSink(TestDatabase database, FakeTable table) throws SQLException {
    this.table = table;
    PlainTables.create(database, table, table.name());
    connection =
        DriverManager.getConnection(
            PlainTables.url(database) + PlainTables.batchRewriting(database.server()));
    connection.setAutoCommit(false);
    boolean postgres = database.server() == Server.POSTGRES;
    upsert =
        connection.prepareStatement(
            "INSERT INTO %s VALUES (%s) %s %s"
                .formatted(
                    table.name(),
                    String.join(", ", Collections.nCopies(table.fields().size(), "?")),
                    postgres ? "ON CONFLICT (id) DO UPDATE SET" : "ON DUPLICATE KEY UPDATE",
                    table.fields().stream()
                        .map(GeneratedColumn::name)
                        .map(
                            name ->
                                name
                                    + (postgres
                                        ? " = excluded." + name
                                        : " = VALUES(" + name + ")"))
                        .collect(Collectors.joining(", "))));
  }

  @Override
  public Work prepare(Supply.Input input) {
    List<RowEvent> changes = input.changes();
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < changes.size(); from += BATCH) {
      batches.add(fold(changes.subList(from, Math.min(changes.size(), from + BATCH))));
    }
    return () -> {
      for (Batch batch : batches) {
        write(batch);
      }
    };
  }

  private Batch fold(List<RowEvent> changes) {
    Map<Long, RowEvent> lastById = new TreeMap<>();
    changes.forEach(change -> lastById.put(change.id(), change));
    List<List<@Nullable Object>> rows = new ArrayList<>();
    StringJoiner deleted = new StringJoiner(",");
    lastById.forEach(
        (id, last) -> last.after(table).ifPresentOrElse(rows::add, () -> deleted.add("" + id)));
    return new Batch(rows, deleted.toString());
  }

  private void write(Batch batch) throws SQLException {
    for (List<@Nullable Object> row : batch.rows()) {
      for (int i = 0; i < row.size(); i++) {
        // A null without its type would make PostgreSQL's driver prepare the statement again.
        if (row.get(i) == null) {
          upsert.setString(i + 1, null);
        } else {
          upsert.setObject(i + 1, row.get(i));
        }
      }
      upsert.addBatch();
    }
    upsert.executeBatch();
    if (!batch.deletedIds().isEmpty()) {
      try (Statement delete = connection.createStatement()) {
        delete.execute(
            "DELETE FROM %s WHERE id IN (%s)".formatted(table.name(), batch.deletedIds()));
      }
    }
    connection.commit();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
