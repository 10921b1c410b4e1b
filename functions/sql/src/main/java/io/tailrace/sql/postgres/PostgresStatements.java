package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresTypes.sqlType;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.ValueParser;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.sql.dialect.UpdateCounts;
import io.tailrace.storage.Locking;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * Sends each column of a set of rows as one array, so that a statement's text, and with it its
 * plan, is the same for any number of rows.
 */
final class PostgresStatements implements Statements {
  /** From about here on, COPY saves more than its own round trips cost. */
  private static final int FEWEST_ROWS_TO_COPY = 400;

  /** The protocol counts a statement's parameters in 16 bits. */
  private static final int MOST_PARAMETERS = 30_000;

  /** A value holds up to 1 GB, and is read back in hex. */
  private static final int LARGEST_VALUE = 256 << 20;

  private static final long WEIGHT_OF_FIELD = 200;

  private final Sql sql;
  private final PostgresNames names;
  private final BoundedCache<Write, String> texts = new BoundedCache<>();
  private Script script = new Script();

  /** An insert, or with a list of the columns that a NULL leaves as they are, an upsert. */
  private record Write(Relation table, List<Field> fields, @Nullable List<Field> keptIfNull) {}

  /** Statements that go to the server together. */
  private static final class Script {
    private final StringJoiner text = new StringJoiner(";");
    private final List<Object> parameters = new ArrayList<>();
    private final UpdateCounts counts = new UpdateCounts();
    private boolean joins;

    void run(Sql sql) throws SQLException {
      try (PreparedStatement statement = sql.prepare(text.toString(), parameters)) {
        if (joins) {
          planAfresh(statement);
        }
        statement.execute();
        counts.collect(statement);
      }
    }
  }

  PostgresStatements(Sql sql, PostgresNames names) {
    this.sql = sql;
    this.names = names;
  }

  @Override
  public String quote(String name) {
    return PostgresNames.quote(name);
  }

  @Override
  public void insert(Relation table, List<Field> fields, List<@Nullable Object[]> rows)
      throws SQLException {
    if (rows.size() >= FEWEST_ROWS_TO_COPY && PostgresCopy.takes(fields)) {
      sendAhead();
      PostgresCopy copy = new PostgresCopy(fields, rows);
      sql.sendAhead(() -> copy.send(sql, names.table(table.name()), columns(fields)));
    } else {
      queueRows(text(new Write(table, fields, null)), fields, storable(table, rows));
    }
  }

