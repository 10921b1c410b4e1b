package io.tailrace.capture;

import io.tailrace.capture.OwnTables.Captured;
import io.tailrace.config.InvalidSetting;
import io.tailrace.dialect.Sql;
import io.tailrace.model.Position;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Flavor;
import io.tailrace.source.PostgresFlavor;
import io.tailrace.source.Selection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Capture in PostgreSQL. */
record PostgresSource(Flavor flavor, String schema) implements SourceSql {
  private static final String FUNCTION = "tailrace_capture";

  /** Triggers fire by name. This one must see a change before another trigger changes the row. */
  private static final String ROW_TRIGGER = "_tailrace_capture";

  private static final String TRUNCATE_TRIGGER = "_tailrace_capture_truncate";

  /**
   * It looks the columns up each time, so that no ALTER TABLE can break the application's writes.
   * Each value is the text that its type prints: to_json would confuse a JSON null with NULL.
   */
  private static final String BODY =
      """

      DECLARE
        image text;
        old_image json;
        new_image json;
      BEGIN
        SELECT format('SELECT json_object(%%L::text[], ARRAY[%%s])', array_agg(attname ORDER BY attnum),
            string_agg(format('CASE num_nulls(($1).%%1$I) WHEN 0 THEN concat(($1).%%1$I%%2$s) END', attname,
              CASE (SELECT b.typname FROM pg_type t, pg_type b
                    WHERE t.oid = atttypid AND b.oid = coalesce(nullif(t.typbasetype, 0), t.oid))
                WHEN 'money' THEN '::numeric' WHEN 'hstore' THEN '::json' END), ', ' ORDER BY attnum))
          INTO image FROM pg_attribute WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped;
        IF TG_OP IN ('UPDATE', 'DELETE') THEN EXECUTE image INTO old_image USING OLD; END IF;
        IF TG_OP IN ('INSERT', 'UPDATE') THEN EXECUTE image INTO new_image USING NEW; END IF;
        INSERT INTO %s (changed_at, table_schema, table_name, operation, old_row, new_row)
          VALUES (clock_timestamp(), TG_ARGV[0], TG_ARGV[1], lower(TG_OP), old_image, new_image);
        RETURN NULL;
      END
      """;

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
        """
        CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
        SET search_path = pg_catalog, pg_temp
        %s
        AS %s"""
            .formatted(
                own(FUNCTION),
                String.join("\n", PostgresFlavor.SPELLING),
                dollarQuoted(BODY.formatted(own(CHANGES)))),
        "REVOKE ALL ON FUNCTION %s() FROM PUBLIC".formatted(own(FUNCTION)));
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
    String trigger =
        "CREATE OR REPLACE TRIGGER %s AFTER %s ON %s\n  FOR EACH %s EXECUTE FUNCTION %s(%s)";
    String target = flavor.quote(table);
    return List.of(
        "BEGIN",
        trigger.formatted(
            ROW_TRIGGER, "INSERT OR UPDATE OR DELETE", target, "ROW", own(FUNCTION), names),
        trigger.formatted(TRUNCATE_TRIGGER, "TRUNCATE", target, "STATEMENT", own(FUNCTION), names),
        """
        INSERT INTO %s VALUES (%s, clock_timestamp(), '')
          ON CONFLICT (table_schema, table_name) DO UPDATE SET installed_at = excluded.installed_at"""
            .formatted(own(CAPTURED), names),
        "COMMIT");
  }

  @Override
  public List<String> dropTriggers(SourceTable table) {
    List<String> script = new ArrayList<>(List.of("BEGIN"));
    for (String trigger : List.of(ROW_TRIGGER, TRUNCATE_TRIGGER)) {
      script.add("DROP TRIGGER IF EXISTS %s ON %s".formatted(trigger, flavor.quote(table)));
    }
    script.addAll(
        SourceSql.forget(
            literal(table.schema()), literal(table.name()), own(CHANGES), own(CAPTURED)));
    script.add("COMMIT");
    return script;
  }

  @Override
  public Fit fitOfTriggers(Sql sql, Selection table, Captured captured) throws SQLException {
    return sql.query(
            "SELECT count(*) = 2 FROM pg_trigger"
                + " WHERE tgrelid = ?::regclass AND tgname IN (?, ?) AND tgenabled IN ('O', 'A')",
            List.of(flavor.quote(table.table()), ROW_TRIGGER, TRUNCATE_TRIGGER),
            row -> row.getBoolean(1) ? Fit.FITTING : Fit.MISSING)
        .get(0);
  }

  @Override
  public List<String> addTimestamp(Selection selection, String column) {
    SourceTable table = selection.table();
    String target = flavor.quote(table);
    String name = SourceSql.objectName(table, column);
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
        "CREATE INDEX %s ON %s (%s)"
            .formatted(name, target, Sql.list(Poll.order(selection, column), flavor::quote)));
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
    long now =
        database.transaction(
            sql -> sql.query("SELECT " + micros.formatted("now()"), row -> row.getLong(1)).get(0));
    // A transaction takes its start time a moment before it shows.
    OpenWriters.pause();
    String query =
        """
        SELECT pg_has_role('pg_read_all_stats', 'USAGE') AND current_setting('track_activities')::bool,
          EXISTS (SELECT FROM pg_prepared_xacts WHERE database = current_database()),
          (SELECT least(%d, %s) FROM pg_stat_activity WHERE datname = current_database()
             AND backend_type NOT IN ('autovacuum worker', 'walsender'))"""
            .formatted(now, micros.formatted("min(xact_start)"));
    return database.transaction(sql -> sql.query(query, PostgresSource::readWriters)).get(0);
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
