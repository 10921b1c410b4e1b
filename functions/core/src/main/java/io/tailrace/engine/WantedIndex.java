package io.tailrace.engine;

import io.tailrace.engine.IndexStatus.State;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import java.util.List;

/**
 * An index that a rule asks a table to have.
 *
 * @param names its columns as the rule names them
 * @param columns those of them that the table has
 */
public record WantedIndex(String table, List<String> names, List<TableColumn> columns) {
  /** The longest come first, since an index also serves those that it starts with. */
  public static List<WantedIndex> of(Table table, Router router) {
    return table.sources().stream()
        .map(router::ruleFor)
        // A change log that is kept beside a table does not share its indexes.
        .filter(rule -> !rule.excluded() && rule.mode() == table.mode())
        .flatMap(rule -> rule.indexes().stream().map(names -> of(table, rule, names)))
        .distinct()
        .sorted((one, other) -> other.names.size() - one.names.size())
        .toList();
  }

  private static WantedIndex of(Table table, TableRule rule, List<String> names) {
    return new WantedIndex(
        table.name(),
        names,
        names.stream()
            .map(name -> table.indexOf(rule.routedName(name)))
            .filter(place -> place >= 0)
            .map(table.columns()::get)
            .toList());
  }

  public boolean hasAllColumns() {
    return columns.size() == names.size();
  }

  public IndexStatus is(State state, String reason) {
    return new IndexStatus(table, names, state, reason);
  }
}
