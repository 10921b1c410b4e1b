package io.tailrace.rules;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a rule follow the columns that its source has renamed. */
record RenamedRule(Map<String, String> renames) {
  /**
   * The rule for the rows from after the rename. What hid a name goes on hiding it, since a column
   * may take that name later.
   */
  TableRule of(TableRule written) {
    TableRule rule = hiding(written);
    ColumnRules columns = rule.columnRules();
    Encodings encodings = columns.encodings();
    return new TableRule(
        rule.source(),
        rule.excluded(),
        rule.routes().stream()
            .map(route -> new TableRule.Route(route.destination(), moved(route.where())))
            .toList(),
        rule.key() == null ? null : rule.key().stream().map(this::moved).toList(),
        moved(rule.columns()),
        new ColumnRules(
            columns.included() == null
                ? null
                : columns.included().stream().map(this::moved).toList(),
            columns.excluded(),
            columns.renames(),
            columns.masks(),
            both(columns.unmasked()),
            moved(columns.unstorable()),
            new Encodings(
                encodings.binaryText(), encodings.decimalText(), moved(encodings.epochUnits()))),
        rule.origin(),
        rule.mode(),
        rule.changeLog(),
        rule.ignoredUpdates().stream().map(this::moved).toList(),
        rule.documents(),
        rule.dms(),
        rule.indexes().stream().map(index -> index.stream().map(this::moved).toList()).toList());
  }

  /** The rule, with the columns that it hides hidden under their other names too. */
  TableRule hiding(TableRule rule) {
    ColumnRules columns = rule.columnRules();
    Map<String, ColumnRules.Mask> masks = new LinkedHashMap<>(columns.masks());
    columns
        .masks()
        .forEach((name, mask) -> followers(name).forEach(next -> masks.putIfAbsent(next, mask)));
    return rule.with(
        new ColumnRules(
            columns.included(),
            both(columns.excluded()),
            columns.renames(),
            masks,
            columns.unmasked(),
            columns.unstorable(),
            columns.encodings()));
  }

  /** The same renames, from the new names to the old. */
  RenamedRule backwards() {
    Map<String, String> undone = new HashMap<>();
    renames.forEach((former, present) -> undone.put(present, former));
    return new RenamedRule(undone);
  }

  /** The names that hide, after the rename, what a name or a pattern hid before it. */
  private Stream<String> followers(String hidden) {
    return renames.entrySet().stream()
        .flatMap(
            rename -> {
              if (HiddenName.covers(hidden, rename.getKey())) {
                return Stream.of(rename.getValue());
              }
              return new HiddenName(hidden)
                  .stepsInto(rename.getKey()).stream().map(steps -> rename.getValue() + steps);
            });
  }

  private List<String> both(List<String> names) {
    return Stream.concat(names.stream(), names.stream().flatMap(this::followers))
        .distinct()
        .toList();
  }

  private String moved(String name) {
    return renames.getOrDefault(name, name);
  }

  private Condition moved(Condition condition) {
    return new Condition(
        condition.tests().stream()
            .map(test -> new Condition.Test(moved(test.column()), test.operator(), test.operands()))
            .toList());
  }

  private <T> Map<String, T> moved(Map<String, T> byColumn) {
    Map<String, T> moved = new LinkedHashMap<>();
    byColumn.forEach((name, value) -> moved.put(moved(name), value));
    return moved;
  }
}
