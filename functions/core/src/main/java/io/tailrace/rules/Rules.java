package io.tailrace.rules;

import io.tailrace.model.SourceTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The rules file.
 *
 * @param markerRetention how long a delete is remembered, which must outlast any redelivery
 */
public record Rules(List<TableRule> tables, Duration markerRetention) {
  public static final Duration DEFAULT_MARKER_RETENTION = Duration.ofDays(30);
  public static final Rules NONE = new Rules(List.of(), DEFAULT_MARKER_RETENTION);

  /**
   * Reads the rules.
   *
   * @param name what to call the text in an error, such as its file name
   * @throws io.tailrace.config.InvalidSetting with the line of the first mistake
   */
  public static Rules parse(byte[] yaml, String name) {
    return RulesParser.parse(yaml, name);
  }

  /** The first rule that matches, or one that changes nothing. */
  public TableRule forTable(SourceTable table) {
    return tables.stream().filter(rule -> rule.matches(table)).findFirst().orElse(TableRule.NONE);
  }

  /** Whether some rule hides values or excludes tables. */
  public boolean hidesAnything() {
    return tables.stream().anyMatch(TableRule::hidesAnything);
  }

  public boolean hashesValues() {
    return tables.stream()
        .anyMatch(rule -> rule.columnRules().masks().containsValue(ColumnRules.Mask.HASH));
  }

  /** Whether a record that seems to be of this table can hold a value that some rule hides. */
  public boolean mayHideValuesOf(SourceTable table) {
    TableRule rule = forTable(table);
    boolean namedOnlyByFile = table.server().isEmpty() && !rule.namesTable();
    return rule.columnRules().hidesValues()
        || !nearMisses(table).isEmpty()
        || (namedOnlyByFile && tables.stream().anyMatch(any -> any.columnRules().hidesValues()));
  }

  /**
   * The rules that hide values and may be meant for this table, but do not apply to it. A rule that
   * names the table settles the doubt, unless it is given twice.
   */
  List<TableRule> nearMisses(SourceTable table) {
    TableRule own = forTable(table);
    return tables.stream()
        .filter(rule -> !rule.equals(own) && rule.hidesAnything())
        .filter(
            rule -> {
              if (own.namesTable()) {
                return rule.source().equals(own.source());
              }
              return rule.matches(table)
                  ? rule.namesTable()
                  : rule.matchesIgnoringCase(table) || (!rule.excluded() && rule.resembles(table));
            })
        .toList();
  }

  /**
   * A sentence for each rule that applies to none of these sources, and for each hidden name that
   * matches none of its sources' columns.
   *
   * @param sources the source tables that the destination has seen, each with its columns' names
   */
  public List<String> unmatched(Map<SourceTable, List<String>> sources) {
    List<String> notes = new ArrayList<>();
    // An excluded table is not among these sources, so they cannot tell whether there was one.
    for (TableRule rule : tables.stream().filter(rule -> !rule.excluded()).toList()) {
      List<SourceTable> matched =
          sources.keySet().stream().filter(source -> forTable(source).equals(rule)).toList();
      List<String> columns =
          matched.stream()
              .flatMap(source -> sources.getOrDefault(source, List.of()).stream())
              .toList();
      if (matched.isEmpty()) {
        notes.add("The rule for `%s` has matched no table.".formatted(rule.source()));
      } else if (!columns.isEmpty() && !columns.contains(NestedMasks.DOCUMENT)) {
        for (String name : rule.columnRules().hiddenNamesNotIn(columns)) {
          notes.add(
              "The rule for `%s` hides `%s`, which has matched no column."
                  .formatted(rule.source(), name));
        }
      }
    }
    return notes;
  }
}
