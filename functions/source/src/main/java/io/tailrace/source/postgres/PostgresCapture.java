package io.tailrace.source.postgres;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Position;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Flavor;
import io.tailrace.source.PostgresFlavor;
import io.tailrace.source.Selection;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import io.tailrace.source.capture.dialect.OpenWriters;
import io.tailrace.source.capture.dialect.TableShape;
import io.tailrace.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Capture in PostgreSQL. */
public record PostgresCapture(Flavor flavor, String schema) implements CaptureDialect {
  private static final String FUNCTION = "tailrace_capture";

  /** Triggers fire by name. This one must see a change before another trigger changes the row. */
  private static final String ROW_TRIGGER = "!tailrace_capture";

  /** Its name in the first release, which stays where the login does not own the table. */
  private static final String FORMER_ROW_TRIGGER = "_tailrace_capture";

  private static final String TRUNCATE_TRIGGER = "_tailrace_capture_truncate";

  @Override
  public List<String> preamble() {
    return List.of("SET standard_conforming_strings = on", "SET lock_timeout = '10s'");
  }

  @Override
  public List<String> createOwnTables() {
    return List.of(
        """
        CREATE TABLE IF NOT EXISTS %s (
          id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, changed_at timestamptz NOT NULL,
          table_schema text NOT NULL, table_name text NOT NULL, operation text NOT NULL,
          old_row json, new_row json)"""
            .formatted(own(CHANGES)),
        """
        CREATE TABLE IF NOT EXISTS %s (
          table_schema text, table_name text, installed_at timestamptz NOT NULL, layout text NOT NULL,
          PRIMARY KEY (table_schema, table_name))"""
            .formatted(own(CAPTURED)),
        createFunction(),
        "REVOKE ALL ON FUNCTION %s() FROM PUBLIC".formatted(own(FUNCTION)));
  }

  private String createFunction() {
    return """
        CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
        SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
        %s
        AS %s"""
        .formatted(
            own(FUNCTION),
            String.join("\n", PostgresFlavor.SPELLING),
            dollarQuoted(PostgresTriggerFunction.body(own(CHANGES))));
  }

  @Override
  public List<String> dropOwnTables() {
    return List.of(
        "DROP FUNCTION IF EXISTS %s() CASCADE".formatted(own(FUNCTION)),
        "DROP TABLE IF EXISTS %s, %s".formatted(own(CHANGES), own(CAPTURED)));
  }

  @Override
  public List<String> addTriggers(Selection selection) {
    SourceTable table = selection.table();
    String names = literal(table.schema()) + ", " + literal(table.name());
    return List.of(
        "BEGIN",
        createTriggers(table),
        """
        INSERT INTO %s VALUES (%s, clock_timestamp(), '')
          ON CONFLICT (table_schema, table_name) DO UPDATE SET installed_at = excluded.installed_at"""
            .formatted(own(CAPTURED), names),
        "COMMIT");
  }

  @Override
  public List<String> upgradeTriggers(Selection table) {
    return List.of("BEGIN", createFunction(), createTriggers(table.table()), "COMMIT");
  }

  /** Only a table's owner may drop a trigger, or have it fire in a replicating session too. */
  private String createTriggers(SourceTable table) {
    String call =
        "EXECUTE FUNCTION %s(%s, %s)"
            .formatted(own(FUNCTION), literal(table.schema()), literal(table.name()));
    String block =
        """

        BEGIN
          CREATE OR REPLACE TRIGGER %5$s AFTER TRUNCATE ON %1$s FOR EACH STATEMENT %2$s;
          BEGIN
            DROP TRIGGER IF EXISTS %4$s ON %1$s;
            CREATE OR REPLACE TRIGGER %3$s AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW %2$s;
          EXCEPTION WHEN insufficient_privilege THEN
            CREATE OR REPLACE TRIGGER %4$s AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW %2$s;
          END;
          BEGIN
            ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %3$s, ENABLE ALWAYS TRIGGER %5$s;
          EXCEPTION WHEN insufficient_privilege THEN NULL;
          END;
        END
        """;
    return "DO "
        + dollarQuoted(
            block.formatted(
                flavor.quote(table),
                call,
                flavor.quote(ROW_TRIGGER),
                FORMER_ROW_TRIGGER,
                TRUNCATE_TRIGGER));
  }

  @Override
  public List<String> dropTriggers(SourceTable table) {
    List<String> script = new ArrayList<>(List.of("BEGIN"));
    for (String trigger : List.of(ROW_TRIGGER, FORMER_ROW_TRIGGER, TRUNCATE_TRIGGER)) {
      script.add(
          "DROP TRIGGER IF EXISTS %s ON %s".formatted(flavor.quote(trigger), flavor.quote(table)));
    }
    script.addAll(
        CaptureDialect.forget(
            literal(table.schema()), literal(table.name()), own(CHANGES), own(CAPTURED)));
    script.add("COMMIT");
    return script;
  }

  @Override
  public Fit fitOfTriggers(Sql sql, Selection table, Captured captured) throws SQLException {
    String query =
        """
        SELECT count(*) = 2, bool_and(prosrc = ?), bool_or(tgname = ?)
            AND pg_has_role((SELECT relowner FROM pg_class WHERE oid = min(tgrelid)), 'USAGE')
        FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
        WHERE tgrelid = ?::regclass AND tgname IN (?, ?, ?) AND tgenabled IN ('O', 'A')""";
    List<Object> values =
        List.of(
            PostgresTriggerFunction.body(own(CHANGES)),
            FORMER_ROW_TRIGGER,
            flavor.quote(table.table()),
            ROW_TRIGGER,
            FORMER_ROW_TRIGGER,
            TRUNCATE_TRIGGER);
    return sql.query(query, values, PostgresCapture::readFit).get(0);
  }

