package io.tailrace.sql.postgres;

import static io.tailrace.sql.audit.AuditedTable.nameIn;
import static io.tailrace.sql.postgres.PostgresNames.quote;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** PostgreSQL's catalog, settings and grants. */
public record PostgresAudit(Sql sql) implements Audit {
  /** Users' tables, as {@code c} in {@code n}. */
  static final String TABLES =
      """
       FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
         AND c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)'
      """;

  private static final String NAMES =
      """
      SELECT n.nspname, c.relname, rn.nspname, r.relname,
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
          AND NOT row_security_active(c.oid)
      """
          + TABLES
          + """
          LEFT JOIN pg_class r ON c.relispartition AND r.oid = pg_partition_root(c.oid)
          LEFT JOIN pg_namespace rn ON rn.oid = r.relnamespace
          ORDER BY 1, 2
          """;

  private static final String COLUMNS =
      """
      SELECT n.nspname, c.relname, a.attname,
        format_type(b.oid, CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE a.atttypmod END),
        NOT a.attnotnull, coalesce(pg_get_expr(d.adbin, d.adrelid) !~ '^NULL(::|$)', false),
        a.attgenerated <> '',
        b.typtype IN ('c', 'm') OR (b.typtype = 'r' AND b.typnamespace <> 'pg_catalog'::regnamespace)
          OR b.typname IN ('box', 'circle', 'line', 'lseg', 'path', 'polygon', 'pg_lsn', 'tsquery')
      """
          + TABLES
          + """
          JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
          JOIN pg_type t ON t.oid = a.atttypid
          JOIN pg_type b ON b.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END
          LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
          ORDER BY a.attnum
          """;

  private static final String INDEXES =
      """
      SELECT n.nspname, c.relname,
        ARRAY(SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k(number, place)
              LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
              WHERE k.place <= i.indnkeyatts ORDER BY k.place)
      """
          + TABLES
          + """
          JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid AND NOT i.indisprimary
          JOIN pg_class x ON x.oid = i.indexrelid
          JOIN pg_am m ON m.oid = x.relam AND m.amname IN ('btree', 'hash', 'brin')
          ORDER BY x.relname
          """;

  private static final String ACCESS =
      """
      SELECT n.nspname, c.relname, u.rolname, has_schema_privilege(u.oid, n.oid, 'USAGE'),
        has_table_privilege(u.oid, c.oid, 'SELECT'),
        c.relrowsecurity AND NOT (u.rolsuper OR u.rolbypassrls)
          AND (c.relforcerowsecurity OR NOT pg_has_role(u.oid, c.relowner, 'USAGE'))
      """
          + TABLES
          + "JOIN pg_roles u ON u.rolname IN (current_user, ?) ORDER BY 3, 1, 2";

  /** RDS grants replication through a role. */
  private static final String REPLICATES =
      """
      SELECT rolname, rolsuper OR rolreplication OR EXISTS (
          SELECT FROM pg_roles r
          WHERE r.rolname = 'rds_replication' AND pg_has_role(u.oid, r.oid, 'MEMBER')),
        EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication')
      FROM pg_roles u WHERE rolname = coalesce(nullif(?, ''), current_user)
      """;

  private static final String DESTINATION =
      """
      SELECT current_user, current_schema(), has_schema_privilege(current_schema(), 'CREATE'),
        pg_is_in_recovery() OR current_setting('transaction_read_only')::boolean,
        current_setting('server_encoding')
      """;

  private static final String FOREIGN_COPIES =
      "SELECT n.nspname, c.relname, current_user"
          + TABLES
          + """
          WHERE n.nspname = current_schema() AND NOT pg_has_role(c.relowner, 'USAGE')
            AND (c.relname LIKE 'tailrace\\_%' OR EXISTS (
              SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = '_tailrace_position'))
          """;

  static String quoted(SourceTable table) {
    return PostgresNames.qualified(table.schema(), table.name());
  }

  @Override
  public String connectorPattern() {
    return "Postgres";
  }

  @Override
  public List<AuditedTable> tables() throws SQLException {
    Map<SourceTable, List<AuditedTable.Column>> columns = AuditedTable.readColumns(sql, COLUMNS);
    return sql.query(
        NAMES,
        row ->
            new AuditedTable(
                nameIn(row),
                row.getString(3) == null
                    ? null
                    : SourceTable.of(row.getString(3), row.getString(4)),
                row.getBoolean(5),
                columns.getOrDefault(nameIn(row), List.of())));
  }

  @Override
  public Map<SourceTable, List<List<String>>> indexes() throws SQLException {
    Map<SourceTable, List<List<String>>> indexes = new LinkedHashMap<>();
    sql.query(
        INDEXES,
        row ->
            indexes
                .computeIfAbsent(nameIn(row), table -> new ArrayList<>())
                .add(
                    Stream.of((String[]) row.getArray(3).getArray())
                        .takeWhile(Objects::nonNull)
                        .toList()));
    return indexes;
  }

