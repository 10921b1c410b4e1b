package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresNames.quote;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.TypeNames;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.dialect.Ddl;
import io.tailrace.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** PostgreSQL's catalog and DDL. */
record PostgresDdl(Sql sql, PostgresNames names) implements Ddl {
  static final String GIVE_WAY = "SET LOCAL lock_timeout = '400ms'";

  /**
   * The server shrinks each row to 2 kB. With many short values, that moves them to the TOAST table
   * one by one, which costs more than all the rest of a write.
   */
  private static final String ROWS_STAY_WHOLE = " WITH (toast_tuple_target = 8160)";

  private static final int MANY_COLUMNS = 100;

  /**
   * A domain is described by its base type, whose size a cast to the domain would cut to. A table
   * without columns gives one row of NULLs.
   */
  private static final String COLUMNS =
      """
      SELECT a.attname, format_type(b.type, b.size), format_type(b.type, -1), NOT a.attnotnull,
             a.atthasdef OR a.attidentity <> '', a.attgenerated <> ''
      FROM pg_class c
      LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      LEFT JOIN pg_type t ON t.oid = a.atttypid,
      LATERAL (SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END AS type,
                      CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE a.atttypmod END AS size) b
      WHERE c.oid = to_regclass(?)
      ORDER BY a.attnum
      """;

  private static final String INDEXES =
      """
      SELECT i.indexrelid::regclass::text, i.indisunique AND i.indimmediate, i.indisprimary,
             ARRAY(SELECT a.attname::text
                   FROM unnest(i.indkey) WITH ORDINALITY k(number, place)
                   JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                   WHERE k.place <= i.indnkeyatts ORDER BY k.place)
      FROM pg_index i
      WHERE i.indrelid = to_regclass(?) AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
      """;

  @Override
  public Optional<TableDescription> describe(String table) throws SQLException {
    List<String> name = List.of(names.table(table));
    List<Optional<TableDescription.Column>> rows = sql.query(COLUMNS, name, PostgresDdl::column);
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<TableDescription.Index> indexes =
        sql.query(
            INDEXES,
            name,
            row ->
                new TableDescription.Index(
                    row.getString(1),
                    List.of((String[]) row.getArray(4).getArray()),
                    row.getBoolean(2),
                    row.getBoolean(3)));
    return Optional.of(
        new TableDescription(rows.stream().flatMap(Optional::stream).toList(), indexes));
  }

