package io.tailrace.engine;

import io.tailrace.model.Digest;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Target;
import io.tailrace.schema.Naming;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.storage.TableState;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which table a target writes to, and reads what that table is like now.
 *
 * @param cached gives a table that was described lately, by its name
 */
record TableResolver(Catalog catalog, Function<String, @Nullable CachedTable> cached) {
  private static final String OWN_PREFIX = "tailrace_";

  /** A resolver that describes every table afresh. */
  TableResolver(Catalog catalog) {
    this(catalog, name -> null);
  }

  /**
   * The target's table as it is, or the empty table that it would get.
   *
   * @throws Refusal if the rules do not fit it
   */
  CachedTable resolve(Target target) {
    String named = target.destination();
    CachedTable found = named == null ? ownTable(target) : namedTable(target, named);
    Table table = found.table();
    if (table.mode() != target.mode()) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          "%s is kept as %s, but the rule asks for %s. Give the rule another `destination`, then run `tailrace replay`."
              .formatted(table.name(), table.mode().label(), target.mode().label()));
    }
    return found;
  }

  private CachedTable namedTable(Target target, String destination) {
    String name = legalName(destination);
    if (isReserved(name)) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          "names that start with tailrace_ are reserved. Give the rule another `destination`.");
    }
    return catalog
        .definition(name)
        .map(table -> inspect(target, table))
        .orElseGet(() -> unsaved(target, name));
  }

  private CachedTable ownTable(Target target) {
    SourceTable source = target.source();
    Optional<Table> owned = catalog.definition(source);
    if (owned.isPresent()) {
      return inspect(target, owned.get());
    }
    String qualified =
        (source.schema().isEmpty() ? "source" : source.schema()) + "_" + source.name();
    String digest = new Digest().add(source.server()).add(source.database()).add(qualified).hex(4);
    for (String wanted : List.of(source.name(), qualified, "source_" + qualified + "_" + digest)) {
      String name = legalName(wanted);
      if (!isReserved(name)
          && catalog.definition(name).isEmpty()
          && catalog.describe(name).isEmpty()) {
        return unsaved(target, name);
      }
    }
    throw new Refusal(
        Reason.NEEDS_RULE,
        "every name for its table is taken. Give it a `destination` in the rules.");
  }

  /** Holds a definition against the table itself, which someone may have altered or replaced. */
  private CachedTable inspect(Target target, Table defined) {
    CachedTable known = cached.apply(defined.name());
    if (known != null && known.table().indexOf(target.source()) >= 0) {
      return known;
    }
    Optional<TableState> state = catalog.state(defined);
    Optional<TableDescription> existing = catalog.describe(defined.name());
    boolean hasOurColumn =
        existing.flatMap(t -> t.column(OwnColumn.POSITION.columnName())).isPresent();
    boolean wasWritten = defined.key() != null;
    if (state.isEmpty()
        || (!hasOurColumn && (wasWritten || existing.isPresent() != defined.adopted()))) {
      if (existing.isPresent() && target.destination() == null) {
        throw new Refusal(
            Reason.NEEDS_RULE,
            ("%s has been replaced by a table that Tailrace did not create. Name it as the"
                    + " `destination` of a rule to write to it, then run `tailrace replay`.")
                .formatted(defined.name()));
      }
      return unsaved(target, defined.name());
    }
    Table table = existing.map(t -> defined.reconciled(t, catalog.capabilities())).orElse(defined);
    return existing
        .filter(found -> !table.hasRowKeyIndex())
        .flatMap(found -> renamedTo(defined, found))
        .map(renamed -> inspect(target, renamed))
        .orElseGet(() -> new CachedTable(table, state.get()));
  }

  /**
   * The other table of ours that someone has given this one's name: it is gone from its own, and
   * has the key and the columns that are found here.
   */
  private Optional<Table> renamedTo(Table replaced, TableDescription found) {
    for (Table other : catalog.definitions()) {
      Table here = other.reconciled(found, catalog.capabilities());
      if (here.isReady()
          && here.hasRowKeyIndex()
          && here.columns().stream().allMatch(column -> column.stored() != null)
          && catalog.describe(other.name()).isEmpty()) {
        Table renamed = here.inPlaceOf(replaced);
        catalog.rename(other.name(), renamed);
        return Optional.of(renamed);
      }
    }
    return Optional.empty();
  }

  private CachedTable unsaved(Target target, String name) {
    Optional<TableDescription> existing = catalog.describe(name);
    boolean owned =
        existing.isEmpty() && (target.destination() == null || name.equals(target.source().name()));
    // Not from a seeded generator, whose state a SnapStart snapshot would copy.
    long id = UUID.randomUUID().getLeastSignificantBits() >>> 12;
    Table table =
        new Table(
            id,
            0,
            name,
            target.mode(),
            existing.isPresent(),
            owned ? target.source() : null,
            List.of(),
            List.of(),
            null,
            List.of());
    return new CachedTable(
        existing.map(t -> table.reconciled(t, catalog.capabilities())).orElse(table),
        new TableState());
  }

  private String legalName(String wanted) {
    Naming naming = catalog.naming();
    return naming.tableSpelling(naming.legal(wanted, taken -> false));
  }

  private static boolean isReserved(String name) {
    return name.toLowerCase(Locale.ROOT).startsWith(OWN_PREFIX);
  }
}
