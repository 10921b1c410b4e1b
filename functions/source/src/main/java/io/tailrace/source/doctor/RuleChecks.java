package io.tailrace.source.doctor;

import io.tailrace.model.OwnColumn;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** The rules that match no table, and their names that match no column. */
record RuleChecks(Rules rules, CopyScope scope) {
  List<Finding> run() {
    List<Finding> findings = new ArrayList<>();
    for (TableRule rule : rules.tables()) {
      List<AuditedTable> matched =
          scope.tables().stream().filter(t -> scope.ruleOf(t.name()).equals(rule)).toList();
      if (matched.isEmpty()) {
        // A last rule for all other tables is there for those that may come.
        if (!rule.source().equals("*")) {
          findings.add(matchesNothing(rule));
        }
      } else if (!rule.excluded()) {
        checkColumns(rule, matched, findings);
      }
    }
    return findings;
  }

  private Finding matchesNothing(TableRule rule) {
    Rules alone = new Rules(List.of(rule), rules.markerRetention());
    boolean shadowed =
        scope.tables().stream()
            .anyMatch(table -> alone.forTable(scope.fullName(table.name())).equals(rule));
    return Finding.warning(
        "rule",
        rule.source(),
        shadowed
            ? "This rule never applies, since an earlier one takes each of its tables."
            : "This rule matches no table of this source.",
        shadowed
            ? "Move it up, or merge the two."
            : "Write `source` as schema.table in the source's letter case, or remove the rule.");
  }

  private void checkColumns(TableRule rule, List<AuditedTable> matched, List<Finding> findings) {
    if (matched.stream().noneMatch(table -> scope.copies(table.name()))) {
      findings.add(
          Finding.warning(
              "rule",
              rule.source(),
              "The connector captures none of this rule's tables.",
              "Add them to the connector's table.include.list, or remove the rule."));
    }
    List<String> columns =
        matched.stream()
            .flatMap(t -> t.columnNames().stream().filter(name -> scope.captures(t.name(), name)))
            .toList();
    List<String> key = Objects.requireNonNullElse(rule.key(), List.<String>of());
    List<String> tested = rule.testedColumns();
    List<String> indexed = rule.indexes().stream().flatMap(List::stream).toList();
    unknown(key, columns).stream()
        .filter(name -> columns.stream().noneMatch(name::equalsIgnoreCase))
        .forEach(name -> findings.add(lacks(rule, "`key`", name)));
    unknown(tested, columns).forEach(name -> findings.add(lacks(rule, "`where`", name)));
    rule.columnRules()
        .hiddenNamesNotIn(columns)
        .forEach(
            name -> findings.add(lacks(rule, "`mask` or `exclude_columns`", name).asWarning()));
    rule.columnRules()
        .includedNamesNotIn(columns)
        .forEach(name -> findings.add(lacks(rule, "`include_columns`", name)));
    unknown(rule.columns().keySet(), columns)
        .forEach(name -> findings.add(lacks(rule, "`columns`", name).asWarning()));
    unknown(rule.columnRules().renames().keySet(), columns)
        .forEach(name -> findings.add(lacks(rule, "`rename`", name).asWarning()));
    unknown(indexed, columns)
        .forEach(name -> findings.add(lacks(rule, "`indexes`", name).asWarning()));
  }

  private static List<String> unknown(Collection<String> names, List<String> columns) {
    return names.stream()
        .filter(name -> !columns.contains(name) && !name.startsWith(OwnColumn.PREFIX))
        .distinct()
        .toList();
  }

  private static Finding lacks(TableRule rule, String part, String name) {
    return Finding.error(
        "rule",
        rule.source(),
        "Its %s names %s, which matches no column.".formatted(part, name),
        "Spell %s as the source does, or remove it.".formatted(name));
  }
}
