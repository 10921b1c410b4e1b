package io.tailrace.apply;

import io.tailrace.catalog.Catalog;
import io.tailrace.catalog.Definitions;
import io.tailrace.catalog.Progress;
import io.tailrace.dialect.Dialect;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.evolve.Existing;
import io.tailrace.evolve.Naming;
import io.tailrace.evolve.Need;
import io.tailrace.evolve.Plan;
import io.tailrace.evolve.Planner;
import io.tailrace.evolve.Table;
import io.tailrace.model.Digest;
import io.tailrace.model.KnownSource;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Target;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the table for each target, and makes it grow. */
final class Tables {
  /** Whether plans are carried out, or only remembered as if they had been. */
  enum Effect {
    WRITE,
    PREVIEW
  }

  private static final String OWN_PREFIX = "tailrace_";

  private static final int MOST_BINDINGS = 5000;

  private final Effect effect;
  private final Duration trustedFor;
  private final Map<Target, String> names = new HashMap<>();
  private final Map<String, KnownTable> known = new HashMap<>();
  private final Map<Lane, Binding> bindings = new ConcurrentHashMap<>();
  private final Map<SourceTable, KnownSource> previewedSources = new HashMap<>();
  private long trustedUntil;

  Tables(Effect effect, Duration trustedFor) {
    this.trustedFor = trustedFor;
    this.effect = effect;
  }

  void forget() {
    names.clear();
    known.clear();
    bindings.clear();
  }

  /** The lane's binding to a table that met its need. Unlike the rest, any thread may ask this. */
  @Nullable Binding lastBinding(Lane lane) {
    return bindings.get(lane);
  }

  /** The lane's binding to its table as it is now, if that is known to meet its need. */
  @Nullable Binding binding(Session session, Lane lane) throws SQLException {
    KnownTable table = find(session, lane.target());
    Binding binding = bindings.get(lane);
    return binding != null && binding.known().equals(table) ? binding : null;
  }

  /** Binds a lane whose need has been met. */
  Binding bind(Session session, Lane lane) throws SQLException {
    KnownTable table = find(session, lane.target());
    if (!meets(session, table, lane.need())) {
      // Someone has changed the table since it was grown.
      throw new Conflict(Caution.BLIND);
    }
    if (bindings.size() > MOST_BINDINGS) {
      bindings.clear();
    }
    Binding binding = new Binding(table, lane.target(), session.dialect().capabilities());
    bindings.put(lane, binding);
    return binding;
  }

  /** Remembers what a dry run has seen of its sources, as if it had been stored. */
  void preview(Collection<KnownSource> seen) {
    seen.forEach(source -> previewedSources.merge(source.table(), source, KnownSource::with));
  }

  List<KnownSource> sources(Session session) throws SQLException {
    return withPreviewed(
        session.catalog().isCurrent() ? session.catalog().sources().all() : List.of());
  }

  Optional<KnownSource> source(Session session, SourceTable table) throws SQLException {
    List<KnownSource> stored =
        session.catalog().isCurrent() ? session.catalog().sources().named(table) : List.of();
    return withPreviewed(stored).stream()
        .filter(source -> source.table().mayBe(table))
        .reduce(KnownSource::with);
  }

  private List<KnownSource> withPreviewed(List<KnownSource> stored) {
    Map<SourceTable, KnownSource> all = new LinkedHashMap<>();
    Stream.concat(stored.stream(), previewedSources.values().stream())
        .forEach(source -> all.merge(source.table(), source, KnownSource::with));
    return List.copyOf(all.values());
  }

  boolean isCurrent(Target target, KnownTable table) {
    return table.equals(known.get(names.get(target)));
  }

  void forgetIfOld() {
    long now = System.currentTimeMillis();
    if (effect == Effect.WRITE && now >= trustedUntil) {
      forget();
      trustedUntil = now + trustedFor.toMillis();
    }
  }

  /** The target's table as it is, or the empty table that it would get. */
  KnownTable find(Session session, Target target) throws SQLException {
    KnownTable cached = known.get(names.get(target));
    if (cached != null && cached.table().mode() == target.mode()) {
      return cached;
    }
    KnownTable table = load(session, target);
    return table.isSaved() ? remember(target, table) : table;
  }

