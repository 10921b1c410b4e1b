package io.tailrace.rules;

import io.tailrace.model.ColumnLayouts;
import io.tailrace.model.FirstSight;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.ShadowTables;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.function.Function;

/**
 * Holds back a new table that may be one with hidden values under another name. Only some sources
 * send the DDL that would prove it, and that can come after the rows.
 */
final class RenameGuard {
  private final Function<SourceTable, TableRule> rules;

  /** A list that has a table also has all that came before it, so it serves that table for good. */
  private List<KnownSource> known = List.of();

  /** The rules are those of today, which have followed the renames that DDL has shown. */
  RenameGuard(Function<SourceTable, TableRule> rules) {
    this.rules = rules;
  }

  /**
   * Whether the table's columns are worth knowing again under another name. A rule that excludes
   * all the rest is about no table in particular, and a helper table only mirrors its original.
   */
  boolean watches(SourceTable table) {
    TableRule rule = rules.apply(table);
    return rule.excluded()
        ? !rule.source().matches("[*.]+") && ShadowTables.original(table).isEmpty()
        : rule.columnRules().hidesValues();
  }

  /**
   * Checks one shape of a table's rows.
   *
   * @throws Refusal if the table is new, and would store in clear what a table like it hides
   */
  void check(SourceTable table, Schema schema, FirstSight sight, SourceSchemas earlier) {
    TableRule own = rules.apply(table);
    boolean inDoubt = !own.namesTable() && !own.excluded();
    // A watched table asks too, so that the delivery's answer is from before it came. Tables that
    // start together are not renames of each other.
    if (((inDoubt || watches(table)) && known.stream().noneMatch(k -> k.table().mayBe(table)))
        || (inDoubt && seemsReplaced(table, schema))) {
      known = earlier.established();
    }
    boolean replaced = inDoubt && seemsReplaced(table, schema);
    if (!inDoubt
        || (!replaced
            && known.stream().anyMatch(k -> k.table().mayBe(table) && isWhole(k.schema())))) {
      return;
    }
    for (KnownSource other : known) {
      if (other.table().mayShareServer(table)
          && !other.table().mayBe(table)
          && !sight.isInLoadWith(other.first())
          && mayExpose(other, table, schema)
          // Only its copy knows a table that has had no record since storage format 1.
          && (replaced || earlier.find(table).filter(RenameGuard::isWhole).isEmpty())) {
        throw refusal(other.table(), table);
      }
    }
  }

  /**
   * Whether a known name comes with columns unlike any that it had, as another table's would be.
   */
  private boolean seemsReplaced(SourceTable table, Schema schema) {
    List<ColumnLayouts.Period> past =
        known.stream()
            .filter(source -> source.table().mayBe(table))
            .flatMap(source -> source.layouts().periods().stream())
            .toList();
    return !past.isEmpty()
        && past.stream().noneMatch(period -> Likeness.mayBeAltered(period.names(), schema.names()));
  }

  static boolean isWhole(Schema schema) {
    return schema.columns().size() > (schema.key() == null ? 0 : schema.key().size());
  }

  /** Whether the table may be the former one, and would then store some hidden value in clear. */
  private boolean mayExpose(KnownSource former, SourceTable table, Schema schema) {
    if (!watches(former.table())) {
      return false;
    }
    TableRule rule = rules.apply(former.table());
    ColumnRules hiding = rule.columnRules();
    if (!Likeness.holds(former.schema(), schema, hiding::conceals)) {
      return false;
    } else if (rule.excluded()) {
      return Likeness.isDistinctive(former.schema())
          && known.stream().noneMatch(other -> isShardBeside(other, table, schema));
    }
    ColumnRules own = rules.apply(table).columnRules();
    List<String> had = former.schema().names();
    boolean lacksHidden = had.stream().anyMatch(c -> hiding.conceals(c) && schema.indexOf(c) < 0);
    return schema.names().stream()
        .filter(c -> !own.conceals(c))
        .anyMatch(
            c -> hiding.conceals(c) || (lacksHidden && !had.contains(c) && !own.isUnmasked(c)));
  }

  /** Shards differ by a number, or are one copied table in several schemas. */
  private boolean isShardBeside(KnownSource other, SourceTable table, Schema schema) {
    SourceTable name = other.table();
    boolean sibling =
        withoutNumbers(name).equals(withoutNumbers(table))
            || (name.name().equals(table.name()) && !rules.apply(name).excluded());
    return sibling && Likeness.holds(other.schema(), schema, column -> false);
  }

  private static String withoutNumbers(SourceTable table) {
    return table.toString().replaceAll("\\d+", "0");
  }

  private Refusal refusal(SourceTable former, SourceTable table) {
    return new Refusal(
        Reason.NEEDS_RULE,
        ("its table is new or much changed, and has columns like those of %s, whose rule %s, so it may be that table"
                + " under another name. Unless the source's DDL is about to show that, give it a"
                + " rule of its own with `source: \"%s\"`, above any pattern that matches it, and"
                + " hide there what must stay hidden. Then run `tailrace replay`.")
            .formatted(
                former, rules.apply(former).excluded() ? "excludes it" : "hides values", table));
  }
}
