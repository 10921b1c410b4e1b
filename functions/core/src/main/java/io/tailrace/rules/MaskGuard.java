package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnLayouts;
import io.tailrace.model.FirstSight;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds back one source table's changes while a hidden value may be in them under another name. */
final class MaskGuard {
  private static final int MOST_COLUMNS = 100_000;
  private static final List<String> DOCUMENT_KEY = List.of("_id");

  private final SourceTable source;
  private final List<SourceTable> tableNames;
  private final TableRule rule;
  private final Set<String> renamedAway;
  private final ColumnRules columns;
  private final List<HiddenName> patterns;
  private final List<TableRule> nearMisses;
  private final BoundedCache<Schema, Schema> cleared = new BoundedCache<>();
  private final BoundedCache<Schema, Schema> clearedParts = new BoundedCache<>();

  /** The columns of the rows that have passed, here or in another process. */
  private final Set<String> seen = new HashSet<>();

  /** The columns of the last whole row that passed. Shapes often differ only in their types. */
  private List<String> clearedOrder = List.of();

  /**
   * Guards the rows that one version of a rule applies to.
   *
   * @param tableNames the table's name and those that it had before, the latest first
   * @param renamedIn the names that the source's DDL has given, which no row may have shown yet
   * @param renamedAway the names that the source's DDL has taken away or has yet to give, which a
   *     row is right to lack
   */
  MaskGuard(
      List<SourceTable> tableNames,
      TableRule rule,
      List<TableRule> nearMisses,
      Set<String> renamedIn,
      Set<String> renamedAway) {
    this.tableNames = tableNames;
    source = tableNames.get(0);
    this.rule = rule;
    this.nearMisses = nearMisses;
    this.renamedAway = renamedAway;
    columns = rule.columnRules();
    patterns =
        columns.hiddenNames().stream().filter(name -> HiddenName.hasWildcard(name.text())).toList();
    renamedIn.stream().filter(columns::conceals).forEach(seen::add);
  }

  /**
   * Checks each shape of row once.
   *
   * @throws Refusal if it is not certain that every mask has found its column
   */
  void check(Change change, SourceSchemas earlier) {
    if (nearMisses.isEmpty() && !columns.hidesValues()) {
      return;
    } else if (change instanceof Change.Upsert upsert) {
      Schema schema = upsert.row().schema();
      if (cleared.find(schema) == null) {
        check(change, schema, DeclaredType.hasAllColumns(change.position(), schema), earlier);
      }
      checkPart(change, upsert.before(), earlier);
    } else if (change instanceof Change.Delete delete) {
      checkPart(change, delete.before(), earlier);
    } else if (change instanceof Change.Tombstone tombstone) {
      checkPart(change, tombstone.key(), earlier);
    } else if (change instanceof Change.Definition definition) {
      check(change, definition.schema(), true, earlier);
    }
  }

  private void checkPart(Change change, @Nullable Row row, SourceSchemas earlier) {
    if (row != null && clearedParts.find(row.schema()) == null) {
      boolean full =
          change instanceof Change.Delete
              && DeclaredType.hasAllColumns(change.position(), row.schema())
              && RenameGuard.isWhole(row.schema());
      checkColumns(change, row.schema(), full, earlier);
      clearedParts.keep(row.schema(), row.schema(), row.schema().weight());
    }
  }

  private void check(Change change, Schema schema, boolean full, SourceSchemas earlier) {
    checkColumns(change, schema, full, earlier);
    if (seen.size() > MOST_COLUMNS) {
      cleared.clear();
      seen.clear();
    }
    cleared.keep(schema, schema, schema.weight());
    seen.addAll(schema.names());
  }

  private void checkColumns(Change change, Schema schema, boolean full, SourceSchemas earlier) {
    List<String> key = schema.key() == null ? List.of() : schema.key();
    List<String> exposed =
        schema.names().stream()
            .filter(name -> columns.includes(name) || key.contains(name))
            .filter(name -> columns.maskOf(name) == null && !columns.excludes(name))
            .filter(name -> !columns.isUnmasked(name))
            .toList();
    nearMisses.forEach(other -> checkNearMiss(other, exposed, earlier));
    checkNames(schema, exposed, full, earlier);
    // PostgreSQL leaves only large values out of an update, so the rest still shows the order.
    boolean showsOrder = full || (isFromPostgres(change.position()) && RenameGuard.isWhole(schema));
    if (showsOrder
        && columns.hidesValues()
        && !DOCUMENT_KEY.equals(key)
        && !schema.names().equals(clearedOrder)) {
      checkOrder(change.position(), schema.names(), exposed, earlier);
    }
  }

  /** A hidden column that the row lacks may be there under a new name. */
  private void checkNames(
      Schema schema, List<String> exposed, boolean full, SourceSchemas earlier) {
    List<HiddenName> absent = absentNames(schema);
    boolean settled =
        seen.containsAll(exposed)
            && absent.stream().allMatch(name -> suspects(name, exposed, schema, full).isEmpty());
    if (settled || (absent.isEmpty() && patterns.isEmpty())) {
      return;
    }
    seen.addAll(knownColumns(earlier));
    for (HiddenName name : absentNames(schema)) {
      List<String> suspects = suspects(name, exposed, schema, full);
      if (!suspects.isEmpty()) {
        throw new Refusal(
            Reason.NEEDS_RULE,
            ("its rule hides %s, and the row has no such column, but has %s. If the name is"
                    + " misspelt or the column was renamed, hide it by the name that it has now."
                    + " Otherwise add `unmasked: %2$s` to the rule. Then run `tailrace replay`.")
                .formatted(name.text(), suspects));
      }
    }
  }

