package io.tailrace.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * The model of a table: the count of its rows and the sum of their hashes. Rows can be added and
 * taken away in any order, so a table of any size is checked in constant memory.
 */
public final class Checksum {
  private final FakeTable table;
  private long rows;
  private long sum;

  public Checksum(FakeTable table) {
    this.table = table;
  }

  /** The table after a workload's load. */
  public static Checksum ofLoad(FakeTable table, Workload workload) {
    Checksum model = new Checksum(table);
    workload.loadBetween(0, workload.rows()).forEach(model::apply);
    return model;
  }

  public void apply(RowEvent event) {
    event.before(table).ifPresent(row -> add(row, -1));
    addAfterImage(event);
  }

  public void addAfterImage(RowEvent event) {
    event.after(table).ifPresent(row -> add(row, 1));
  }

  /**
   * Fails unless the database holds the same rows.
   *
   * @param prefix starts the name of each column
   * @param from the table's name, with any condition
   */
  public void check(TestDatabase database, String prefix, String from) throws SQLException {
    Checksum stored = new Checksum(table);
    String columns =
        table.fields().stream()
            .map(field -> database.quote(prefix + field.name()))
            .collect(Collectors.joining(", "));
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      // Each driver has its own sign for not holding the whole result.
      connection.setAutoCommit(false);
      statement.setFetchSize(database.server() == Server.POSTGRES ? 1_000 : Integer.MIN_VALUE);
      try (ResultSet result = statement.executeQuery("SELECT " + columns + " FROM " + from)) {
        while (result.next()) {
          stored.add(read(result), 1);
        }
      }
    }
    if (stored.rows != rows || stored.sum != sum) {
      throw new IllegalStateException(
          "Wrong result in %s: %d rows with checksum %x, where the model has %d with %x."
              .formatted(from, stored.rows, stored.sum, rows, sum));
    }
  }

  private List<@Nullable Object> read(ResultSet result) throws SQLException {
    List<@Nullable Object> row = new ArrayList<>();
    for (GeneratedColumn field : table.fields()) {
      int column = row.size() + 1;
      Object value =
          switch (field.type()) {
            case BIGINT, INTEGER -> result.getLong(column);
            case BOOLEAN -> result.getBoolean(column);
            case MONEY -> result.getBigDecimal(column);
            case TEXT -> result.getString(column);
            case DATE -> result.getObject(column, LocalDate.class);
            // PostgreSQL's driver gives no LocalDateTime for a column with a zone.
            case TIMESTAMP ->
                result.getMetaData().getColumnTypeName(column).equals("timestamptz")
                    ? LocalDateTime.ofInstant(
                        result.getTimestamp(column).toInstant(), ZoneOffset.UTC)
                    : result.getObject(column, LocalDateTime.class);
          };
      row.add(result.wasNull() ? null : value);
    }
    return row;
  }

  private void add(List<@Nullable Object> row, int times) {
    StringBuilder text = new StringBuilder();
    for (Object value : row) {
      Object plain = value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
      text.append(plain).append(value == null ? '\0' : '\1');
    }
    rows += times;
    sum += times * MurmurHash3.hash128x64(text.toString().getBytes(UTF_8))[0];
  }
}
