package io.tailrace.source.capture;

import io.tailrace.model.Json;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.ColumnRules;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Takes what the rules hide out of recorded changes. A value in doubt is hidden too. */
final class HiddenValues {
  private static final String HIDDEN = "***";

  private final Rules rules;

  /** The names hidden by rules that match no captured table, and so may be misspelt. */
  private final List<String> strayNames;

  HiddenValues(Rules rules, Collection<SourceTable> captured) {
    this.rules = rules;
    List<TableRule> matched = captured.stream().map(rules::forTable).toList();
    strayNames =
        rules.tables().stream()
            .filter(rule -> !matched.contains(rule))
            .flatMap(rule -> hiddenNames(rule.columnRules()))
            .toList();
  }

  RecordedChange hideIn(RecordedChange change) {
    TableRule rule = rules.forTable(change.table());
    if (!rule.excluded() && !rule.columnRules().hidesValues() && strayNames.isEmpty()) {
      return change;
    }
    return new RecordedChange(
        change.id(),
        change.time(),
        change.table(),
        change.operation(),
        hideIn(change.oldRow(), rule),
        hideIn(change.newRow(), rule));
  }

  private @Nullable String hideIn(@Nullable String image, TableRule rule) {
    if (image == null) {
      return null;
    }
    ObjectNode row;
    try {
      row = Json.MAPPER.readValue(image, ObjectNode.class);
    } catch (JacksonException e) {
      return '"' + HIDDEN + '"';
    }
    List<String> columns = List.copyOf(row.propertyNames());
    List<String> names = hiddenNames(rule.columnRules()).toList();
    // A name that is not there may be a column that was renamed, or a field inside any value.
    boolean hidesAll =
        rule.excluded()
            || names.stream()
                .filter(name -> !name.contains("*"))
                .anyMatch(name -> columns.stream().noneMatch(column -> touches(name, column)));
    for (String column : columns) {
      if (hidesAll
          || !rule.columnRules().includes(column)
          || rule.columnRules().excludes(column)
          || rule.columnRules().maskOf(column) != null
          || Stream.concat(names.stream(), strayNames.stream())
              .anyMatch(name -> touches(name, column))) {
        row.put(column, HIDDEN);
      }
    }
    return row.toString();
  }

  private static Stream<String> hiddenNames(ColumnRules columns) {
    return Stream.concat(columns.masks().keySet().stream(), columns.excluded().stream());
  }

  /** Whether a rule's name is that of the column, or of a field inside it. */
  private static boolean touches(String name, String column) {
    return Stream.of(name, name.split("[.\\[]", 2)[0])
        .anyMatch(pattern -> FilenameUtils.wildcardMatch(column, pattern, IOCase.INSENSITIVE));
  }
}