  private List<String> knownColumns(SourceSchemas earlier) {
    return tableNames.stream()
        .map(earlier::find)
        .flatMap(Optional::stream)
        .map(Schema::names)
        .filter(names -> !names.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private static boolean isFromPostgres(Position position) {
    Position.Log log = position.log();
    return log != null
        && (log.name() == Position.Log.POSTGRESQL || log.name() == Position.Log.WAL2JSON);
  }

  /** Names can pass from one column to another, so neither a known nor a hidden one is proof. */
  private void checkOrder(
      Position position, List<String> names, List<String> exposed, SourceSchemas earlier) {
    List<String> former =
        tableNames.stream()
            .map(earlier::layouts)
            .reduce(ColumnLayouts.NONE, (later, older) -> older.with(later))
            .replacedBy(FirstSight.of(position), names)
            .orElse(names);
    // A column that was merely not included may well be renamed to one that is.
    ColumnOrder order =
        new ColumnOrder(
            former,
            names,
            name ->
                names.contains(name)
                    ? columns.conceals(name)
                    : columns.hiddenNames().stream().anyMatch(each -> columns.reaches(each, name)));
    for (String other : order.candidates().stream().filter(exposed::contains).toList()) {
      // A generated column comes and goes, since only snapshots have it.
      boolean cannotBeAdded =
          isFromPostgres(position)
              && (former.contains(other) || !knownColumns(earlier).contains(other));
      for (String hidden : order.formerlyHiddenBeside(other)) {
        if (order.replaces(other, hidden) || (cannotBeAdded && order.pushesBack(other, hidden))) {
          throw new Refusal(
              Reason.NEEDS_RULE,
              ("its rule hides %s, and %s now stands where that column stood. If it is that column"
                      + " renamed, hide it too. Otherwise add `unmasked: [%2$s]` to the rule. Then"
                      + " run `tailrace replay`.")
                  .formatted(hidden, other));
        }
      }
    }
    clearedOrder = names;
  }

  /** A pattern can lose one column and still match another, so each of them counts as a name. */
  private List<HiddenName> absentNames(Schema schema) {
    Stream<HiddenName> matched =
        patterns.stream()
            .flatMap(
                pattern ->
                    seen.stream().filter(c -> schema.indexOf(c) < 0 && columns.reaches(pattern, c)))
            .sorted()
            .map(HiddenName::new);
    return Stream.concat(columns.hiddenNames().stream(), matched)
        .filter(name -> !isIn(name, schema))
        .filter(
            name ->
                renamedAway.stream()
                    .noneMatch(former -> name.covers(former) || name.leadsInto(former)))
        .toList();
  }

  /** The columns that may hold what an absent name was to hide. */
  private List<String> suspects(
      HiddenName name, List<String> exposed, Schema schema, boolean full) {
    List<String> fresh = exposed.stream().filter(column -> !seen.contains(column)).toList();
    if (seen.stream().anyMatch(c -> columns.reaches(name, c))) {
      return full || !leavesFieldsOut(name, schema)
          ? fresh
          : fresh.stream()
              .filter(c -> Spelling.contains(c, name.path()) || name.isNear(c))
              .toList();
    }
    List<String> near = exposed.stream().filter(c -> name.isNear(c) || name.leadsInto(c)).toList();
    boolean expected =
        full
            && !DOCUMENT_KEY.equals(schema.key())
            && !HiddenName.hasWildcard(rule.source())
            && !HiddenName.hasWildcard(name.text());
    return near.isEmpty() && expected ? fresh : near;
  }

  /** Documents do, and so does a flat row that lacks more than the hidden name. */
  private boolean leavesFieldsOut(HiddenName name, Schema schema) {
    return DOCUMENT_KEY.equals(schema.key())
        || (schema.absent() == Absent.NOT_IN_SOURCE
            && seen.stream()
                .anyMatch(c -> schema.indexOf(c) < 0 && !columns.hides(name.text(), c)));
  }

  private boolean isIn(HiddenName name, Schema schema) {
    for (Column column : schema.columns()) {
      if (columns.hides(name.text(), column.name())
          || (name.leadsInto(column.name()) && NestedMasks.canHoldFields(column.type()))) {
        return true;
      }
    }
    return false;
  }

  private void checkNearMiss(TableRule other, List<String> exposed, SourceSchemas earlier) {
    boolean sameButForCase = other.matchesIgnoringCase(source);
    boolean sharesColumn =
        other.columnRules().hiddenNames().stream()
            .anyMatch(
                name ->
                    exposed.stream()
                        .anyMatch(
                            c ->
                                name.covers(c)
                                    || name.leadsInto(c)
                                    || c.equals(NestedMasks.DOCUMENT)));
    if (sameButForCase
        ? !exposed.isEmpty() && (sharesColumn || other.hidesUnnamed() || !other.matches(source))
        : sharesColumn && !isForAnotherTable(other, earlier)) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          ("the rule for `%s` hides values and may be meant for this table, but does not apply to"
                  + " it. Correct that rule's `source` or move it up, or else give this table a"
                  + " rule of its own with `source: \"%s\"`. Then run `tailrace replay`.")
              .formatted(other.source(), source));
    }
  }

  /** A rule that has found its table is not misspelt. A file's name may still be. */
  private boolean isForAnotherTable(TableRule other, SourceSchemas earlier) {
    SourceTable named = other.namedTable();
    return !source.server().isEmpty()
        && !HiddenName.hasWildcard(named.toString())
        && earlier
            .find(named.schema().isEmpty() ? SourceTable.of(source.schema(), named.name()) : named)
            .isPresent();
  }
}
