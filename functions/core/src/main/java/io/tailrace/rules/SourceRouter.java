package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.FirstSight;
import io.tailrace.model.Position;
import io.tailrace.model.Schema;
import io.tailrace.model.ShadowTables;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Routes one source table's changes, each by the rule as it read at the change's own time. */
final class SourceRouter {
  private final List<TableChange> renames;
  private final List<TableRouter> eras = new ArrayList<>();
  private final List<TableRule> versions = new ArrayList<>();
  private final TableRule written;
  private final TableRule rule;
  private final List<Target> targets;
  private final RenameGuard renameGuard;
  private final BoundedCache<Schema, Schema> cleared = new BoundedCache<>();

  SourceRouter(
      SourceTable source,
      Rules rules,
      SourceLinks links,
      RenameGuard renameGuard,
      byte @Nullable [] hashKey) {
    this.renameGuard = renameGuard;
    written = ruleFor(source, rules, links);
    renames = written.equals(TableRule.NONE) ? List.of() : links.columnRenames(source);
    // The rule may have been written before any of the renames, or after.
    TableRule first = written;
    for (int i = renames.size() - 1; i >= 0; i--) {
      first = new RenamedRule(renames.get(i).renames()).backwards().hiding(first);
    }
    versions.add(first);
    Set<String> otherNames = new HashSet<>();
    for (TableChange rename : renames) {
      versions.add(new RenamedRule(rename.renames()).of(versions.get(versions.size() - 1)));
      otherNames.addAll(rename.renames().keySet());
      otherNames.addAll(rename.renames().values());
    }
    rule = versions.get(versions.size() - 1);
    TableRouter.Targets shared = TableRouter.Targets.of(source, rule, hashKey);
    targets = shared.routes();
    List<TableRule> nearMisses =
        written.equals(rules.forTable(source)) ? rules.nearMisses(source) : List.of();
    for (int i = 0; i < versions.size(); i++) {
      MaskGuard guard =
          new MaskGuard(
              links.names(source),
              versions.get(i),
              nearMisses,
              givenNames(i),
              absentNames(otherNames, i));
      eras.add(new TableRouter(source, versions.get(i), guard, shared, hashKey));
    }
  }

  /**
   * A renamed table keeps its rule until another names it, and also hides what the patterns that it
   * has entered do. The helper table of an online schema change is left out where its rows could
   * carry what the original's rule hides.
   */
  private static TableRule ruleFor(SourceTable source, Rules rules, SourceLinks links) {
    TableRule own = rules.forTable(source);
    if (own.namesTable()) {
      return own;
    }
    boolean leaks =
        ShadowTables.original(source)
            .map(rules::forTable)
            .filter(rule -> !rule.equals(TableRule.NONE))
            .isPresent();
    if (leaks || ShadowTables.isGhost(source)) {
      return own.asExcluded();
    }
    List<SourceTable> names = links.names(source);
    Optional<SourceTable> named =
        names.stream().filter(name -> rules.forTable(name).namesTable()).findFirst();
    List<TableRule> patterns =
        names.stream()
            .map(rules::forTable)
            .takeWhile(rule -> !rule.namesTable())
            .filter(TableRule::hidesAnything)
            .toList();
    TableRule rule =
        named
            .filter(name -> !entersHiding(own, name, rules))
            .map(rules::forTable)
            .or(() -> patterns.stream().findFirst())
            .orElse(own);
    for (TableRule pattern : patterns) {
      // A rule that names a table overrides the patterns that match it under that name.
      if (!pattern.equals(rule) && named.filter(pattern::matches).isEmpty()) {
        rule = rule.alsoHiding(pattern);
      }
    }
    return rule;
  }

  /** Whether a rename takes a table into a pattern that excludes it, or is the first to hide. */
  private static boolean entersHiding(TableRule pattern, SourceTable former, Rules rules) {
    return pattern.hidesAnything()
        && !pattern.matches(former)
        && (pattern.excluded() || !rules.forTable(former).hidesAnything());
  }

  /** Those of these names that the table is known not to have had after so many renames. */
  private Set<String> absentNames(Set<String> names, int era) {
    Set<String> absent = new HashSet<>(names);
    for (int i = renames.size() - 1; i >= era; i--) {
      absent.addAll(renames.get(i).renames().values());
      absent.removeAll(renames.get(i).renames().keySet());
    }
    absent.removeAll(givenNames(era));
    return absent;
  }

  /** The names that so many renames have given, and not taken away again. */
  private Set<String> givenNames(int era) {
    Set<String> present = new HashSet<>();
    for (TableChange rename : renames.subList(0, era)) {
      present.removeAll(rename.renames().keySet());
      present.addAll(rename.renames().values());
    }
    return present;
  }

  TableRule written() {
    return written;
  }

  /** The rule for the rows of today. */
  TableRule rule() {
    return rule;
  }

  /** Whether the rule from before an ALTER gives a column other values under its new name. */
  boolean dependsOnColumnNames(TableChange alter) {
    int era = renames.stream().map(TableChange::id).toList().indexOf(alter.id());
    return era >= 0
        && alter.renames().entrySet().stream()
            .anyMatch(names -> !versions.get(era).readsAlike(names.getKey(), names.getValue()));
  }

  List<Target> targets() {
    return targets;
  }

  void checkMasks(Change change, SourceSchemas earlier) {
    Schema shape = change.shape();
    if (shape != null && cleared.find(shape) == null) {
      renameGuard.check(change.table(), shape, FirstSight.of(change.position()), earlier);
      cleared.keep(shape, shape, shape.weight());
    }
    at(change.position()).checkMasks(change, earlier);
  }

  TableRouter at(Position position) {
    int era = renames.size();
    // A row without a position has just been read from the source.
    while (era > 0 && !position.equals(Position.NONE) && renames.get(era - 1).follows(position)) {
      era--;
    }
    return eras.get(era);
  }
}
