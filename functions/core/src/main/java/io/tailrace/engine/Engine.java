package io.tailrace.engine;

import io.tailrace.engine.DeadLetterStore.Stored;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Outcome;
import io.tailrace.model.RawRecord;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.rules.Rules;
import io.tailrace.schema.Table;
import io.tailrace.storage.Health;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies changes to one destination. It connects on first use, keeps its connection from one
 * delivery to the next, and can be used again after {@link #close}. Calls take turns.
 */
public final class Engine implements AutoCloseable {
  private final Rules rules;
  private final Destination destination;
  private final Router router;
  private final MaskKeyCheck maskKey;
  private final DeadLetterWriter deadLetters;
  private final Deliverer deliverer;
  private final Deliverer dryRun;
  private final Retrier retrier;
  private final Repairs repairs;
  private final RejectedPages pages;
  private final IndexKeeper indexes;

  private @Nullable Replayer replayer;
  private @Nullable WaitingRecords waiting;

  public Engine(Destination destination, Rules rules, Secrecy secrecy) {
    this(destination, rules, secrecy, BatchLimits.USUAL);
  }

  public Engine(Destination destination, Rules rules, Secrecy secrecy, BatchLimits limits) {
    this.destination = destination;
    this.rules = rules;

    router = new Router(rules, secrecy.hashKey());
    maskKey = new MaskKeyCheck(rules, secrecy.hashKey());
    deadLetters = new DeadLetterWriter(rules, secrecy.vault());
    deliverer = new Deliverer(destination, router, deadLetters, rules.markerRetention(), limits);
    dryRun =
        new Deliverer(
            new DryRun(destination),
            router,
            new DeadLetterWriter(rules, Vault.NOWHERE),
            rules.markerRetention(),
            limits);
    retrier = deliverer.retrier();
    indexes = new IndexKeeper(destination.indexBuilder(), rules);
    pages = new RejectedPages(destination, retrier, Deadline.NONE);
    repairs = new Repairs(router, destination, deliverer.tables(), retrier);
  }

  /** Lets the engine read set-aside records, so that those which came too early apply later. */
  public synchronized void replayWith(Replayer decoder) {
    replayer = decoder;
    waiting = new WaitingRecords(destination, deliverer, deadLetters, decoder, router);
  }

  public synchronized Replayer replayer() {
    return Objects.requireNonNull(replayer, "The engine has no replayer");
  }

  /** Reads the keys of set-aside records. Not for use during a delivery. */
  public RejectedKeys rejectedKeys() {
    return new RejectedKeys(rules, router, pages, deadLetters, replayer(), this::dryRun);
  }

  /** Inspects and erases single rows. Not for use during a delivery. */
  public SingleRows rows() {
    return new SingleRows(destination, retrier, repairs().router(), rejectedKeys());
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
   * @param reading the router that those rows will go through
   * @throws io.tailrace.model.Refusal if that is not certain
   */
  public void checkMasks(Router reading, Change.Definition definition) {
    if (rules.hidesAnything()) {
      dryRun(context -> reading.checkMasksBeforeRead(definition, context.sourceSchemas()));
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
    Report report = deliverer.deliver(deadline, withMaskKey(decoder));
    List<SourceTable> renamed = deliverer.takeRenamed();
    if (waiting != null) {
      waiting.retryRenamed(renamed, report, deadline);
    }
    retryWaiting(report, deadline);
    indexes.afterDelivery(report, deadline);
    return report;
  }

  private void retryWaiting(Report report, Deadline deadline) {
    if (waiting != null) {
      waiting.retryAfter(report, deadline);
    }
  }

  /** Counts a delivery and plans its DDL, as if the earlier dry runs had been real. */
  public synchronized Report dryRun(Consumer<DecodeContext> decoder) {
    return dryRun.deliver(Deadline.NONE, withMaskKey(decoder));
  }

  private Consumer<DecodeContext> withMaskKey(Consumer<DecodeContext> decoder) {
    return context -> {
      maskKey.run(context.checkpoints());
      decoder.accept(context);
    };
  }

  public synchronized List<TableStatus> status() {
    return retrier.call(Deadline.NONE, () -> destination.catalog().status());
  }

  /** When a table was last proved equal to its source. */
  public synchronized Optional<Instant> provedAt(String table) {
    return repairs.log().provedAt(table);
  }

  /** What records have shown of each source table. */
  public synchronized List<KnownSource> sources() {
    return retrier.call(Deadline.NONE, () -> destination.catalog().sources());
  }

  /** Takes a table to be equal to its source, and says whether there is such a table. */
  public synchronized boolean clearHealth(String table) {
    return retrier.call(
        Deadline.NONE,
        () -> {
          Optional<Table> found = destination.catalog().definition(table);
          found.ifPresent(marked -> destination.catalog().amendHealth(marked, Health::clear));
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
  public synchronized Optional<RawRecord> content(RejectedRecord record) {
    return deadLetters.content(record, pages.contents(List.of(record)));
  }

  /** Decodes set-aside records again under today's rules, and removes those that now apply. */
  public synchronized Report replay(
      RejectedFilter filter, BiConsumer<RawRecord, DecodeContext> decoder) {
    Report report = new Report();
    pages.forEach(filter, page -> pages.remove(replay(page, decoder, report)));
    retryWaiting(report, Deadline.NONE);
    return report;
  }

  /** Returns the records that could be read back, and so were applied or set aside anew. */
  private List<Stored> replay(
      List<Stored> page, BiConsumer<RawRecord, DecodeContext> decoder, Report report) {
    Map<String, byte[]> stored = pages.contents(page.stream().map(Stored::record).toList());
    List<Stored> replayed = new ArrayList<>();
    report.add(
        deliverer.deliver(
            Deadline.NONE,
            withMaskKey(
                sink -> {
                  for (Stored entry : page) {
                    Optional<RawRecord> content = deadLetters.content(entry.record(), stored);
                    if (content.isPresent()) {
                      decoder.accept(content.get(), sink);
                      replayed.add(entry);
                    } else {
                      report.setAside(entry.record().table(), entry.record().rejection());
                      report.count(Outcome.SET_ASIDE, 1);
                    }
                  }
                })));
    return replayed;
  }

  /** Removes set-aside records for good, also from the vault, and says how many. */
  public synchronized long discard(RejectedFilter filter) {
    return pages.forEach(
        filter,
        page -> {
          deadLetters.removeFromVault(page);
          return pages.remove(page);
        });
  }

  @Override
  public synchronized void close() {
    destination.close();
    indexes.close();
    deliverer.tables().forget();
    Optional.ofNullable(replayer).ifPresent(Replayer::close);
  }
}