  /**
   * Makes the target's table meet the needs, and commits.
   *
   * @throws Refusal if it cannot
   */
  void grow(Session session, Target target, Collection<Need> needs, Report report)
      throws SQLException {
    KnownTable table = find(session, target);
    Plan plan = plan(session, table, needs);
    if (plan.isEmpty()) {
      return;
    } else if (effect == Effect.PREVIEW) {
      statements(session, plan).forEach(report::schemaChange);
      plan.notes().forEach(report::schemaChange);
      remember(target, new KnownTable(plan.after(), new Progress()));
      return;
    }
    try {
      known.remove(table.table().name());
      session.withDdlLock(locked -> replanAndAlter(locked, target, needs, report));
    } catch (SQLException e) {
      if (session.dialect().classify(e) != Dialect.Fault.REFUSED) {
        throw e;
      }
      throw new Refusal(
          Reason.REFUSED,
          ("%s could not be changed to take it: %s. Change the table yourself, or leave the column"
                  + " out with `exclude_columns`, then run `tailrace replay`.")
              .formatted(table.table().name(), session.dialect().explain(e)));
    }
  }

  /** Another function may have made the same change while this one waited for the lock. */
  private void replanAndAlter(Session session, Target target, Collection<Need> needs, Report report)
      throws SQLException {
    Catalog catalog = session.catalog();
    known.remove(names.remove(target));
    KnownTable current = load(session, target);
    Plan plan = plan(session, current, needs);
    Table table = plan.after();
    known.remove(table.name());
    if (!current.isSaved()) {
      // MySQL commits this with the DDL, so a table that a crash leaves behind is known as ours.
      Optional<Table> dropped = catalog.definitions().named(table.name());
      if (dropped.isPresent()) {
        catalog.markers().removeAll(dropped.get().id());
      }
      catalog.definitions().save(current.table());
      catalog.progress().create(table.id());
      session.statements().flush();
    }
    List<String> changes = new ArrayList<>(statements(session, plan));
    for (String statement : changes) {
      session.sql().execute(statement);
    }
    changes.addAll(plan.notes());
    catalog.definitions().save(table);
    catalog.definitions().log(table.name(), changes);
    if (!plan.gaps().isEmpty()) {
      catalog.progress().amend(table.id(), health -> plan.gaps().forEach(health::open));
    }
    changes.forEach(report::schemaChange);
  }

  private static boolean meets(Session session, KnownTable table, Need need) {
    return need.equals(Need.NOTHING)
        || (table.isSaved() && plan(session, table, List.of(need)).isEmpty());
  }

  private static Plan plan(Session session, KnownTable table, Collection<Need> needs) {
    return Planner.plan(
        table.table(), needs, session.dialect().capabilities(), session.dialect().naming());
  }

  private static List<String> statements(Session session, Plan plan) throws SQLException {
    return session.dialect().ddl().statements(plan);
  }

  private KnownTable remember(Target target, KnownTable table) {
    names.put(target, table.table().name());
    known.put(table.table().name(), table);
    return table;
  }

