package io.tailrace.source.mysql;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.model.Json;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Flavor;
import io.tailrace.source.Selection;
import io.tailrace.source.SourceFailed;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import io.tailrace.source.capture.dialect.OpenWriters;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Capture in MySQL and MariaDB. */
public record MySqlCapture(Flavor flavor, String schema) implements CaptureDialect {
  private static final List<String> EVENTS = List.of("insert", "update", "delete");
  private static final String TRIAL = "trial";
  private static final int MOST_LOOKS = 30;

  /** The clock in UTC. NOW is the statement's start, from before any wait for the row's lock. */
  private static final String CLOCK =
      "utc_timestamp(6) + INTERVAL timestampdiff(MICROSECOND, now(6), sysdate(6)) MICROSECOND";

  /** The client would end a trigger at its first semicolon. */
  @Override
  public String forClient(String statement) {
    return statement.matches("(?s)CREATE TRIGGER .*;.*")
        ? "DELIMITER //\n" + statement + "//\nDELIMITER ;\n"
        : CaptureDialect.super.forClient(statement);
  }

  /** A trigger keeps the mode and character set of the session that made it. */
  @Override
  public List<String> preamble() {
    return List.of(
        "SET NAMES utf8mb4", "SET SESSION sql_mode = 'STRICT_ALL_TABLES', lock_wait_timeout = 10");
  }