  @Override
  public void upsert(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException {
    queueRows(text(new Write(table, fields, keptIfNull)), fields, storable(table, rows));
  }

  /**
   * Only an updated row has its transaction in xmax. A partitioned table refuses to show that
   * column, and its batch is then tried again with reads.
   */
  @Override
  public IntSupplier upsertCounting(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, List<Field> keptIfNull)
      throws SQLException {
    return queueRows(
        "WITH written AS ("
            + text(new Write(table, fields, keptIfNull))
            + " RETURNING xmax) SELECT count(*) FROM written WHERE xmax <> 0",
        fields,
        rows);
  }

  private String text(Write write) {
    return texts.get(write, this::compose, WEIGHT_OF_FIELD * write.fields().size());
  }

  private String compose(Write write) {
    Relation table = write.table();
    List<Field> keptIfNull = write.keptIfNull();
    String insert = insertSql(table, write.fields());
    if (keptIfNull == null) {
      return insert;
    }
    return insert
        + onConflict(
            table,
            write.fields(),
            field ->
                keptIfNull.contains(field)
                    ? "COALESCE(" + arriving(field) + ", " + stored(table, field) + ")"
                    : arriving(field));
  }

  private String onConflict(Relation table, List<Field> fields, Function<Field, String> value) {
    List<Field> values = fields.stream().filter(field -> !table.key().contains(field)).toList();
    return " ON CONFLICT ("
        + columns(table.key())
        + ") DO UPDATE SET "
        + Sql.list(values, field -> quote(field.name()) + " = " + value.apply(field));
  }

  private String arriving(Field field) {
    return "excluded." + quote(field.name());
  }

  private String stored(Relation table, Field field) {
    return names.table(table.name()) + "." + quote(field.name());
  }

  @Override
  public void append(
      Relation table, List<Field> fields, List<@Nullable Object[]> rows, Field appended)
      throws SQLException {
    Function<Field, String> value =
        field -> (field.equals(appended) ? stored(table, field) + " || " : "") + arriving(field);
    queueRows(
        text(new Write(table, fields, null)) + onConflict(table, fields, value), fields, rows);
  }

  @Override
  public IntSupplier delete(Relation table, List<@Nullable Object[]> keys) throws SQLException {
    IntSupplier deleted =
        queueRows(
            "DELETE FROM " + names.table(table.name()) + whereKeyIn(table), table.key(), keys);
    script.joins |= !keys.isEmpty() && needsJoin(table);
    return deleted;
  }

  @Override
  public IntSupplier queue(String statement, Object... values) throws SQLException {
    if (script.parameters.size() + values.length > MOST_PARAMETERS) {
      sendAhead();
    }
    script.text.add(statement);
    script.parameters.addAll(List.of(values));
    return script.counts.next();
  }

  @Override
  public Supplier<Optional<String>> queueQuery(String query, Object... parameters)
      throws SQLException {
    queue(query, parameters);
    return script.counts.textOfLast();
  }

  @Override
  public void rewriteAnyRow(String table, String column) throws SQLException {
    queue(
        "UPDATE %s SET %s = %2$s WHERE ctid = (SELECT ctid FROM %1$s LIMIT 1)"
            .formatted(names.table(table), quote(column)));
  }

  @Override
  public int largestValue() {
    return LARGEST_VALUE;
  }

  @Override
  public void sendAhead() {
    if (!script.counts.isEmpty()) {
      Script full = take();
      sql.sendAhead(() -> full.run(sql));
    }
  }

  @Override
  public void flush() throws SQLException {
    if (script.counts.isEmpty()) {
      sql.await();
    } else {
      take().run(sql);
    }
  }

  @Override
  public void clear() {
    take();
    sql.forgetFailure();
  }

  private Script take() {
    Script taken = script;
    script = new Script();
    return taken;
  }

  @Override
  public List<@Nullable Object[]> select(
      Relation table, List<Field> fields, List<@Nullable Object[]> keys, Locking locking, int most)
      throws SQLException {
    if (keys.isEmpty()) {
      return List.of();
    }
    flush();
    String query =
        selectSql(table, fields)
            + whereKeyIn(table)
            + (most == ALL ? "" : " LIMIT ?")
            + (locking == Locking.NONE ? "" : " FOR NO KEY UPDATE");
    List<Object> parameters = new ArrayList<>(List.of(arrays(table.key(), keys)));
    if (most != ALL) {
      parameters.add(most);
    }
    try (PreparedStatement statement = sql.prepare(query, parameters)) {
      if (needsJoin(table)) {
        planAfresh(statement);
      }
      return Sql.read(statement.executeQuery(), row -> read(row, fields));
    }
  }

  /** A join that was planned while its table was tiny scans it for each key, however it grows. */
  private static void planAfresh(PreparedStatement statement) throws SQLException {
    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
  }

  private static boolean needsJoin(Relation table) {
    return table.key().size() > 1 || sqlType(table.key().get(0)).endsWith("]");
  }

  @Override
  public List<@Nullable Object[]> scan(
      Relation table, List<Field> fields, @Nullable Object @Nullable [] after, int limit)
      throws SQLException {
    flush();
    List<Field> key = table.key();
    // Qualified, or ORDER BY would pick the output column of the same name, which is text.
    String columns = Sql.list(key, field -> "t." + quote(field.name()));
    String where = "(" + columns + ") IS NOT NULL";
    List<Object> bounds = new ArrayList<>();
    if (after != null) {
      where += " AND (" + columns + ") > (" + Sql.list(key, f -> "?::text::" + sqlType(f)) + ")";
      for (int i = 0; i < key.size(); i++) {
        bounds.add(PostgresTypes.text(Objects.requireNonNull(after[i]), sqlType(key.get(i))));
      }
    }
    return sql.query(
        "%s t WHERE %s ORDER BY %s LIMIT %d"
            .formatted(selectSql(table, fields), where, columns, limit),
        bounds,
        row -> read(row, fields));
  }

  /** Our own tables must take any name or message. A user's value is never respelled. */
  private List<@Nullable Object[]> storable(Relation table, List<@Nullable Object[]> rows) {
    if (names.holdsAllText() || !table.own()) {
      return rows;
    }
    List<@Nullable Object[]> escaped = new ArrayList<>();
    for (@Nullable Object[] row : rows) {
      escaped.add(
          Arrays.stream(row)
              .map(cell -> cell instanceof String text ? names.escape(text) : cell)
              .toArray());
    }
    return escaped;
  }

  private IntSupplier queueRows(String statement, List<Field> fields, List<@Nullable Object[]> rows)
      throws SQLException {
    return rows.isEmpty() ? () -> 0 : queue(statement, arrays(fields, rows));
  }

  private String insertSql(Relation table, List<Field> fields) {
    return "INSERT INTO "
        + names.table(table.name())
        + " ("
        + columns(fields)
        + ") OVERRIDING SYSTEM VALUE "
        + unnest(fields);
  }

  private String selectSql(Relation table, List<Field> fields) {
    return "SELECT "
        + Sql.list(fields, f -> quote(f.name()) + (isBytes(f) ? "" : "::text"))
        + " FROM "
        + names.table(table.name());
  }

  private String whereKeyIn(Relation table) {
    List<Field> key = table.key();
    if (!needsJoin(table)) {
      return " WHERE "
          + columns(key)
          + " = ANY ("
          + parameter(key.get(0))
          + "::"
          + sqlType(key.get(0))
          + "[])";
    }
    return " WHERE (" + columns(key) + ") IN (" + unnest(key) + ")";
  }

  /** In the select list the arrays advance in step, with no copy of the rows in between. */
  private static String unnest(List<Field> fields) {
    return "SELECT " + Sql.list(fields, f -> "unnest(" + parameter(f) + ")::" + sqlType(f));
  }

  private static String parameter(Field field) {
    return "?::" + ColumnArray.type(field);
  }

  private String columns(List<Field> fields) {
    return Sql.list(fields, field -> quote(field.name()));
  }

  private static boolean isBytes(Field field) {
    return sqlType(field).equals("bytea");
  }

  private static Object[] arrays(List<Field> fields, List<@Nullable Object[]> rows) {
    Object[] arrays = new Object[fields.size()];
    Arrays.setAll(arrays, column -> new ColumnArray(fields.get(column), rows, column));
    return arrays;
  }

  private static @Nullable Object[] read(ResultSet row, List<Field> fields) throws SQLException {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      Field field = fields.get(i);
      if (isBytes(field)) {
        values[i] = row.getBytes(i + 1);
      } else {
        String text = row.getString(i + 1);
        values[i] = text == null ? null : ValueParser.parse(text, field.type());
      }
    }
    return values;
  }
}