  private static Optional<TableDescription.Column> column(ResultSet row) throws SQLException {
    return row.getString(1) == null
        ? Optional.empty()
        : Optional.of(
            new TableDescription.Column(
                row.getString(1),
                TypeNames.parseOrText(row.getString(2)),
                row.getString(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getBoolean(6)));
  }

  @Override
  public List<String> statements(SchemaPlan plan) throws SQLException {
    String table = names.table(plan.after().name());
    List<String> statements = new ArrayList<>();
    List<String> parts = new ArrayList<>();
    boolean creates = !plan.before().exists() && !plan.before().adopted();
    plan.added().forEach(column -> parts.add((creates ? "" : "ADD COLUMN ") + definition(column)));
    plan.widened().forEach(change -> parts.addAll(widen(change)));
    plan.relaxed().forEach(c -> parts.add("ALTER COLUMN " + quote(c.name()) + " DROP NOT NULL"));
    for (TableDescription.Index index : plan.addedIndexes()) {
      String columns = Sql.list(index.columns(), PostgresNames::quote);
      if (index.primary()) {
        parts.add((creates ? "" : "ADD ") + "PRIMARY KEY (" + columns + ")");
      } else {
        statements.add(createIndex(table, index));
      }
    }
    if (!parts.isEmpty()) {
      String storage = plan.added().size() > MANY_COLUMNS ? ROWS_STAY_WHOLE : "";
      String form = creates ? "CREATE TABLE %s (%s)" + storage : "ALTER TABLE %s %s";
      statements.add(0, form.formatted(table, String.join(", ", parts)));
    }
    if (plan.before().adopted() && !statements.isEmpty() && lacksReplicaIdentity(table)) {
      statements.add("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }
    List<String> retyped = retyped(plan).stream().map(change -> change.from().name()).toList();
    return retyped.isEmpty()
        ? statements
        : PostgresDependents.ofColumns(table, retyped).around(statements, sql);
  }

  private static String createIndex(String table, TableDescription.Index index) {
    return "CREATE %sINDEX %s ON %s (%s)"
        .formatted(
            index.unique() ? "UNIQUE " : "",
            quote(index.name()),
            table,
            Sql.list(index.columns(), PostgresNames::quote));
  }

  /** The server refuses to update a published table whose rows it cannot name to subscribers. */
  private boolean lacksReplicaIdentity(String table) throws SQLException {
    return !sql.query(
            """
            SELECT FROM pg_class c
            WHERE c.oid = to_regclass(?) AND c.relreplident = 'd'
              AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
              AND EXISTS (SELECT FROM pg_publication_tables WHERE schemaname = ? AND tablename = c.relname)
            """,
            List.of(table, names.schema()),
            row -> "")
        .isEmpty();
  }

  private static List<SchemaPlan.Widened> retyped(SchemaPlan plan) {
    return plan.widened().stream().filter(change -> !widen(change).isEmpty()).toList();
  }

  @Override
  public List<String> rebuild(SchemaPlan plan) throws SQLException {
    List<SchemaPlan.Widened> changes = retyped(plan);
    PostgresRebuild rebuild = new PostgresRebuild(sql, names, plan.before());
    if (!rebuild.isLarge()) {
      return List.of();
    } else if (changes.stream().allMatch(PostgresDdl::keepsStoredBytes)) {
      // By itself an index build lets readers go on, but not after an ALTER in its transaction.
      TableDescription stored = plan.before().description().orElseThrow();
      return plan.addedIndexes().stream()
          .filter(
              index -> index.columns().stream().allMatch(name -> stored.column(name).isPresent()))
          .map(index -> createIndex(names.table(plan.before().name()), index))
          .toList();
    }
    Map<String, String> values = new HashMap<>();
    changes.forEach(change -> values.put(change.from().name(), converted(change)));
    return List.of(
        rebuild.rehearsedScript(
            changes.stream().flatMap(change -> widen(change).stream()).toList(), values));
  }

  /** The server then changes only its catalog, however large the table is. */
  private static boolean keepsStoredBytes(SchemaPlan.Widened change) {
    ColumnType from = change.from().type();
    ColumnType to = change.to().type();
    String stored = Objects.requireNonNull(change.from().stored()).sqlType();
    return from.kind() == to.kind()
        && (stored.matches("character varying|time[\\w ]*")
            || (stored.equals("numeric") && (to.precision() == 0 || to.scale() == from.scale())));
  }

  @Override
  public boolean isClaimed(String table) throws SQLException {
    String query =
        "SELECT CASE WHEN pg_try_advisory_lock(%s) THEN NOT pg_advisory_unlock(%1$s) ELSE true END";
    return sql.query(query.formatted(claimKey(table)), row -> row.getBoolean(1)).get(0);
  }

  @Override
  public void claim(String table) throws SQLException {
    // The work must outlast its client, and a frozen function cannot close the connection after it.
    sql.execute(
        "SELECT pg_advisory_lock("
            + claimKey(table)
            + ");"
            + " SET client_connection_check_interval = 0; SET client_min_messages = error;"
            + " SET statement_timeout = 0; SET idle_session_timeout = '5s';"
            + " RESET enable_seqscan; RESET enable_hashjoin; RESET enable_mergejoin");
  }

  private String claimKey(String table) {
    return "hashtext('tailrace widening'), hashtext("
        + PostgresNames.literal(names.table(table))
        + ")";
  }

  /** Autovacuum yields only after {@code deadlock_timeout}. No reader queues behind this lock. */
  @Override
  public void interruptUpkeep(String table) throws SQLException {
    String vacuums =
        "SELECT FROM pg_locks WHERE relation = to_regclass(?) AND mode = 'ShareUpdateExclusiveLock'";
    if (!sql.query(vacuums, List.of(names.table(table)), row -> "").isEmpty()) {
      sql.execute(
          "SET LOCAL lock_timeout = '3s'; LOCK TABLE %s IN SHARE UPDATE EXCLUSIVE MODE; %s"
              .formatted(names.table(table), GIVE_WAY));
    }
  }

  private static String definition(TableColumn column) {
    String definition = quote(column.name()) + " " + PostgresTypes.ddl(column.type());
    if (column.name().equals(OwnColumn.ROW.columnName())) {
      return definition + " GENERATED BY DEFAULT AS IDENTITY";
    }
    return definition + fill(column).map(value -> " DEFAULT " + value).orElse("");
  }

  private static Optional<String> fill(TableColumn column) {
    return column
        .fillValue()
        .map(value -> PostgresTypes.text(value, PostgresTypes.ddl(column.type())))
        .map(PostgresNames::literal);
  }

  private static List<String> widen(SchemaPlan.Widened change) {
    ColumnType from = change.from().type();
    ColumnType to = change.to().type();
    if (PostgresTypes.ddl(from).equals(PostgresTypes.ddl(to))) {
      return List.of();
    }
    String name = quote(change.to().name());
    String alter = "ALTER COLUMN " + name;
    String retype =
        alter
            + " TYPE "
            + PostgresTypes.ddl(to)
            + (converted(change).equals(name) ? "" : " USING " + converted(change));
    // The old default may have no cast to the new type.
    return fill(change.to())
        .map(value -> List.of(alter + " DROP DEFAULT", retype, alter + " SET DEFAULT " + value))
        .orElse(List.of(retype));
  }

  /** Converts stored values as {@code Conversion} does arriving ones. */
  private static String converted(SchemaPlan.Widened change) {
    String column = quote(change.to().name());
    ColumnType from = change.from().type();
    ColumnType to = change.to().type();
    if (from.kind() == to.kind() && to.kind() != Kind.ARRAY) {
      return column;
    }
    String value = column;
    if (from.kind() == Kind.ARRAY && to.kind() != Kind.ARRAY) {
      value = "to_jsonb(" + column + ")";
    } else if (from.kind() == Kind.BOOLEAN && to.kind() != Kind.TEXT && to.kind() != Kind.BYTES) {
      value = column + "::integer";
    }
    // Through text, a float keeps the digits that it shows; a direct cast cuts them to 15.
    return to.kind() == Kind.BYTES
        ? "convert_to(" + value + "::text, 'UTF8')"
        : value + "::text::" + PostgresTypes.castType(to);
  }

  @Override
  public List<String> renameColumns(String table, Map<String, String> renames) {
    return renames.entrySet().stream()
        .map(
            each ->
                "ALTER TABLE %s RENAME COLUMN %s TO %s"
                    .formatted(names.table(table), quote(each.getKey()), quote(each.getValue())))
        .toList();
  }

  @Override
  public void lock() throws SQLException {
    sql.query(
        "SELECT pg_advisory_xact_lock(hashtext('tailrace'), hashtext(?))",
        List.of(names.schema()),
        row -> "");
    sql.execute(GIVE_WAY);
  }

  @Override
  public void unlock() {
    // The lock ends with the transaction.
  }
}