  @Override
  public List<String> createOwnTables() {
    String options = "ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    return List.of(
        """
        CREATE TABLE IF NOT EXISTS %s (
          id bigint AUTO_INCREMENT PRIMARY KEY, changed_at datetime(6) NOT NULL,
          table_schema varchar(64) NOT NULL, table_name varchar(64) NOT NULL,
          operation varchar(8) NOT NULL, old_row json, new_row json)
          %s"""
            .formatted(own(CHANGES), options),
        """
        CREATE TABLE IF NOT EXISTS %s (
          table_schema varchar(64), table_name varchar(64), installed_at datetime(6) NOT NULL,
          layout varchar(64) NOT NULL, PRIMARY KEY (table_schema, table_name))
          %s"""
            .formatted(own(CAPTURED), options));
  }

  @Override
  public List<String> dropOwnTables() {
    return List.of("DROP TABLE IF EXISTS %s, %s".formatted(own(CHANGES), own(CAPTURED)));
  }

  @Override
  public List<String> addTriggers(Selection selection) {
    SourceTable table = selection.table();
    String names = literal(table.schema()) + ", " + literal(table.name());
    List<String> script = new ArrayList<>();
    // The triggers write as this login. One that could not must fail here, before it breaks the
    // application's writes, and so must one that could drop the old triggers but not make new ones.
    script.add("INSERT INTO %s SELECT * FROM %<s WHERE FALSE".formatted(own(CHANGES)));
    script.add("LOCK TABLES %s WRITE, %s WRITE".formatted(flavor.quote(table), own(CAPTURED)));
    script.add(dropTrigger(table, TRIAL));
    script.add(createTrigger(table, TRIAL, "insert", "BEGIN END"));
    script.add(dropTrigger(table, TRIAL));
    for (String event : EVENTS) {
      script.add(dropTrigger(table, event));
      script.add(createTrigger(table, event, event, body(selection, names, event)));
    }
    script.add(
        "REPLACE INTO %s VALUES (%s, utc_timestamp(6), '%s')"
            .formatted(own(CAPTURED), names, layout(selection)));
    script.add("UNLOCK TABLES");
    return script;
  }

  private String createTrigger(SourceTable table, String name, String event, String body) {
    return "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW %s"
        .formatted(trigger(table, name), event.toUpperCase(Locale.ROOT), flavor.quote(table), body);
  }

  /**
   * A trigger must name each column, and would fail the application's write once one is dropped or
   * renamed. So each is read by a statement of its own, and one that fails is left out of the
   * image.
   */
  private String body(Selection table, String names, String event) {
    Map<String, String> before = event.equals("insert") ? Map.of() : members(table, "OLD");
    Map<String, String> after = event.equals("delete") ? Map.of() : members(table, "NEW");
    Map<String, String> all = new LinkedHashMap<>(before);
    all.putAll(after);
    return """
        BEGIN
          DECLARE %s longtext CHARACTER SET utf8mb4
          ; BEGIN
            DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END%s
          ; END
          ; INSERT INTO %s (changed_at, table_schema, table_name, operation, old_row, new_row)
            VALUES (%s,
              %s, '%s',
              %s,
              %s)
        ; END"""
        .formatted(
            String.join(", ", all.keySet()),
            all.entrySet().stream()
                .map(member -> "\n    ; SET " + member.getKey() + " = " + member.getValue())
                .collect(Collectors.joining()),
            own(CHANGES),
            CLOCK,
            names,
            event,
            image(before.keySet()),
            image(after.keySet()));
  }

  /** A variable for each column of the OLD or NEW row, with the SQL of its {@code "name":value}. */
  private Map<String, String> members(Selection table, String row) {
    Map<String, String> members = new LinkedHashMap<>();
    for (Column column : table.schema().columns()) {
      members.put(
          row.toLowerCase(Locale.ROOT) + "_" + (members.size() + 1),
          "concat(%s, coalesce(json_quote(%s), 'null'))"
              .formatted(
                  literal(Json.MAPPER.writeValueAsString(column.name()) + ": "),
                  text(row + "." + flavor.quote(column.name()), column.type())));
    }
    return members;
  }

  private static String image(Collection<String> variables) {
    return variables.isEmpty()
        ? "NULL"
        : "concat('{', concat_ws(', ', %s), '}')".formatted(String.join(", ", variables));
  }

  private String text(String column, ColumnType type) {
    String value =
        switch (type.kind()) {
          case BYTES, GEOMETRY -> "hex(" + column + ")";
          // A cast rounds a double to fit 22 characters, and JSON does not.
          case FLOAT32, FLOAT64 ->
              "nullif(concat(json_extract(json_array(%s), '$[0]')), 'null')"
                  .formatted(flavor.expression(column, type));
          // The writer's session may be in any zone, where an hour can come twice.
          case INSTANT ->
              ("if(concat(%s) LIKE '0000%%', concat(%<s),"
                      + " concat(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL unix_timestamp(%<s) SECOND))")
                  .formatted(column);
          default -> flavor.expression(column, type);
        };
    return "cast(" + value + " AS CHAR CHARACTER SET utf8mb4)";
  }

  private String layout(Selection table) {
    return new Digest().add(String.join(", ", members(table, "NEW").values())).hex(16);
  }

  @Override
  public List<String> dropTriggers(SourceTable table) {
    List<String> script = new ArrayList<>();
    EVENTS.forEach(event -> script.add(dropTrigger(table, event)));
    script.addAll(
        CaptureDialect.forget(
            literal(table.schema()), literal(table.name()), own(CHANGES), own(CAPTURED)));
    return script;
  }

  private String dropTrigger(SourceTable table, String event) {
    return "DROP TRIGGER IF EXISTS " + trigger(table, event);
  }

  private String trigger(SourceTable table, String event) {
    return flavor.quote(SourceTable.of(table.schema(), CaptureDialect.objectName(table, event)));
  }

  @Override
  public Fit fitOfTriggers(Sql sql, Selection selection, Captured captured) throws SQLException {
    SourceTable table = selection.table();
    List<String> present =
        sql.query(
            "SELECT trigger_name FROM information_schema.triggers"
                + " WHERE event_object_schema = ? AND event_object_table = ?",
            List.of(table.schema(), table.name()),
            row -> row.getString(1));
    if (!EVENTS.stream()
        .allMatch(event -> present.contains(CaptureDialect.objectName(table, event)))) {
      return Fit.MISSING;
    }
    return layout(selection).equals(captured.layout()) && !leftColumnsOut(sql, selection, captured)
        ? Fit.FITTING
        : Fit.OUTDATED;
  }

  @Override
  public List<SilentCascade> silentCascades(Sql sql) throws SQLException {
    return sql.query(
        """
        SELECT concat(k.referenced_table_schema, '.', k.referenced_table_name),
          k.referenced_column_name, concat(k.table_schema, '.', k.table_name),
          r.delete_rule IN ('CASCADE', 'SET NULL'), r.update_rule IN ('CASCADE', 'SET NULL')
        FROM information_schema.referential_constraints r
        JOIN information_schema.key_column_usage k USING (constraint_schema, constraint_name)
        WHERE k.referenced_table_name IS NOT NULL
          AND k.table_schema IN (SELECT table_schema COLLATE utf8mb4_bin FROM %s)
          AND (r.delete_rule IN ('CASCADE', 'SET NULL') OR r.update_rule IN ('CASCADE', 'SET NULL'))"""
            .formatted(own(CAPTURED)),
        row ->
            new SilentCascade(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                row.getBoolean(5)));
  }

  /** The only trace of an ALTER TABLE that has since been undone. */
  private boolean leftColumnsOut(Sql sql, Selection table, Captured captured) throws SQLException {
    String query =
        """
        SELECT id FROM %s WHERE table_schema = ? AND table_name = ? AND changed_at >= ?
          AND (json_length(old_row) < %d OR json_length(new_row) < %<d) LIMIT 1"""
            .formatted(own(CHANGES), table.schema().columns().size());
    List<Object> values =
        List.of(
            table.table().schema(), table.table().name(), flavor.parameter(captured.installed()));
    return !sql.query(query, values, row -> row.getLong(1)).isEmpty();
  }

  /** An InnoDB index ends with the primary key in any case. */
  @Override
  public List<String> addTimestamp(Selection table, String column, List<String> order) {
    return List.of(
        """
        ALTER TABLE %s
          ADD COLUMN %s timestamp(6) NOT NULL DEFAULT current_timestamp(6) ON UPDATE current_timestamp(6),
          ADD INDEX (%<s)"""
            .formatted(flavor.quote(table.table()), flavor.quote(column)));
  }

  @Override
  public String tryLock() {
    return "SELECT get_lock(?, 0)";
  }

  @Override
  public String unlock() {
    return "SELECT release_lock(?)";
  }

  /**
   * A row's timestamp is its statement's start, which can lie well before InnoDB's start of the
   * transaction. So running statements bound the time, and transactions are told apart by id.
   */
  @Override
  public OpenWriters openWriters(Database database) {
    String statements =
        """
        SELECT 1000000 * (unix_timestamp(now(6)) - coalesce(max(time) + 1, 0))
        FROM information_schema.processlist WHERE info IS NOT NULL AND id <> connection_id()""";
    for (int look = 0; look < MOST_LOOKS; look++) {
      // The list of transactions is renewed only after a tenth of a second without a reader.
      OpenWriters.pause();
      long time = database.queryOne(statements, row -> row.getLong(1));
      Optional<OpenWriters> writers = database.transaction(sql -> transactions(sql, time));
      if (writers.isPresent()) {
        return writers.get();
      }
    }
    throw new SourceFailed(
        "The source's information_schema.innodb_trx stays out of date, because something else"
            + " reads it more than ten times a second. Polling cannot be safe until that stops.");
  }

  /** Empty if the list is an old one, which shows by this very query not being in it. */
  private static Optional<OpenWriters> transactions(Sql sql, long time) throws SQLException {
    sql.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    String query =
        """
        SELECT sum(trx_query LIKE '%%%s%%'),
          min(if(trx_rows_modified > 0, cast(trx_id AS UNSIGNED), NULL)),
          max(if(trx_rows_modified > 0, cast(trx_id AS UNSIGNED), NULL))
        FROM information_schema.innodb_trx"""
            .formatted(UUID.randomUUID());
    return sql.query(
            query,
            row ->
                Optional.ofNullable(
                    row.getInt(1) == 0
                        ? null
                        : new OpenWriters(time, row.getLong(2), row.getLong(3))))
        .get(0);
  }

  private String own(String name) {
    return flavor.quote(SourceTable.of(schema, name));
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
