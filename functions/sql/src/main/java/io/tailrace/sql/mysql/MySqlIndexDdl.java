package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.ColumnType.Kind;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.IndexDdl;
import io.tailrace.sql.dialect.IndexDdl.Existing;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** MySQL's and MariaDB's online index builds. */
record MySqlIndexDdl(Sql sql) implements IndexDdl {
  private static final int FIXED_BYTES = 32;
  private static final int LONGEST_PREFIX = 255;
  private static final String LOCK =
      "concat('tailrace.indexes.', left(sha2(concat(database(), '.', ?), 256), 40))";

  /** The connection has just ended, or is another login's. */
  private static final Set<Integer> CANNOT_KILL = Set.of(1094, 1095);

  private static final String EXISTING =
      """
      SELECT index_name, coalesce(column_name, '') FROM information_schema.statistics
      WHERE table_schema = database() AND table_name = ? AND index_type = 'BTREE'
      ORDER BY index_name, seq_in_index
      """;

  @Override
  public List<Existing> existing(String table) throws SQLException {
    Map<String, List<String>> columns = new LinkedHashMap<>();
    sql.query(
        EXISTING,
        List.of(table),
        row ->
            columns
                .computeIfAbsent(row.getString(1), name -> new ArrayList<>())
                .add(row.getString(2)));
    return columns.entrySet().stream()
        .map(index -> new Existing(index.getKey(), index.getValue(), true))
        .toList();
  }

  @Override
  public List<Layout> layouts(List<Field> columns) {
    return List.of(new Layout(columns, Sql.list(columns, column -> prefix(column, columns))));
  }

  /** Text shares the bytes of a key equally, at four to a character. */
  private static String prefix(Field column, List<Field> all) {
    long texts = all.stream().filter(other -> characters(other) > 0).count();
    long share =
        (MySqlTypes.KEY_BYTES - FIXED_BYTES * (all.size() - texts)) / 4 / Math.max(1, texts);
    return characters(column) > share ? "(" + Math.min(LONGEST_PREFIX, share) + ")" : "";
  }

  /** The most characters of a column that MySQL keeps as a string, and 0 for any other. */
  private static int characters(Field column) {
    int size = column.type().precision();
    Kind kind = column.type().kind();
    if (column.sqlType().startsWith("enum(") || column.sqlType().startsWith("set(")) {
      return 0;
    }
    return switch (kind) {
      case TEXT, UNTYPED, UNKNOWN, BYTES -> size == 0 ? Integer.MAX_VALUE : size;
      case BITS -> size == 0 ? Integer.MAX_VALUE : 0;
      case INTERVAL -> MySqlTypes.INTERVAL_CHARACTERS;
      case ZONED_TIME -> MySqlTypes.ZONED_TIME_CHARACTERS;
      case UUID -> MySqlTypes.UUID_CHARACTERS;
      default -> 0;
    };
  }

  @Override
  public String create(String table, String name, Layout layout) {
    List<Field> columns = layout.columns();
    return "ALTER TABLE %s ADD INDEX %s (%s), ALGORITHM=INPLACE, LOCK=NONE"
        .formatted(
            quote(table),
            quote(name),
            Sql.list(columns, column -> quote(column.name()) + prefix(column, columns)));
  }

  @Override
  public String dropOnline(String table, String name) {
    return drop(table, name) + ", ALGORITHM=INPLACE, LOCK=NONE";
  }

  @Override
  public String drop(String table, String name) {
    return "ALTER TABLE %s DROP INDEX %s".formatted(quote(table), quote(name));
  }

  /**
   * A build needs the table to itself for a moment at each end, and others queue behind it while it
   * waits for that. One second is the shortest wait that the server allows.
   */
  @Override
  public void prepareToBuild() throws SQLException {
    sql.execute("SET SESSION lock_wait_timeout = 1, wait_timeout = 30");
  }

  @Override
  public boolean tryLock(String table) throws SQLException {
    return ask("SELECT get_lock(" + LOCK + ", 0)", table) == 1;
  }

  @Override
  public void unlock(String table) throws SQLException {
    ask("SELECT release_lock(" + LOCK + ")", table);
  }

  @Override
  public void stopBuilder(String table) throws SQLException {
    long builder = ask("SELECT is_used_lock(" + LOCK + ")", table);
    try {
      if (builder != 0) {
        sql.execute("KILL " + builder);
      }
    } catch (SQLException e) {
      if (!CANNOT_KILL.contains(e.getErrorCode())) {
        throw e;
      }
    }
  }

  private long ask(String query, String table) throws SQLException {
    return sql.query(query, List.of(table), row -> row.getLong(1)).get(0);
  }
}
