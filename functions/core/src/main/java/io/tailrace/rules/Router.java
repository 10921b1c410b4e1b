package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.FirstSight;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the rules: says which tables take a change, and in what form. For one thread. */
public final class Router {

  private final Rules rules;
  private final boolean guarded;
  private final byte @Nullable [] hashKey;
  private final BoundedCache<SourceTable, SourceRouter> tables = new BoundedCache<>();
  private final RenameGuard renames = new RenameGuard(this::ruleFor);
  private SourceLinks links = SourceLinks.NONE;

  public Router(Rules rules, byte @Nullable [] hashKey) {
    this.rules = rules;
    guarded = rules.hidesAnything();
    this.hashKey = hashKey;
  }

  /**
   * Makes sure that a change can be routed without storing a hidden value in clear.
   *
   * @param earlier asked only about a new shape of row, which may commit the changes so far
   * @throws Refusal if that is not certain
   */
  public void checkMasks(Change change, SourceSchemas earlier) {
    if (guarded) {
      routerOf(change.table()).checkMasks(change, earlier);
    }
  }

  /** The same for a table that is about to be read straight from its source. */
  public void checkMasksBeforeRead(Change.Definition table, SourceSchemas earlier) {
    renames.check(table.table(), table.schema(), FirstSight.now(), earlier);
    checkMasks(table, earlier);
  }

  /** Whether a new table with this one's columns would be held back. */
  public boolean watchesForRename(SourceTable source) {
    return renames.watches(source);
  }

  /**
   * Adds the change's forms to the list: none if it is filtered out.
   *
   * @throws Refusal if the rule cannot be applied to it, having added nothing
   */
  public void route(Change change, List<Routed> routed) {
    int size = routed.size();
    try {
      routerOf(change.table()).at(change.position()).route(change, routed);
    } catch (InvalidValue e) {
      routed.subList(size, routed.size()).clear();
      throw new Refusal(
          Reason.NEEDS_RULE,
          "its rule does not fit it: %s. Correct the rule, then run `tailrace replay`."
              .formatted(e.getMessage()));
    }
  }

  public boolean hasRules() {
    return !rules.tables().isEmpty();
  }

  public boolean excludes(SourceTable source) {
    return ruleFor(source).excluded();
  }

  /** The rule that applies to the source today, having followed its renames. */
  public TableRule ruleFor(SourceTable source) {
    return routerOf(source).rule();
  }

  /** That rule as the user wrote it. */
  public TableRule writtenRule(SourceTable source) {
    return routerOf(source).written();
  }

  /** Whether the rows from after a rename are stored otherwise until the rules have followed it. */
  public boolean dependsOnNames(SourceTable source, TableChange rename) {
    if (rename.other() == null) {
      return routerOf(source).dependsOnColumnNames(rename);
    }
    TableRule unfollowed = rules.forTable(rename.otherName());
    TableRule followed = writtenRule(rename.otherName());
    return !unfollowed.treatsRowsLike(followed) || !unfollowed.routes().equals(followed.routes());
  }

  /** Makes the rules follow these renames of tables and columns. */
  public void follow(SourceLinks latest) {
    if (!latest.renames().equals(links.renames())) {
      tables.clear();
    }
    links = latest;
  }

  /** Another router by the same rules, for another thread. */
  public Router copy() {
    return new Router(rules, hashKey);
  }

  /** The tables that may take the source's rows, without a change log that is kept beside them. */
  public List<Target> targets(SourceTable source) {
    return excludes(source) ? List.of() : routerOf(source).targets();
  }

  /** Whether the rules leave the source's columns as they are. */
  public boolean keepsColumns(SourceTable source) {
    ColumnRules columns = ruleFor(source).columnRules();
    return !columns.hidesValues() && columns.renames().isEmpty();
  }

  /** The name that a column of the copy has in the source. */
  public String sourceName(SourceTable source, String column) {
    return ruleFor(source).columnRules().renames().entrySet().stream()
        .filter(rename -> rename.getValue().equals(column))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(column);
  }

  private SourceRouter routerOf(SourceTable source) {
    return tables.get(
        source, t -> new SourceRouter(t, rules, links, renames, hashKey), source.name().length());
  }
}
