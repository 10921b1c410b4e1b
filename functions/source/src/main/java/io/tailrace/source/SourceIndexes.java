package io.tailrace.source;

import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.TableRule;
import io.tailrace.source.SourceCatalog.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A source's indexes, for the rules. A unique one becomes a plain one, since changes that arrive
 * out of order can break its constraint for a moment.
 */
public record SourceIndexes(Map<SourceTable, List<List<String>>> byTable) {
  /** Leaves out an index that the key or a longer index starts with. */
  List<List<String>> of(Table table) {
    List<String> key = Objects.requireNonNullElse(table.schema().key(), List.of());
    List<List<String>> all =
        byTable.getOrDefault(table.name(), List.of()).stream()
            .map(index -> indexablePart(index, table.schema()))
            .distinct()
            .toList();
    return all.stream()
        .filter(index -> !startsWith(key, index))
        .filter(index -> all.stream().noneMatch(it -> !it.equals(index) && startsWith(it, index)))
        .toList();
  }

  void addTo(ObjectNode rule, Table table) {
    for (List<String> index : of(table)) {
      ArrayNode all = rule.withArrayProperty("indexes");
      index.forEach((index.size() == 1 ? all : all.addArray())::add);
    }
  }

  private static List<String> indexablePart(List<String> index, Schema schema) {
    return index.stream()
        .takeWhile(name -> schema.indexOf(name) >= 0)
        .takeWhile(name -> TableRule.canIndex(schema.columns().get(schema.indexOf(name)).type()))
        .distinct()
        .limit(TableRule.MOST_INDEXED_COLUMNS)
        .toList();
  }

  private static boolean startsWith(List<String> columns, List<String> start) {
    return columns.size() >= start.size() && columns.subList(0, start.size()).equals(start);
  }
}
