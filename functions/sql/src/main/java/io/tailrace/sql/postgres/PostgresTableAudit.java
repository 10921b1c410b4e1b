package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresAudit.quoted;
import static io.tailrace.sql.postgres.PostgresNames.quote;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What logical decoding and Debezium leave out of one table.
 *
 * @param identity the letter of its replica identity: default, nothing, full or index
 * @param identityHoldsKey whether its replica identity's index exists and has all of its key
 */
record PostgresTableAudit(
    String identity,
    @Nullable String keyName,
    String keyDefinition,
    boolean deferrable,
    boolean identityHoldsKey,
    boolean unlogged,
    boolean inherited) {

  private static final String SETS_IDENTITY = "replica.identity.autoset.values";

  private static final String FACTS =
      """
      SELECT n.nspname, c.relname, c.relreplident, k.conname,
        coalesce(pg_get_constraintdef(k.oid), ''), k.condeferrable,
        EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisreplident
                AND coalesce(k.conkey, '{}') <@ i.indkey::int2[]),
        c.relpersistence = 'u',
        c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
      """
          + PostgresAudit.TABLES
          + "LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'";

  /** The arrays for which Debezium has a placeholder that means "unchanged". */
  private static final String ARRAYS_WITH_PLACEHOLDER =
      "(integer|bigint|date|text|character( varying)?(\\(\\d+\\))?|uuid|jsonb?|bytea)\\[]";

  private static final String ARRAYS_NOT_SENT = "(interval.*|money|point|xml|bit.*)\\[]";
  private static final String ARRAYS_ROUNDED = "time(\\([4-6]\\))? with(out)? time zone\\[]";

  static List<Finding> check(Sql sql, AuditScope scope, PostgresPublications publications)
      throws SQLException {
    Map<SourceTable, PostgresTableAudit> audits = new HashMap<>();
    sql.query(
            FACTS,
            row ->
                Map.entry(
                    AuditedTable.nameIn(row),
                    new PostgresTableAudit(
                        isMadeFull(AuditedTable.nameIn(row), scope) ? "f" : row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getBoolean(6),
                        row.getBoolean(7),
                        row.getBoolean(8),
                        row.getBoolean(9))))
        .forEach(entry -> audits.put(entry.getKey(), entry.getValue()));
    List<Finding> findings = new ArrayList<>();
    for (AuditedTable table : scope.tables()) {
      PostgresTableAudit audit = audits.get(table.name());
      if (audit == null) {
        continue;
      }
      // A partition's own identity decides what is logged, also under its root's name.
      if (scope.copies(table.name()) || (table.root() != null && scope.copies(table.root()))) {
        audit.checkIdentity(table.name()).ifPresent(findings::add);
        audit.checkStorage(table.name(), findings);
        scope.copiedColumns(table).forEach(column -> audit.checkColumn(table, column, findings));
      } else if (publications.publishes(table.name()) && !audit.unlogged) {
        audit.refusal(table.name()).map(Finding::asWarning).ifPresent(findings::add);
      }
    }
    return findings;
  }

  /** The connector can set the identity itself as it starts. */
  private static boolean isMadeFull(SourceTable table, AuditScope scope) {
    return Stream.of(scope.setting(SETS_IDENTITY).orElse("").split(","))
        .map(entry -> entry.strip().split("\\s*:\\s*(?=\\w+$)"))
        .filter(entry -> entry.length == 2 && entry[1].equalsIgnoreCase("FULL"))
        .anyMatch(
            entry ->
                AuditScope.pattern(entry[0], SETS_IDENTITY).matcher(table.toString()).matches());
  }

  private static String makeFull(SourceTable table) {
    return "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(quoted(table));
  }

  private Optional<Finding> refusal(SourceTable table) {
    String why;
    if (identity.equals("n")) {
      why = "Its replica identity is NOTHING";
    } else if (identity.equals("d") && keyName == null) {
      why = "It has no primary key";
    } else if (identity.equals("d") && deferrable) {
      why = "Its primary key is deferrable, and so no replica identity";
    } else {
      return Optional.empty();
    }
    return Optional.of(
        Finding.error(
            deferrable ? "deferrable-key" : "replica-identity",
            table,
            why + ". Once it is published, PostgreSQL refuses its updates and deletes.",
            makeFull(table)));
  }

  private Optional<Finding> checkIdentity(SourceTable table) {
    if (identity.equals("i") && !identityHoldsKey) {
      return Optional.of(
          Finding.error(
              "replica-identity",
              table,
              "Its replica identity is an index without the primary key, so a delete does not say which row it removes.",
              keyName == null || deferrable
                  ? makeFull(table)
                  : "ALTER TABLE %s REPLICA IDENTITY DEFAULT;".formatted(quoted(table))));
    } else if (identity.equals("f") && deferrable && keyName != null) {
      return Optional.of(
          Finding.warning(
              "deferrable-key",
              table,
              "Its primary key is deferrable, so two rows can briefly share a key. Only their old values tell them apart.",
              "Keep REPLICA IDENTITY FULL, or: ALTER TABLE %s DROP CONSTRAINT %s, ADD %s;"
                  .formatted(
                      quoted(table),
                      quote(keyName),
                      keyDefinition.replaceFirst(" DEFERRABLE( INITIALLY DEFERRED)?$", ""))));
    }
    return refusal(table);
  }

  private void checkStorage(SourceTable table, List<Finding> findings) {
    if (unlogged) {
      findings.add(
          Finding.error(
              "unlogged",
              table,
              "It is unlogged, so its copy stays at the snapshot.",
              "ALTER TABLE %s SET LOGGED;".formatted(quoted(table))));
    }
    if (inherited) {
      findings.add(
          Finding.error(
              "inheritance",
              table,
              "Reading it also gives the rows of the tables that inherit from it, whose changes come under their own names.",
              "Give it the rule {source: \"%s\", exclude: true}, and copy those tables."
                  .formatted(table)));
    }
  }

  private void checkColumn(AuditedTable table, AuditedTable.Column column, List<Finding> findings) {
    String subject = table.name() + "." + column.name();
    String leaveOut =
        "`exclude_columns: [%s]` to the rule for %s".formatted(column.name(), table.name());
    String type = column.type();
    if (type.endsWith("[]")
        && !type.matches(ARRAYS_WITH_PLACEHOLDER)
        && !type.matches(ARRAYS_NOT_SENT)
        && !identity.equals("f")) {
      findings.add(
          Finding.error(
              "large-array",
              subject,
              "When an update leaves a %s of over 2 KB unchanged, Debezium sends NULL or stops."
                  .formatted(type),
              makeFull(table.name())));
    }
    if (table.root() != null) {
      return;
    }
    if (column.generated()) {
      findings.add(
          Finding.error(
              "generated-column",
              subject,
              "The log leaves out generated columns, so only the snapshot has its values.",
              "Add %s, and compute it in the destination.".formatted(leaveOut)));
    } else if (type.matches(ARRAYS_NOT_SENT) || type.matches(ARRAYS_ROUNDED)) {
      findings.add(
          Finding.error(
              "column-type",
              subject,
              (type.matches(ARRAYS_ROUNDED)
                      ? "Debezium cuts the fractions of a second in a %s."
                      : "Debezium cannot send a %s.")
                  .formatted(type),
              "ALTER TABLE %s ALTER %s TYPE text[]; or add %s."
                  .formatted(quoted(table.name()), quote(column.name()), leaveOut)));
    }
  }
}
