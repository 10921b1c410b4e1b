package io.tailrace.reports.analyze;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.reports.analyze.Analysis.Suggestion;
import io.tailrace.reports.analyze.Analysis.TableSummary;
import io.tailrace.rules.ColumnRules;
import io.tailrace.rules.TableRule;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All that is known of one source table. */
final class TableProfile {
  private static final int LONGEST_KEY_VALUE = 60;

  private final SourceTable source;
  private final TableRule rule;
  private final Map<Operation, Long> operations = new EnumMap<>(Operation.class);
  private final ColumnChanges columns = new ColumnChanges();
  private List<String> key;
  private @Nullable Schema schema;
  private long oldValuesHidden;

  TableProfile(SourceTable source, TableRule rule) {
    this.source = source;
    this.rule = rule;
    this.key = rule.key() == null ? List.of() : rule.key();
  }

  SourceTable source() {
    return source;
  }

  boolean excluded() {
    return rule.excluded();
  }

  ColumnChanges columns() {
    return columns;
  }

  /** Takes the columns of a whole row, and its key unless a rule gives one. */
  void learn(Schema seen) {
    schema = seen;
    learnKey(seen);
  }

  void learnKey(Schema seen) {
    if (rule.key() == null && seen.key() != null && !seen.key().isEmpty()) {
      key = seen.key();
    }
  }

  Optional<Schema> schema() {
    return Optional.ofNullable(schema).map(seen -> new Schema(seen.columns(), key));
  }

  void count(Operation operation) {
    operations.merge(operation, 1L, Long::sum);
  }

  void countHiddenOldValues() {
    oldValuesHidden++;
  }

  /** True once updates have come, and all with their old values. */
  boolean carriesOldValues() {
    return oldValuesHidden == 0 && columns.compared() > 0;
  }

  /** Nothing when the table has no key, or the row lacks it. */
  Optional<RowId> identify(Row row) {
    long fingerprint = 0;
    for (String column : key) {
      Object value = row.value(column);
      if (!Row.isSent(value)) {
        return Optional.empty();
      }
      fingerprint = 31 * fingerprint + (value == null ? 0 : RecentRows.fingerprint(value));
    }
    return key.isEmpty() ? Optional.empty() : Optional.of(new RowId(this, fingerprint));
  }

  /** These are the only row values that a report shows. */
  String describeKey(Row row) {
    return key.stream()
        .map(column -> column + "=" + shown(column, row.value(column)))
        .collect(Collectors.joining(", "));
  }

  private String shown(String column, @Nullable Object value) {
    ColumnRules rules = rule.columnRules();
    if (rules.maskOf(column) != null || rules.excludes(column)) {
      return "(hidden)";
    }
    String text = value == null ? "NULL" : ValueText.of(value);
    return text.codePointCount(0, text.length()) <= LONGEST_KEY_VALUE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_KEY_VALUE)) + "...";
  }

  Optional<Suggestion> suggestion(String name) {
    // A keyless row is found by all its values, so none of its updates can be skipped.
    return key.isEmpty()
        ? Optional.empty()
        : columns
            .worthIgnoring(key, rule.ignoredUpdates())
            .map(
                found ->
                    new Suggestion(
                        name,
                        found.item(),
                        found.count(),
                        columns.compared(),
                        oldValuesHidden > 0));
  }

  boolean hasChanges() {
    return !operations.isEmpty();
  }

  TableSummary summary(String name) {
    return new TableSummary(
        name,
        key,
        operations.values().stream().mapToLong(Long::longValue).sum(),
        operations.getOrDefault(Operation.SNAPSHOT, 0L),
        operations.getOrDefault(Operation.INSERT, 0L),
        operations.getOrDefault(Operation.UPDATE, 0L),
        operations.getOrDefault(Operation.DELETE, 0L),
        operations.getOrDefault(Operation.TRUNCATE, 0L),
        oldValuesHidden,
        columns.compared(),
        columns.changingNothing(),
        columns.changingOne(),
        columns.mostChangedFirst());
  }
}
