package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import java.util.Objects;

/**
 * Holds back a table that may be one with hidden values under a new name. Only some sources send
 * the DDL that would prove it, and that can come after the rows.
 */
final class RenameGuard {
  private final SourceTable source;
  private final Rules rules;
  private final TableRule own;
  private final BoundedCache<Schema, Schema> cleared = new BoundedCache<>();

  RenameGuard(SourceTable source, Rules rules, TableRule own) {
    this.source = source;
    this.rules = rules;
    this.own = own;
  }

  /**
   * Checks each shape of row once.
   *
   * @throws Refusal if the table first shows in the stream, with the columns of such a table
   */
  void check(Change change, SourceSchemas earlier) {
    Row row =
        change instanceof Change.Upsert upsert
            ? upsert.row()
            : change instanceof Change.Delete delete ? delete.before() : null;
    if (row == null || cleared.find(row.schema()) != null) {
      return;
    }
    Schema schema = row.schema();
    if (own.columnRules().hidesValues()) {
      // Fixes the answer before this table is in it, since tables that start together are not
      // renames of each other.
      earlier.established(source.server());
    }
    boolean inDoubt = !own.namesTable() && !own.excluded() && isStreamed(change);
    if (inDoubt && isNewAndExposes(schema, earlier)) {
      for (KnownSource other : earlier.established(source.server())) {
        if (isLike(other.schema(), schema) && exposes(rules.forTable(other.table()), schema)) {
          throw refusal(other.table());
        }
      }
    }
    cleared.keep(schema, schema, schema.weight());
  }

  /** The rules were written for the tables that a snapshot finds. */
  private static boolean isStreamed(Change change) {
    return change.position().log() != null && !change.position().isRead();
  }

  private boolean isNewAndExposes(Schema schema, SourceSchemas earlier) {
    return rules.tables().stream().anyMatch(rule -> exposes(rule, schema))
        && earlier.find(source).filter(known -> known.columns().size() > keySize(known)).isEmpty();
  }

  private static int keySize(Schema schema) {
    return schema.key() == null ? 0 : schema.key().size();
  }

  /** Whether this table would store a column in clear that another rule hides. */
  private boolean exposes(TableRule other, Schema schema) {
    return schema.columns().stream()
        .map(Column::name)
        .anyMatch(name -> other.columnRules().conceals(name) && !own.columnRules().conceals(name));
  }

  /** A table may gain or lose columns with its new name, but it keeps most of them. */
  private static boolean isLike(Schema known, Schema schema) {
    long shared = schema.columns().stream().filter(c -> known.indexOf(c.name()) >= 0).count();
    int fewer = Math.min(known.columns().size(), schema.columns().size());
    int more = Math.max(known.columns().size(), schema.columns().size());
    return Objects.equals(known.key(), schema.key()) && shared == fewer && 2 * shared > more;
  }

  private Refusal refusal(SourceTable other) {
    return new Refusal(
        Reason.NEEDS_RULE,
        ("its table is new and has the columns of %s, whose rule hides values, so it may be that"
                + " table under another name. Unless the source's DDL is about to show that, give it a rule"
                + " of its own with `source: \"%s\"`. Then run `tailrace replay`.")
            .formatted(other, source));
  }
}