  @Override
  public List<Finding> asSource(AuditScope scope) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    checkLog(scope, findings);
    checkReplication(scope, findings);
    checkAccess(scope, findings);
    PostgresPublications publications = PostgresPublications.read(sql, scope);
    findings.addAll(publications.check());
    findings.addAll(PostgresTableAudit.check(sql, scope, publications));
    return findings;
  }

  private void checkLog(AuditScope scope, List<Finding> findings) throws SQLException {
    if (!holds("current_setting('wal_level') = 'logical'")) {
      findings.add(
          Finding.error(
              "log",
              "wal_level",
              "It is not logical, so no change can be read from the log.",
              "ALTER SYSTEM SET wal_level = logical; then restart the server. On RDS, set"
                  + " rds.logical_replication=1."));
    }
    if (!scope.hasConnector()) {
      return;
    }
    String slot = scope.setting("slot.name").orElse("debezium");
    String named = "EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?%s)";
    if (holds(named.formatted(" AND wal_status = 'lost'"), slot)) {
      findings.add(
          Finding.error(
              "slot",
              slot,
              "The server has removed log that this slot had not yet delivered.",
              "SELECT pg_drop_replication_slot(%s); then start the connector with a new snapshot and run `tailrace verify --repair`."
                  .formatted(PostgresNames.literal(slot))));
    } else if (!holds(named.formatted(""), slot)
        && holds(
            "(SELECT count(*) FROM pg_replication_slots) >= current_setting('max_replication_slots')::int")) {
      findings.add(
          Finding.error(
              "slot",
              slot,
              "Every replication slot is taken, so the connector cannot create this one.",
              "Drop an unused slot, or raise max_replication_slots and restart the server."));
    }
  }

  private void checkReplication(AuditScope scope, List<Finding> findings) throws SQLException {
    String user = scope.setting("database.user").orElse("");
    record Login(String name, boolean replicates, boolean onRds) {}
    List<Login> logins =
        sql.query(
            REPLICATES,
            List.of(user),
            row -> new Login(row.getString(1), row.getBoolean(2), row.getBoolean(3)));
    if (logins.isEmpty()) {
      findings.add(
          Finding.warning(
              "grant",
              user,
              "The connector's login does not exist on this server.",
              "CREATE ROLE %s LOGIN REPLICATION; then give it a password.".formatted(quote(user))));
    } else if (!logins.get(0).replicates()) {
      Login login = logins.get(0);
      Finding missing =
          Finding.error(
              "grant",
              login.name(),
              "This login may not read the log, as the connector's must.",
              (login.onRds() ? "GRANT rds_replication TO %s;" : "ALTER ROLE %s REPLICATION;")
                  .formatted(quote(login.name())));
      findings.add(user.isEmpty() ? missing.asWarning() : missing);
    }
  }

  private void checkAccess(AuditScope scope, List<Finding> findings) throws SQLException {
    record Access(
        SourceTable table, String login, boolean uses, boolean selects, boolean filtered) {}
    List<Access> all =
        sql.query(
            ACCESS,
            List.of(scope.setting("database.user").orElse("")),
            row ->
                new Access(
                    nameIn(row),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6)));
    for (Access access : all.stream().filter(it -> scope.copies(it.table())).toList()) {
      String login = quote(access.login());
      if (!access.uses() || !access.selects()) {
        String usage =
            "GRANT USAGE ON SCHEMA %s TO %s; ".formatted(quote(access.table().schema()), login);
        findings.add(
            Finding.error(
                "grant",
                access.table(),
                "%s may not read it, for a snapshot or a repair.".formatted(access.login()),
                (access.uses() ? "" : usage)
                    + "GRANT SELECT ON %s TO %s;".formatted(quoted(access.table()), login)));
      }
      if (access.filtered()) {
        findings.add(
            Finding.error(
                "row-security",
                access.table(),
                "Row-level security can hide rows from %s, so a snapshot would lack them."
                    .formatted(access.login()),
                "ALTER ROLE %s BYPASSRLS;".formatted(login)));
      }
    }
  }

  private boolean holds(String condition, Object... values) throws SQLException {
    return sql.query("SELECT " + condition, List.of(values), row -> row.getBoolean(1)).get(0);
  }

  @Override
  public List<Finding> asDestination() throws SQLException {
    List<Finding> findings = new ArrayList<>(sql.query(DESTINATION, PostgresAudit::faults).get(0));
    findings.addAll(
        sql.query(
            FOREIGN_COPIES,
            row ->
                Finding.error(
                    "destination",
                    nameIn(row),
                    "Another login owns it, so this one cannot add or widen its columns.",
                    "ALTER TABLE %s OWNER TO %s;"
                        .formatted(quoted(nameIn(row)), quote(row.getString(3))))));
    return findings;
  }

  private static List<Finding> faults(ResultSet server) throws SQLException {
    String login = server.getString(1);
    String schema = server.getString(2);
    List<Finding> findings = new ArrayList<>();
    if (schema == null) {
      findings.add(
          Finding.error(
              "destination",
              login,
              "The destination's URL names no schema that exists and that this login may use.",
              "Create the schema with AUTHORIZATION %s, or set currentSchema in the URL."
                  .formatted(quote(login))));
    } else if (!server.getBoolean(3)) {
      findings.add(
          Finding.error(
              "destination",
              login,
              "This login may not create tables in the destination.",
              "GRANT CREATE ON SCHEMA %s TO %s;".formatted(quote(schema), quote(login))));
    }
    if (server.getBoolean(4)) {
      findings.add(
          Finding.error(
              "destination",
              "transaction_read_only",
              "The destination is read-only.",
              "Name the primary server in the URL, and turn default_transaction_read_only off."));
    }
    if (!server.getString(5).matches("UTF8|SQL_ASCII")) {
      findings.add(
          Finding.error(
              "destination",
              "server_encoding",
              "The destination is in %s, so records with other characters are set aside."
                  .formatted(server.getString(5)),
              "Use a database that was created with ENCODING 'UTF8'."));
    }
    return findings;
  }
}
