package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Commits batches, and tries each again with more care for as long as that can help. */
final class Committer {
  private final Tables tables;
  private final Keeper keeper;
  private final Pruner pruner;
  private final Experience experience = new Experience();

  Committer(Tables tables, Keeper keeper, Duration markerRetention) {
    this.tables = tables;
    this.keeper = keeper;
    pruner = new Pruner(markerRetention);
  }

  boolean mayWriteAhead() {
    return experience.favoursWritingAhead();
  }

  /** Sends a batch's next steps, in a transaction that {@link #commit} continues or drops. */
  boolean writeAhead(Session session, Batch batch, List<Step> steps) throws SQLException {
    Transaction transaction =
        batch.begun != null ? batch.begun : new Transaction(session, keeper, experience.first());
    batch.begun = null;
    try {
      boolean sent = transaction.writeAhead(steps);
      batch.begun = transaction;
      return sent;
    } catch (SQLException e) {
      experience.wroteAheadInVain();
      throw e;
    }
  }

  /** May be called again after it has failed, even if only its tidying up did. */
  void commit(Session session, Batch batch, Report report) throws SQLException {
    if (batch.committed) {
      return;
    }
    // First, so that steps written ahead for a table that is no longer trusted are dropped too.
    tables.forgetIfOld();
    Transaction begun = batch.begun;
    batch.begun = null;
    if (begun != null && (!begun.isIn(session) || batch.headStart.prepared().isEmpty())) {
      session.rollback();
      begun = null;
    }
    if (!session.catalog().isInstalled()) {
      session.withDdlLock(locked -> locked.catalog().install());
    }
    Prepared prepared = new Preparer(session, tables, report).prepare(batch);
    Transaction transaction =
        begun != null ? begun : new Transaction(session, keeper, experience.first());
    while (!batch.committed) {
      try {
        report.add(transaction.commit(prepared, batch));
        batch.committed = true;
      } catch (SQLException e) {
        Approach next = experience.after(transaction, e, session.dialect());
        session.rollback();
        if (next.equals(Approach.THOROUGH)) {
          // No record is blamed for a table that has changed behind our back.
          tables.forget();
          prepared = new Preparer(session, tables, report).prepare(batch);
        }
        transaction = new Transaction(session, keeper, next);
      }
    }
    experience.committed(transaction);
    pruner.pruneIfDue(session, transaction.tables());
  }
}