  private static Fit readFit(ResultSet row) throws SQLException {
    if (!row.getBoolean(1)) {
      return Fit.MISSING;
    }
    return row.getBoolean(2) && !row.getBoolean(3) ? Fit.FITTING : Fit.SUPERSEDED;
  }

  @Override
  public boolean mayReorderChanges(Sql sql, SourceTable table) throws SQLException {
    String query =
        """
        SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = t AND indisprimary AND NOT indimmediate)
          OR EXISTS (SELECT FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
            WHERE tgrelid = t AND NOT tgisinternal AND tgtype & 2 = 0 AND proname <> ?)
        FROM CAST(? AS regclass) t""";
    return sql.query(query, List.of(FUNCTION, flavor.quote(table)), row -> row.getBoolean(1))
        .get(0);
  }

  @Override
  public Optional<TableShape> shape(Sql sql, SourceTable table) throws SQLException {
    List<Object> name = List.of(flavor.quote(table));
    List<String> partitions =
        sql.query(
            "SELECT relid::oid || ' ' || pg_relation_filenode(relid)"
                + " FROM pg_partition_tree(?::regclass) WHERE isleaf AND level > 0 ORDER BY 1",
            name,
            row -> String.valueOf(row.getString(1)));
    return sql
        .query(
            "SELECT max(attnum), max(attnum) FILTER (WHERE atthasdef OR atthasmissing OR attidentity <> '')"
                + " FROM pg_attribute WHERE attrelid = ?::regclass",
            name,
            row -> new TableShape(row.getInt(1), row.getInt(2), partitions))
        .stream()
        .findFirst();
  }

  /** The transaction that recorded the truncate is then the last to have written their entry. */
  @Override
  public Set<String> truncatedPartitions(Sql sql, SourceTable table) throws SQLException {
    String query =
        """
        SELECT c.oid FROM pg_partition_tree(?::regclass) JOIN pg_class c ON c.oid = relid
        WHERE c.xmin IN (SELECT r.xmin FROM %s r
          WHERE table_schema = ? AND table_name = ? AND operation = 'truncate')"""
            .formatted(own(CHANGES));
    List<Object> values = List.of(flavor.quote(table), table.schema(), table.name());
    return Set.copyOf(sql.query(query, values, row -> String.valueOf(row.getLong(1))));
  }

  @Override
  public List<String> addTimestamp(Selection selection, String column, List<String> order) {
    SourceTable table = selection.table();
    String target = flavor.quote(table);
    String name = CaptureDialect.objectName(table, column);
    String function = flavor.quote(SourceTable.of(table.schema(), name));
    String quoted = flavor.quote(column);
    return List.of(
        "BEGIN",
        "ALTER TABLE %s ADD COLUMN %s timestamptz NOT NULL DEFAULT now()".formatted(target, quoted),
        "CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql\n  AS %s"
            .formatted(
                function,
                dollarQuoted(
                    " BEGIN NEW.%s := clock_timestamp(); RETURN NEW; END ".formatted(quoted))),
        "CREATE OR REPLACE TRIGGER %s BEFORE INSERT OR UPDATE ON %s\n  FOR EACH ROW EXECUTE FUNCTION %s()"
            .formatted(name, target, function),
        "COMMIT",
        "CREATE INDEX %s ON %s (%s)".formatted(name, target, Sql.list(order, flavor::quote)));
  }

  @Override
  public String tryLock() {
    return "SELECT pg_try_advisory_lock(hashtextextended(?, 0))";
  }

  @Override
  public String unlock() {
    return "SELECT pg_advisory_unlock(hashtextextended(?, 0))";
  }

  /** No value of now() or of the clock in a transaction is earlier than the transaction's start. */
  @Override
  public OpenWriters openWriters(Database database) {
    String micros = "(extract(epoch FROM %s) * 1000000)::bigint";
    long now = database.queryOne("SELECT " + micros.formatted("now()"), row -> row.getLong(1));
    // A transaction takes its start time a moment before it shows.
    OpenWriters.pause();
    String query =
        """
        SELECT pg_has_role('pg_read_all_stats', 'USAGE') AND current_setting('track_activities')::bool,
          EXISTS (SELECT FROM pg_prepared_xacts WHERE database = current_database()),
          (SELECT least(%d, %s) FROM pg_stat_activity WHERE datname = current_database()
             AND backend_type NOT IN ('autovacuum worker', 'walsender'))"""
            .formatted(now, micros.formatted("min(xact_start)"));
    return database.queryOne(query, PostgresCapture::readWriters);
  }

  private static OpenWriters readWriters(ResultSet row) throws SQLException {
    if (!row.getBoolean(1)) {
      throw new InvalidSetting(
          "Polling must see every open transaction, or it would miss late commits. Grant"
              + " pg_read_all_stats to the source's login, and leave track_activities on.");
    }
    // A prepared transaction no longer shows when it began.
    return new OpenWriters(row.getBoolean(2) ? Position.UNKNOWN : row.getLong(3), 0, 0);
  }

  private String own(String name) {
    return flavor.quote(SourceTable.of(schema, name));
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String dollarQuoted(String body) {
    String tag = "$body$";
    for (int i = 0; body.contains(tag); i++) {
      tag = "$body" + i + "$";
    }
    return tag + body + tag;
  }
}
