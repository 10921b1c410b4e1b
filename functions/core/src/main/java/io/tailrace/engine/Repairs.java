package io.tailrace.engine;

import io.tailrace.model.FirstSight;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.Target;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Rebuild;
import io.tailrace.schema.RebuildPlanner;
import io.tailrace.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows that were read straight from a source, and so have no position of their own.
 *
 * <p>The source is read while the table is locked against other writers, so its rows are at least
 * as new as every change applied so far. Each row keeps the position that it had, so every change
 * still to come applies as it would have.
 */
public final class Repairs {
  private static final String ROW_REFUSED = "the table refused a row";

  private final Router router;
  private final Destination destination;
  private final TableCache tables;
  private final Retrier retrier;

  Repairs(Router router, Destination destination, TableCache tables, Retrier retrier) {
    this.router = router;
    this.destination = destination;
    this.tables = tables;
    this.retrier = retrier;
  }

  public RepairLog log() {
    return new RepairLog(destination, tables, retrier);
  }

  /** A router of the caller's own, whose targets stay the same whatever the source renames next. */
  public Router router() {
    Router own = router.copy();
    own.follow(call(() -> destination.catalog().links()));
    return own;
  }

  public Capabilities capabilities() {
    return call(() -> destination.catalog().capabilities());
  }

  /** Every table that has been written, without what the database says of it. */
  public List<Table> definitions() {
    return call(() -> destination.catalog().definitions());
  }

  /**
   * The target's table as it is, or the empty one that it would get. Nothing is written.
   *
   * @throws Refusal if the rules do not fit it
   */
  public Table tableOf(Target target) {
    tables.forget();
    return call(() -> tables.find(target).table());
  }

  /** How a table that has been written differs from these types and this key. */
  public Rebuild compare(Table table, Schema source) {
    return call(() -> plan(table, source));
  }

  private Rebuild plan(Table table, Schema source) {
    Catalog catalog = destination.catalog();
    return RebuildPlanner.plan(table, source, catalog.capabilities(), catalog.naming());
  }

  /**
   * Gives a table these types and this key. Its repair must have begun.
   *
   * @throws Refusal if something of the user's stands in the way
   */
  public void rebuild(Target target, Schema source) {
    refusable(
        "its types and key could not be changed",
        () -> {
          destination
              .repairStore()
              .rebuild(
                  () -> {
                    tables.forget();
                    return plan(saved(target).table(), source);
                  });
          tables.forget();
          return target;
        });
  }

  /** Makes or grows the table of a routed definition, and returns why not, if it cannot. */
  public List<Rejection> define(Routed definition) {
    return call(
        () -> {
          destination.install();
          return rejections(new BatchPreparer(tables, new Report()).prepare(List.of(definition)));
        });
  }

  /** Keeps the columns of a source that no record may ever show, to know it under a new name. */
  public void remember(SourceTable source, Schema columns) {
    KnownSource shape = new KnownSource(source, columns, Set.of(), FirstSight.now(), true);
    call(
        () ->
            destination
                .transaction()
                .commit(new BatchNotes(List.of(), Map.of(), List.of(shape), Map.of(), null)));
  }

  /**
   * Writes upserts and deletes for one defined table in one transaction.
   *
   * @param fresh reads them from the source. It is called under the lock, perhaps more than once.
   * @return a reason for each change that the table has no form for
   * @throws Refusal if a constraint or trigger refuses any of them, so that none is written
   */
  public List<Rejection> write(Target target, Supplier<List<Routed>> fresh) {
    return write(target, fresh, writer -> {});
  }

  /**
   * Like {@link #write(Target, Supplier)}, with more changes in the same transaction.
   *
   * @param more is called once the first are on their way. Its writer turns down changes that the
   *     table would have to grow for, or has no form for.
   */
  public List<Rejection> write(
      Target target, Supplier<List<Routed>> fresh, Consumer<Predicate<List<Routed>>> more) {
    return refusable(
        ROW_REFUSED,
        () -> {
          // One for all rounds, so that DDL which the table refuses is tried only once.
          BatchPreparer preparer = new BatchPreparer(tables, new Report());
          while (true) {
            CachedTable table = saved(target);
            Transaction transaction = destination.transaction();
            transaction.lock(table);
            PreparedBatch prepared = preparer.prepare(fresh.get());
            // Growing the table ends the transaction, and with it the lock.
            if (tables.find(target).equals(table)) {
              Consumer<PreparedBatch> send =
                  batch ->
                      transaction.repair(
                          table, batch.edits().stream().map(TableEdit::edit).toList(), List.of());
              send.accept(prepared);
              more.accept(
                  changes -> {
                    Optional<PreparedBatch> fitting = preparer.prepareIfAllFit(changes);
                    fitting.ifPresent(send);
                    return fitting.isPresent();
                  });
              transaction.commit(BatchNotes.NONE);
              return rejections(prepared);
            }
          }
        });
  }

  /**
   * Removes rows of a keyless table by their numbers.
   *
   * @throws Refusal if a constraint or trigger refuses any of them
   */
  public void remove(Target target, List<Long> rowNumbers) {
    List<@Nullable Object[]> keys = new ArrayList<>();
    rowNumbers.forEach(number -> keys.add(new Object[] {number}));
    refusable(
        ROW_REFUSED,
        () -> {
          CachedTable table = saved(target);
          Transaction transaction = destination.transaction();
          transaction.lock(table);
          transaction.repair(table, List.of(), keys);
          return transaction.commit(BatchNotes.NONE);
        });
  }

  private CachedTable saved(Target target) {
    CachedTable table = tables.find(target);
    if (!table.table().isSaved()) {
      throw new DeliveryFailed(table.table().name() + " was dropped during the repair.");
    }
    return table;
  }

  private <T> T refusable(String what, Supplier<T> work) {
    return call(
        () -> {
          try {
            return work.get();
          } catch (DestinationException e) {
            throw e.fault().isRefusal()
                ? new Refusal(Reason.REFUSED, what + ": " + e.getMessage() + ".")
                : e;
          }
        });
  }

  private <T> T call(Supplier<T> work) {
    return retrier.call(Deadline.NONE, work);
  }

  private static List<Rejection> rejections(PreparedBatch prepared) {
    return prepared.refused().stream().map(DeadLetter::rejection).toList();
  }
}
