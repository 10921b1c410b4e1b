package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import io.tailrace.evolve.Need;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Target;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    // Opening a gap may define a table, which commits.
    boolean opensGaps = batch.gaps.stream().anyMatch(Batch.GapNote::open);
    if (begun != null
        && (opensGaps || !begun.isIn(session) || batch.headStart.prepared().isEmpty())) {
      session.rollback();
      begun = null;
    }
    if (!session.catalog().isCurrent()) {
      session.withDdlLock(locked -> locked.catalog().install());
    }
    defineMarkedTables(session, batch, report);
    Prepared prepared = new Preparer(session, tables, report).prepare(batch);
    Transaction transaction =
        begun != null ? begun : new Transaction(session, keeper, experience.first());
    while (!batch.committed) {
      try {
        report.add(transaction.commit(prepared, batch, gapsByTable(session, batch)));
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

  private void defineMarkedTables(Session session, Batch batch, Report report) throws SQLException {
    for (Target target :
        batch.gaps.stream()
            .filter(Batch.GapNote::open)
            .map(Batch.GapNote::target)
            .distinct()
            .toList()) {
      try {
        tables.grow(session, target, List.of(new Need.Source(target.source())), report);
      } catch (Refusal noTableToMark) {
        // Every record of this source is set aside, which raises an alarm of its own.
      }
    }
  }

  private Map<KnownTable, List<Batch.GapNote>> gapsByTable(Session session, Batch batch)
      throws SQLException {
    Map<KnownTable, List<Batch.GapNote>> gaps = new LinkedHashMap<>();
    for (Batch.GapNote note : batch.gaps) {
      try {
        KnownTable table = tables.find(session, note.target());
        if (table.isSaved()) {
          gaps.computeIfAbsent(table, first -> new ArrayList<>()).add(note);
        }
      } catch (Refusal noTableToMark) {
        // As above.
      }
    }
    return gaps;
  }
}
