package io.tailrace.source.doctor;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import io.tailrace.sql.Audits;
import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.connect.Connector;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks a source, and the connector, rules and destination that go with it. It only reads. */
public final class Doctor {
  /** A destination to check. Its engine is asked for only if the database is fit for it. */
  public record Copy(Connector connector, Supplier<Engine> engine) {}

  private final Source source;
  private final @Nullable ConnectorSettings connector;
  private final Rules rules;
  private final @Nullable Copy copy;

  public Doctor(
      Source source, @Nullable ConnectorSettings connector, Rules rules, @Nullable Copy copy) {
    // Records carry the connector's prefix as their server's name.
    this.source =
        source.name().isEmpty() && connector != null
            ? new Source(source.connector(), connector.get("topic.prefix").orElse(""))
            : source;
    this.connector = connector;
    this.rules = rules;
    this.copy = copy;
  }

  public Diagnosis examine() throws SQLException {
    try (Database database = source.open(Deadline.NONE::remaining)) {
      return Audits.run(source.connector(), audit -> examine(database, audit));
    }
  }

  private Diagnosis examine(Database database, Audit audit) throws SQLException {
    if (connector != null && !connector.isFor(audit.connectorPattern())) {
      throw new InvalidSetting(
          "The connector's class, %s, is not Debezium's for this kind of source. Give the file of the connector that reads it."
              .formatted(connector.get("connector.class").orElse("")));
    }
    CopyScope scope =
        new CopyScope(
            inReach(audit.tables(), database),
            connector,
            rules,
            table -> database.table(source.name(), table.schema(), table.name()));
    List<Finding> findings = new ArrayList<>(audit.asSource(scope));
    List<String> notChecked = new ArrayList<>();
    if (scope.tables().isEmpty()) {
      findings.add(
          Finding.error(
              "grant",
              "source",
              "This login sees no table.",
              "Name the database or schema in --source, and grant the login SELECT on its tables."));
    }
    if (connector == null) {
      notChecked.add("The connector's settings. Give them with --connector.");
    } else {
      findings.addAll(new ConnectorChecks(connector, scope).run());
      checkDatabaseName(connector, database, findings);
    }
    findings.addAll(new RuleChecks(rules, scope).run());
    if (copy == null) {
      notChecked.add("The destination. Give it with --to.");
    }
    findings.addAll(checkCopy(readable(database, scope)));
    findings.sort(Comparator.comparing(Finding::severity));
    long copied = scope.tables().stream().filter(table -> scope.copies(table.name())).count();
    return new Diagnosis(copied, findings, notChecked);
  }

  private List<AuditedTable> inReach(List<AuditedTable> all, Database database) {
    boolean oneSchema = source.namesSchema();
    return all.stream()
        .filter(table -> Source.matches(table.name(), "*"))
        .filter(
            table -> {
              SourceTable top = table.root() == null ? table.name() : table.root();
              return !oneSchema || top.schema().equals(database.currentSchema());
            })
        .toList();
  }

  private static void checkDatabaseName(
      ConnectorSettings connector, Database database, List<Finding> findings) {
    String actual = database.name();
    connector
        .get("database.dbname")
        .filter(named -> !actual.isEmpty() && !named.equals(actual))
        .map(
            named ->
                Finding.warning(
                    "connector",
                    "database.dbname",
                    "The connector reads %s, but %s was checked.".formatted(named, actual),
                    "Set database.dbname=%s, or name %s in --source.".formatted(actual, named)))
        .ifPresent(findings::add);
  }

  private List<Selection> readable(Database database, CopyScope scope) {
    Set<SourceTable> wanted =
        scope.tables().stream()
            .filter(table -> table.readable() && scope.copies(table.name()))
            .map(table -> scope.fullName(table.name()))
            .collect(Collectors.toSet());
    // Unlike a bare *, this pattern also takes partitions, which a connector may send by name.
    return wanted.isEmpty() ? List.of() : source.tables(database, List.of("?*"), wanted::contains);
  }

  private List<Finding> checkCopy(List<Selection> tables) {
    List<Finding> findings = new ArrayList<>();
    try {
      if (copy != null) {
        findings.addAll(Audits.run(copy.connector(), Audit::asDestination));
        if (findings.isEmpty()) {
          return SetAsideChecks.run(tables, rules, copy.engine().get());
        }
      }
    } catch (SQLException | DeliveryFailed | InvalidSetting e) {
      findings.add(
          Finding.error(
              "destination",
              "destination",
              String.valueOf(e.getMessage()),
              "Give the same destination, login and mask key as the functions have."));
    }
    findings.addAll(SetAsideChecks.run(tables, rules, null));
    return findings;
  }
}