  private KnownTable load(Session session, Target target) throws SQLException {
    KnownTable table =
        target.destination() == null
            ? ownTable(session, target)
            : namedTable(session, target, target.destination());
    if (table.table().mode() != target.mode()) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          "%s is kept as %s, but the rule asks for %s. Give the rule another `destination`, then run `tailrace replay`."
              .formatted(
                  table.table().name(), table.table().mode().label(), target.mode().label()));
    }
    return table;
  }

  private KnownTable namedTable(Session session, Target target, String destination)
      throws SQLException {
    String name = legalName(session, destination);
    if (isReserved(name)) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          "names that start with tailrace_ are reserved. Give the rule another `destination`.");
    }
    Optional<Table> defined = definition(session, name);
    return defined.isPresent()
        ? inspect(session, target, defined.get())
        : unsaved(session, target, name);
  }

  private KnownTable ownTable(Session session, Target target) throws SQLException {
    SourceTable source = target.source();
    Optional<Table> owned =
        known.values().stream()
            .map(KnownTable::table)
            .filter(
                table ->
                    effect == Effect.PREVIEW
                        && table.owner() != null
                        && table.owner().mayBe(source))
            .findFirst();
    if (owned.isEmpty() && session.catalog().isInstalled()) {
      owned = session.catalog().definitions().ownedBy(source);
    }
    if (owned.isPresent()) {
      return inspect(session, target, owned.get());
    }
    String qualified =
        (source.schema().isEmpty() ? "source" : source.schema()) + "_" + source.name();
    String digest = new Digest().add(source.server()).add(source.database()).add(qualified).hex(4);
    for (String wanted : List.of(source.name(), qualified, "source_" + qualified + "_" + digest)) {
      String name = legalName(session, wanted);
      if (!isReserved(name)
          && definition(session, name).isEmpty()
          && session.dialect().ddl().describe(name).isEmpty()) {
        return unsaved(session, target, name);
      }
    }
    throw new Refusal(
        Reason.NEEDS_RULE,
        "every name for its table is taken. Give it a `destination` in the rules.");
  }

  private Optional<Table> definition(Session session, String name) throws SQLException {
    if (effect == Effect.PREVIEW && known.containsKey(name)) {
      return Optional.of(known.get(name).table());
    }
    return session.catalog().isInstalled()
        ? session.catalog().definitions().named(name)
        : Optional.empty();
  }

  /** Holds a definition against the table itself, which someone may have altered or replaced. */
  private KnownTable inspect(Session session, Target target, Table defined) throws SQLException {
    KnownTable cached = known.get(defined.name());
    if (cached != null
        && (effect == Effect.PREVIEW || cached.table().indexOf(target.source()) >= 0)) {
      return cached;
    }
    Progress progress =
        session.catalog().progress().read(List.of(defined.id()), Locking.NONE).get(defined.id());

    Optional<Existing> existing = session.dialect().ddl().describe(defined.name());
    boolean hasOurColumn =
        existing.flatMap(t -> t.column(OwnColumn.POSITION.columnName())).isPresent();
    boolean wasWritten = defined.key() != null;
    if (progress == null
        || (!hasOurColumn && (wasWritten || existing.isPresent() != defined.adopted()))) {
      if (existing.isPresent() && target.destination() == null) {
        throw new Refusal(
            Reason.NEEDS_RULE,
            ("%s has been replaced by a table that Tailrace did not create. Name it as the"
                    + " `destination` of a rule to write to it, then run `tailrace replay`.")
                .formatted(defined.name()));
      }
      return unsaved(session, target, defined.name());
    }
    Table table =
        existing.map(t -> defined.reconciled(t, session.dialect().capabilities())).orElse(defined);
    Optional<Table> renamed =
        existing.isEmpty() || table.hasRowKeyIndex()
            ? Optional.empty()
            : renamedTo(session, defined, existing.get());
    return renamed.isPresent()
        ? inspect(session, target, renamed.get())
        : new KnownTable(table, progress);
  }

  /**
   * The other table of ours that someone has given this one's name: it is gone from its own, and
   * has the key and the columns that are found here.
   */
  private Optional<Table> renamedTo(Session session, Table replaced, Existing found)
      throws SQLException {
    Definitions definitions = session.catalog().definitions();
    for (Table other : definitions.all()) {
      Table here = other.reconciled(found, session.dialect().capabilities());
      if (here.isReady()
          && here.hasRowKeyIndex()
          && here.columns().stream().allMatch(column -> column.stored() != null)
          && session.dialect().ddl().describe(other.name()).isEmpty()) {
        Table moved = other.inPlaceOf(replaced);
        if (effect == Effect.WRITE) {
          definitions.remove(other.name());
          definitions.save(moved);
          session.statements().flush();
        }
        return Optional.of(moved);
      }
    }
    return Optional.empty();
  }

  private static KnownTable unsaved(Session session, Target target, String name)
      throws SQLException {
    Optional<Existing> existing = session.dialect().ddl().describe(name);
    boolean owned =
        existing.isEmpty() && (target.destination() == null || name.equals(target.source().name()));
    Table table =
        new Table(
            // Not from a seeded generator, whose state a SnapStart snapshot would copy.
            UUID.randomUUID().getLeastSignificantBits() >>> 12,
            0,
            name,
            target.mode(),
            existing.isPresent(),
            owned ? target.source() : null,
            List.of(),
            List.of(),
            null,
            List.of());
    return new KnownTable(
        existing.map(t -> table.reconciled(t, session.dialect().capabilities())).orElse(table),
        null);
  }

  private static String legalName(Session session, String wanted) {
    Naming naming = session.dialect().naming();
    return naming.tableSpelling(naming.legal(wanted, taken -> false));
  }

  private static boolean isReserved(String name) {
    return name.toLowerCase(Locale.ROOT).startsWith(OWN_PREFIX);
  }
}
