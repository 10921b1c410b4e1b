package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresNames.qualified;

import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.ForeignKey;
import io.tailrace.sql.dialect.RowSql;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's part in SQL about particular rows. */
record PostgresRowSql(Sql sql, PostgresNames names) implements RowSql {
  private static final String COLUMNS =
      "ARRAY(SELECT (SELECT attname::text FROM pg_attribute WHERE attrelid = %s AND attnum = n)"
          + " FROM unnest(%s) WITH ORDINALITY u(n, place) ORDER BY place)";

  private static final String FOREIGN_KEYS =
      """
      SELECT (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), c.relname, %s,
        (SELECT nspname FROM pg_namespace WHERE oid = p.relnamespace), p.relname, %s,
        k.confdeltype IN ('c', 'n', 'd'), k.confupdtype = 'c',
        EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = '_tailrace_position')
          OR EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid)
      FROM pg_constraint k
        JOIN pg_class c ON c.oid = k.conrelid
        JOIN pg_class p ON p.oid = k.confrelid
      WHERE k.contype = 'f' AND k.conparentid = 0 AND to_regclass(?) IN (k.conrelid, k.confrelid)
      """
          .formatted(
              COLUMNS.formatted("k.conrelid", "k.conkey"),
              COLUMNS.formatted("k.confrelid", "k.confkey"));

  @Override
  public String table(String name) {
    return names.table(name);
  }

  @Override
  public String literal(@Nullable Object value, Field field) {
    String type = PostgresTypes.sqlType(field);
    return value == null
        ? "NULL"
        : PostgresNames.literal(PostgresTypes.text(value, type)) + "::" + type;
  }

  @Override
  public String rowList(List<String> rows) {
    return "(VALUES " + String.join(", ", rows) + ")";
  }

  @Override
  public List<ForeignKey> foreignKeys(String table) throws SQLException {
    return sql.query(
        FOREIGN_KEYS,
        List.of(table(table)),
        row ->
            new ForeignKey(
                qualified(row.getString(1), row.getString(2)),
                List.of((String[]) row.getArray(3).getArray()),
                qualified(row.getString(4), row.getString(5)),
                List.of((String[]) row.getArray(6).getArray()),
                row.getBoolean(7),
                row.getBoolean(8),
                row.getBoolean(9)));
  }

  @Override
  public String insert(String table, String columns, String values) {
    return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s)"
        .formatted(table, columns, values);
  }

  /** A foreign key is checked at the end of its statement, even if it cannot be deferred. */
  @Override
  public void insertTogether(List<String> inserts) throws SQLException {
    StringJoiner steps = new StringJoiner(", ", "WITH ", " SELECT 1");
    for (int i = 0; i < inserts.size(); i++) {
      steps.add("step" + i + " AS (" + inserts.get(i) + ")");
    }
    sql.execute(steps.toString());
  }
}
