package io.tailrace.sql;

import io.tailrace.engine.BatchNotes;
import io.tailrace.engine.CachedTable;
import io.tailrace.engine.DeadLetter;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.Report;
import io.tailrace.engine.TableEdit;
import io.tailrace.engine.Transaction;
import io.tailrace.engine.Transaction.Sent;
import io.tailrace.merge.Merger;
import io.tailrace.merge.WriteConflict;
import io.tailrace.schema.Edit;
import io.tailrace.sql.WriteStrategy.BadRows;
import io.tailrace.sql.dialect.Sender.Receipt;
import io.tailrace.sql.dialect.Sql;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at a batch, under the strategy that the batches and tries before it suggest. */
public final class JdbcTransaction implements Transaction {
  private final Session session;
  private final StrategySelector strategies;
  private final WriteStrategy strategy;
  private final Lanes lanes;
  private final WrittenTables tables;
  private final Report report = new Report();
  private @Nullable BadRowBisector bisector;
  private int editsSent;
  private Receipt lastSent;
  private boolean metBadRows;
  private boolean repairs;

  JdbcTransaction(Session session, SecondConnection second, StrategySelector strategies) {
    this.session = session;
    this.strategies = strategies;
    strategy = strategies.next();
    lastSent = session.sql().receipt();
    lanes = new Lanes(session, second, strategy.equals(WriteStrategy.CHEAPEST));
    tables = new WrittenTables(session, lanes, strategy.lockMode());
    session.statements().allowBulkLoader(strategy.badRows() == BadRows.UNEXPECTED);
  }

  @Override
  public Sent pipeline(List<TableEdit> edits) {
    long waits = session.sql().waits();
    try {
      if (hasFailed()) {
        if (bisector == null) {
          return Sent.NOT_AT_ALL;
        }
        bisector.settle(List.of());
      }
      if (strategy.badRows() == BadRows.BISECT_CONSTRAINTS
          && new RowLinks(session).anyChild(edits)) {
        // Only with the whole batch at hand can missing parents be found in bulk.
        return Sent.NOT_AT_ALL;
      }
      beginIfFirst(edits);
      if (bisector == null) {
        tables.write(edits, report);
        lanes.sendAhead();
      } else {
        bisector.pipeline(edits);
      }
    } catch (WriteConflict | DestinationException e) {
      strategies.pipelinedInVain();
      throw new DestinationException(Fault.CONFLICT, String.valueOf(e.getMessage()));
    }
    editsSent += edits.size();
    lastSent = session.sql().receipt();
    return session.sql().waits() == waits ? Sent.WITHOUT_WAITING : Sent.AFTER_WAITING;
  }

  @Override
  public void commitAsOne() {
    lanes.keepToFirst();
  }

  @Override
  public boolean hasFailed() {
    return lastSent.isDone() && !lastSent.succeeded();
  }

  @Override
  public boolean isIdle() {
    return lastSent.isDone();
  }

  @Override
  public List<DeadLetter> write(List<TableEdit> all) {
    if (editsSent > 0) {
      lanes.filled();
    }
    return learning(
        () -> {
          beginIfFirst(all);
          if (bisector == null) {
            tables.write(all.subList(editsSent, all.size()), report);
            tables.commitSecondLane();
            return List.of();
          }
          BadRowBisector search = bisector;
          List<DeadLetter> refused =
              new RelatedRows(new RowLinks(session), tables, report)
                  .write(all, editsSent, ordered -> search.finish(ordered, editsSent));
          metBadRows = !refused.isEmpty();
          return refused;
        });
  }

  /**
   * The table locks come first, since going back to a savepoint gives up the locks taken after it.
   */
  private void beginIfFirst(List<TableEdit> edits) {
    if (editsSent == 0) {
      tables.begin(edits);
      bisector =
          switch (strategy.badRows()) {
            case UNEXPECTED, REPORTED -> null;
            case BISECT_CONSTRAINTS ->
                new BadRowBisector(session, tables, report, fault -> fault == Fault.CONSTRAINT);
            case BISECT_ALL ->
                new BadRowBisector(session, tables, report, StrategySelector::mayBeRowsFault);
          };
    }
  }

  @Override
  public Report commit(BatchNotes notes) {
    return learning(
        () -> {
          tables.note(notes.gaps());
          Runnable check = session.catalog().write(notes);
          boolean metOtherWriters = tables.replaceStates();
          check.run();
          lanes.commitFirst();
          tables.committed(report);
          strategies.committed(metOtherWriters, metBadRows);
          return report;
        });
  }

  @Override
  public void lock(CachedTable table) {
    repairs = true;
    session.dialect().run(session::allowLongPauses);
    // A repair has no second try, so it needs the server's own reason for refusing a row.
    session.statements().allowBulkLoader(false);
    learning(() -> tables.lock(table));
  }

  @Override
  public void repair(CachedTable table, List<Edit> rows, List<@Nullable Object[]> deleted) {
    tables.of(table).repair(rows, deleted);
    lanes.sendAhead();
  }

  @Override
  public void withTable(CachedTable table, Consumer<Merger> work) {
    tables.withTable(table, work);
  }

  /** Runs a part of the try, and lets a failure shape the next try. */
  private <T> T learning(Sql.Call<T> part) {
    try {
      return session.dialect().call(part);
    } catch (WriteConflict conflict) {
      throw strategies.after(strategy, conflict);
    } catch (DestinationException error) {
      throw repairs ? error : strategies.after(strategy, error, tables.skippedReads());
    }
  }
}
