package io.tailrace.source.doctor;

import static java.util.stream.Collectors.toSet;

import io.tailrace.model.SourceTable;
import io.tailrace.rules.ColumnRules;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tables and columns that get past both the connector and the rules. */
final class CopyScope implements AuditScope {
  private final List<AuditedTable> tables;
  private final @Nullable ConnectorSettings connector;
  private final Rules rules;
  private final UnaryOperator<SourceTable> fullName;
  private final boolean capturesNothing;
  private final Set<SourceTable> copied;

  /** The function gives a table its server and database, by which a rule may name it. */
  CopyScope(
      List<AuditedTable> tables,
      @Nullable ConnectorSettings connector,
      Rules rules,
      UnaryOperator<SourceTable> fullName) {
    this.tables = tables;
    this.connector = connector;
    this.rules = rules;
    this.fullName = fullName;
    List<SourceTable> names = tables.stream().map(AuditedTable::name).toList();
    capturesNothing = connector != null && names.stream().noneMatch(connector::captures);
    copied =
        names.stream()
            .filter(name -> connector == null || capturesNothing || connector.captures(name))
            .filter(name -> !rules.forTable(fullName.apply(name)).excluded())
            .collect(toSet());
  }

  /** If so, its lists are taken to be for another database, and every table is checked. */
  boolean capturesNothing() {
    return capturesNothing;
  }

  SourceTable fullName(SourceTable table) {
    return fullName.apply(table);
  }

  TableRule ruleOf(SourceTable table) {
    return rules.forTable(fullName(table));
  }

  @Override
  public List<AuditedTable> tables() {
    return tables;
  }

  @Override
  public boolean copies(SourceTable table) {
    return copied.contains(table);
  }

  @Override
  public List<AuditedTable.Column> copiedColumns(AuditedTable table) {
    SourceTable root = table.root();
    SourceTable name = root != null && copies(root) ? root : table.name();
    ColumnRules columns = ruleOf(name).columnRules();
    return table.columns().stream()
        .filter(column -> columns.includes(column.name()) && !columns.excludes(column.name()))
        .filter(column -> captures(name, column.name()))
        .toList();
  }

  boolean captures(SourceTable table, String column) {
    return connector == null || capturesNothing || connector.captures(table, column);
  }

  /** The full names of the copied columns that pass a test, without partitions' repeats. */
  List<String> columnsWhere(BiPredicate<SourceTable, AuditedTable.Column> test) {
    return tables.stream()
        .filter(table -> copies(table.name()) && (table.root() == null || !copies(table.root())))
        .flatMap(
            table ->
                copiedColumns(table).stream()
                    .filter(column -> test.test(table.name(), column))
                    .map(column -> table.name() + "." + column.name()))
        .toList();
  }

  @Override
  public boolean hasConnector() {
    return connector != null;
  }

  @Override
  public Optional<String> setting(String name) {
    return connector == null ? Optional.empty() : connector.get(name);
  }
}
