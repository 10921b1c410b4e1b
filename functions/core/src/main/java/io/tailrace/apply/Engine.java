package io.tailrace.apply;

import io.tailrace.catalog.Catalog;
import io.tailrace.catalog.RejectedFilter;
import io.tailrace.catalog.RejectedRecord;
import io.tailrace.catalog.RejectedStore.Entry;
import io.tailrace.catalog.TableStatus;
import io.tailrace.evolve.Table;
import io.tailrace.fold.Health;
import io.tailrace.jdbc.Connector;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.KeptRecord;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Outcome;
import io.tailrace.rules.Router;
import io.tailrace.rules.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Applies changes to one destination. It connects on first use, keeps its connection from one
 * delivery to the next, and can be used again after {@link #close}. Calls take turns.
 */
public final class Engine implements AutoCloseable {
  private final Rules rules;
  private final Router router;
  private final Keeper keeper;
  private final MaskKeyCheck maskKey;
  private final Pacing pacing;
  private final Tables tables;
  private final Tables plannedTables;
  private final Destination destination;
  private final Committer committer;
  private final Repairs repairs;
  private final RejectedPages pages;
  private final SourceTracker tracker = new SourceTracker();
  private long trackedUntil;

  public Engine(Connector connector, Rules rules, Secrecy secrecy) {
    this(connector, rules, secrecy, Pacing.USUAL);
  }

  Engine(Connector connector, Rules rules, Secrecy secrecy, Pacing pacing) {
    this.rules = rules;
    this.pacing = pacing;
    tables = new Tables(Tables.Effect.WRITE, pacing.tablesTrustedFor());
    plannedTables = new Tables(Tables.Effect.PREVIEW, pacing.tablesTrustedFor());
    router = new Router(rules, secrecy.hashKey());
    maskKey = new MaskKeyCheck(rules, secrecy.hashKey());
    keeper = new Keeper(rules, secrecy.vault());
    destination = new Destination(connector, tables::forget);
    committer = new Committer(tables, keeper, rules.markerRetention());
    pages = new RejectedPages(destination);
    repairs = new Repairs(connector, router, destination, tables, committer);
  }

  /** Writes rows that are read straight from a source. Not for use during a delivery. */
  public Repairs repairs() {
    if (maskKey.isDue()) {
      dryRun(context -> {});
    }
    return repairs;
  }

  /**
   * Makes sure that rows read straight from a source, as this defines them, leave nothing in clear
   * that the rules may mean to hide.
   *
   * @throws io.tailrace.model.Refusal if that is not certain
   */
  public void checkMasks(Change.Definition definition) {
    if (rules.mayHideValuesOf(definition.table())) {
      dryRun(context -> router.checkMasks(definition, context.sourceSchemas()));
    }
  }

  public Rules rules() {
    return rules;
  }

  /**
   * Runs a decoder and commits all that it emits. If either fails, earlier batches stay committed,
   * and the whole delivery can safely come again.
   *
   * @throws DeliveryFailed if the destination fails or the time runs out
   */
  public synchronized Report deliver(Deadline deadline, Consumer<DecodeContext> decoder) {
    // Someone may have emptied our tables, as they may have altered theirs.
    if (System.currentTimeMillis() >= trackedUntil) {
      tracker.forget();
      trackedUntil = System.currentTimeMillis() + pacing.tablesTrustedFor().toMillis();
    }
    return run(
        new BatchWriter(destination, deadline, tables, committer, new Report()), tracker, decoder);
  }

  /** Counts a delivery and plans its DDL, as if the earlier dry runs had been real. */
  public synchronized Report dryRun(Consumer<DecodeContext> decoder) {
    return run(
        new BatchWriter(destination, Deadline.NONE, plannedTables, null, new Report()),
        new SourceTracker(),
        decoder);
  }

  private Report run(BatchWriter writer, SourceTracker seen, Consumer<DecodeContext> decoder) {
    new BatchingSink(router, writer, pacing, seen)
        .run(
            context -> {
              maskKey.run(context.checkpoints());
              decoder.accept(context);
            });
    return writer.report();
  }

  public synchronized List<TableStatus> status() {
    return destination.run(Deadline.NONE, session -> session.catalog().status());
  }

  /** What records have shown of each source table. */
  public synchronized List<KnownSource> sources() {
    return destination.run(Deadline.NONE, tables::sources);
  }

  /** Takes a table to be equal to its source, and says whether there is such a table. */
  public synchronized boolean clearHealth(String table) {
    return destination.run(
        Deadline.NONE,
        session -> {
          Catalog catalog = session.catalog();
          Optional<Table> found =
              catalog.isInstalled() ? catalog.definitions().named(table) : Optional.empty();
          if (found.isPresent() && catalog.isCurrent()) {
            catalog.progress().amend(found.get().id(), Health::clear);
          }
          return found.isPresent();
        });
  }

  /** Lists set-aside records, oldest first. */
  public synchronized void rejected(RejectedFilter filter, Consumer<RejectedRecord> each) {
    pages.forEach(
        filter,
        page -> {
          page.forEach(entry -> each.accept(entry.record()));
          return page.size();
        });
  }

  /** Empty if the record holds hidden values and no vault has it. */
  public synchronized Optional<KeptRecord> content(RejectedRecord record) {
    return keeper.content(record, pages.contents(List.of(record)));
  }

  /** Decodes set-aside records again under today's rules, and removes those that now apply. */
  public synchronized Report replay(
      RejectedFilter filter, BiConsumer<KeptRecord, DecodeContext> decoder) {
    Report report = new Report();
    pages.forEach(filter, page -> pages.remove(replay(page, decoder, report)));
    return report;
  }

  /** Returns the records that could be read back, and so were applied or set aside anew. */
  private List<Entry> replay(
      List<Entry> page, BiConsumer<KeptRecord, DecodeContext> decoder, Report report) {
    Map<String, byte[]> stored = pages.contents(page.stream().map(Entry::record).toList());
    List<Entry> replayed = new ArrayList<>();
    report.add(
        deliver(
            Deadline.NONE,
            sink -> {
              for (Entry entry : page) {
                Optional<KeptRecord> content = keeper.content(entry.record(), stored);
                if (content.isPresent()) {
                  decoder.accept(content.get(), sink);
                  replayed.add(entry);
                } else {
                  report.setAside(entry.record().table(), entry.record().rejection());
                  report.count(Outcome.SET_ASIDE, 1);
                }
              }
            }));
    return replayed;
  }

  /** Removes set-aside records for good, and says how many. */
  public synchronized long discard(RejectedFilter filter) {
    return pages.forEach(filter, pages::remove);
  }

  @Override
  public synchronized void close() {
    destination.close();
  }
}
