package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresNames.quote;

import io.tailrace.model.ColumnType;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.IndexDdl.Existing;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** PostgreSQL's concurrent index builds. */
record PostgresIndexDdl(Sql sql, PostgresNames names) implements IndexDdl {
  /** A B-tree refuses the row when its entry passes 2,704 bytes. */
  private static final int ENTRY_BYTES = 2600;

  private static final int FIXED_BYTES = 32;
  private static final Set<String> TEXT_TYPES = Set.of("", "text", "character varying");
  private static final String LOCK = "(hashtext('tailrace.indexes'), hashtext(?))";

  private static final String EXISTING =
      """
      SELECT c.relname, i.indisvalid AND i.indpred IS NULL,
             ARRAY(SELECT coalesce(a.attname::text, '')
                   FROM unnest(i.indkey) WITH ORDINALITY k(number, place)
                   LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                   WHERE k.place <= i.indnkeyatts ORDER BY k.place)
      FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam
      WHERE i.indrelid = to_regclass(?) AND m.amname IN ('btree', 'hash', 'spgist')
      """;

  private static final String STOP_BUILDER =
      """
      SELECT pg_terminate_backend(l.pid)
      FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
      WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 2
        AND l.classid = hashtext('tailrace.indexes')::oid AND l.objid = hashtext(?)::oid
        AND a.datname = current_database() AND a.usename = current_user
      """;

  @Override
  public List<Existing> existing(String table) throws SQLException {
    return sql.query(
        EXISTING,
        List.of(names.table(table)),
        row ->
            new Existing(
                row.getString(1),
                List.of((String[]) row.getArray(3).getArray()),
                row.getBoolean(2)));
  }

  /** A column that is too long for the B-tree gets an index of a kind that takes any length. */
  @Override
  public List<Layout> layouts(List<Field> columns) {
    List<Field> inTree = new ArrayList<>(columns);
    List<Layout> layouts = new ArrayList<>();
    while (inTree.stream().mapToLong(PostgresIndexDdl::mostBytes).sum() > ENTRY_BYTES) {
      Field longest = Collections.max(inTree, Comparator.comparing(PostgresIndexDdl::mostBytes));
      inTree.remove(longest);
      boolean binary = longest.type().kind() == ColumnType.Kind.BYTES;
      layouts.add(new Layout(List.of(longest), binary ? "hash" : "spgist"));
    }
    if (!inTree.isEmpty()) {
      layouts.add(new Layout(inTree, "btree"));
    }
    return layouts;
  }

  private static long mostBytes(Field column) {
    long size = column.type().precision() == 0 ? Integer.MAX_VALUE : column.type().precision();
    return FIXED_BYTES
        + switch (column.type().kind()) {
          // An adopted table's enums and addresses count as text too, and are short.
          case TEXT, UNTYPED, UNKNOWN -> TEXT_TYPES.contains(column.sqlType()) ? 4 * size : 0;
          case BYTES -> size;
          default -> 0;
        };
  }

  @Override
  public String create(String table, String name, Layout layout) {
    return "CREATE INDEX CONCURRENTLY %s ON %s USING %s (%s)"
        .formatted(
            quote(name),
            names.table(table),
            layout.form(),
            Sql.list(layout.columns(), column -> quote(column.name())));
  }

  @Override
  public String dropOnline(String table, String name) {
    return "DROP INDEX CONCURRENTLY IF EXISTS " + names.table(name);
  }

  @Override
  public String drop(String table, String name) {
    return "DROP INDEX IF EXISTS " + names.table(name);
  }

  /** A concurrent build waits for older transactions, and nobody waits behind it meanwhile. */
  @Override
  public void prepareToBuild() throws SQLException {
    sql.execute(
        "SET client_connection_check_interval = 0; SET lock_timeout = 0;"
            + " SET statement_timeout = 0; SET idle_session_timeout = '30s'");
  }

  @Override
  public boolean tryLock(String table) throws SQLException {
    return ask("SELECT pg_try_advisory_lock" + LOCK, table);
  }

  @Override
  public void unlock(String table) throws SQLException {
    ask("SELECT pg_advisory_unlock" + LOCK, table);
  }

  @Override
  public void stopBuilder(String table) throws SQLException {
    ask(STOP_BUILDER, table);
  }

  private boolean ask(String query, String table) throws SQLException {
    return sql.query(query, List.of(names.table(table)), row -> row.getBoolean(1)).contains(true);
  }
}
