package io.tailrace.sql.postgres;

import static io.tailrace.sql.audit.AuditedTable.nameIn;
import static io.tailrace.sql.postgres.PostgresAudit.quoted;
import static io.tailrace.sql.postgres.PostgresNames.quote;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.dialect.Sql;
import java.sql.Array;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a source publishes, and under which names a partitioned table's changes come.
 *
 * @param publication the connector's, if it exists. Without a connector, the only one there is
 */
record PostgresPublications(AuditScope scope, @Nullable Publication publication) {
  private static final String VIA_ROOT = "publish.via.partition.root";

  private static final String PUBLICATIONS =
      """
      SELECT pubname, pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot
      FROM pg_publication WHERE ? IN (pubname, '')
      """;

  /** Row filters and column lists are read through JSON, since PostgreSQL 14 has neither. */
  private static final String MEMBERS =
      """
      SELECT schemaname, tablename, to_jsonb(t) ->> 'rowfilter' IS NOT NULL,
        CASE WHEN jsonb_typeof(to_jsonb(t) -> 'attnames') = 'array'
          THEN ARRAY(SELECT jsonb_array_elements_text(to_jsonb(t) -> 'attnames')) END
      FROM pg_publication_tables t WHERE pubname = ?
      """;

  record Member(boolean filtered, @Nullable List<String> columns) {}

  record Publication(
      String name, boolean complete, boolean viaRoot, Map<SourceTable, Member> members) {}

  static PostgresPublications read(Sql sql, AuditScope scope) throws SQLException {
    String name = scope.hasConnector() ? nameIn(scope) : "";
    List<Publication> found =
        sql.query(
            PUBLICATIONS,
            List.of(name),
            row ->
                new Publication(
                    row.getString(1), row.getBoolean(2), row.getBoolean(3), new HashMap<>()));
    if (found.size() != 1) {
      return new PostgresPublications(scope, null);
    }
    Publication publication = found.get(0);
    sql.query(
        MEMBERS,
        List.of(publication.name()),
        row -> {
          Array columns = row.getArray(4);
          Member member =
              new Member(
                  row.getBoolean(3),
                  columns == null ? null : List.of((String[]) columns.getArray()));
          publication.members().put(AuditedTable.nameIn(row), member);
          return member;
        });
    return new PostgresPublications(scope, publication);
  }

  private static String nameIn(AuditScope scope) {
    return scope.setting("publication.name").orElse("dbz_publication");
  }

  private boolean autocreates(String mode) {
    return scope.setting("publication.autocreate.mode").orElse("all_tables").equalsIgnoreCase(mode);
  }

  /** Whether the table is or will be published, even if it is not copied. */
  boolean publishes(SourceTable table) {
    return publication == null
        ? scope.hasConnector() && autocreates("all_tables")
        : publication.members().containsKey(table);
  }

  List<Finding> check() {
    List<Finding> findings = new ArrayList<>();
    if (publication != null) {
      // Without the connector's file, the publication may be another subscriber's.
      checkMembers(publication).stream()
          .map(finding -> scope.hasConnector() ? finding : finding.asWarning())
          .forEach(findings::add);
    } else if (autocreates("disabled")) {
      findings.add(
          Finding.error(
              "publication",
              nameIn(scope),
              "It does not exist, and the connector is told not to create it.",
              "CREATE PUBLICATION %s FOR ALL TABLES WITH (publish_via_partition_root = true);"
                  .formatted(quote(nameIn(scope)))));
    }
    scope.tables().stream()
        .filter(table -> table.root() != null)
        .collect(
            groupingBy(table -> Objects.requireNonNull(table.root()), LinkedHashMap::new, toList()))
        .forEach((root, partitions) -> checkPartitions(root, partitions, findings));
    return findings;
  }

  private List<Finding> checkMembers(Publication existing) {
    String alter = "ALTER PUBLICATION " + quote(existing.name());
    List<Finding> findings = new ArrayList<>();
    if (!existing.complete()) {
      findings.add(
          Finding.error(
              "publication",
              existing.name(),
              "It leaves out inserts, updates, deletes or truncates.",
              alter + " SET (publish = 'insert, update, delete, truncate');"));
    }
    List<SourceTable> roots = scope.tables().stream().map(AuditedTable::root).distinct().toList();
    for (AuditedTable table : scope.tables()) {
      boolean underAnotherName =
          table.root() != null || (roots.contains(table.name()) && !existing.viaRoot());
      if (!scope.copies(table.name()) || underAnotherName) {
        continue;
      }
      Member member = existing.members().get(table.name());
      String add = "%s ADD TABLE %s;".formatted(alter, quoted(table.name()));
      if (member == null && !autocreates("filtered")) {
        findings.add(
            Finding.error(
                "publication",
                table.name(),
                "The publication %s lacks it, so its copy stays at the snapshot."
                    .formatted(existing.name()),
                add));
      } else if (member != null && (member.filtered() || lacksColumns(member, table))) {
        findings.add(
            Finding.error(
                "publication",
                table.name(),
                "The publication %s has only some of its rows or columns."
                    .formatted(existing.name()),
                "BEGIN; %s DROP TABLE %s; %s COMMIT;".formatted(alter, quoted(table.name()), add)));
      }
    }
    return findings;
  }

  private boolean lacksColumns(Member member, AuditedTable table) {
    List<String> published = member.columns();
    return published != null
        && scope.copiedColumns(table).stream()
            .anyMatch(column -> !column.generated() && !published.contains(column.name()));
  }

  private void checkPartitions(
      SourceTable root, List<AuditedTable> partitions, List<Finding> findings) {
    boolean viaRoot =
        publication == null
            ? Boolean.parseBoolean(scope.setting(VIA_ROOT).orElse(""))
            : publication.viaRoot();
    List<SourceTable> copied =
        partitions.stream().map(AuditedTable::name).filter(scope::copies).toList();
    if (!scope.copies(root)) {
      if (viaRoot && !copied.isEmpty()) {
        findings.add(
            Finding.error(
                "partitions",
                root,
                "Its partitions are copied, but their changes come under this name, which is not.",
                "Let the connector and the rules take %s in place of its partitions."
                    .formatted(root)));
      }
      return;
    }
    if (!viaRoot) {
      Finding frozen =
          Finding.error(
              "partitions",
              root,
              "Without %s=true its changes come under its partitions' names, so its copy stays at the snapshot."
                  .formatted(VIA_ROOT),
              publication == null
                  ? "Set %s=true before the connector first starts.".formatted(VIA_ROOT)
                  : "ALTER PUBLICATION %s SET (publish_via_partition_root = true); then run `tailrace verify --repair`."
                      .formatted(quote(publication.name())));
      findings.add(publication != null || scope.hasConnector() ? frozen : frozen.asWarning());
    }
    if (!copied.isEmpty()) {
      findings.add(
          Finding.warning(
              "partitions",
              root,
              "The snapshot also copies each partition as a table of its own, which then goes stale.",
              "Add these to table.exclude.list, or leave them out of table.include.list: "
                  + copied.stream()
                      .map(table -> table.toString().replaceAll("[^\\p{L}\\p{N}_]", "\\\\$0"))
                      .collect(joining(","))));
    }
  }
}
