package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.DeadLetter;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.Report;
import io.tailrace.engine.TableEdit;
import io.tailrace.merge.TableCounts;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.schema.Table;
import io.tailrace.sql.dialect.Sender;
import io.tailrace.sql.dialect.Sender.Receipt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Writes all that the tables accept, in the order of delivery, and finds what they refuse. */
final class BadRowBisector {
  /** Edits that were sent under one savepoint, with what it takes to count or to undo them. */
  private record Piece(List<TableEdit> edits, Runnable undo, Report report, Receipt receipt) {}

  private final Session session;
  private final WrittenTables tables;
  private final Report report;
  private final Predicate<Fault> isRowsFault;
  private final List<Piece> pieces = new ArrayList<>();
  private final Map<TableEdit, DestinationException> refused = new LinkedHashMap<>();

  /** Any error that is not a row's fault ends the transaction. */
  BadRowBisector(
      Session session, WrittenTables tables, Report report, Predicate<Fault> isRowsFault) {
    this.session = session;
    this.tables = tables;
    this.report = report;
    this.isRowsFault = isRowsFault;
    session.dialect().run(session.dialect()::checkConstraintsAtOnce);
    queue("SAVEPOINT piece");
  }

  /** Sends the next of a batch's edits, and leaves it to a later call to see how they fared. */
  void pipeline(List<TableEdit> edits) {
    Runnable undo = tables.undoPoint();
    Report counts = new Report();
    queue(edits, counts);
    session.statements().sendAhead();
    pieces.add(new Piece(edits, undo, counts, session.sql().receipt()));
  }

  /** Waits for the pieces so far, and writes what a refusal has kept out, and then these edits. */
  void settle(List<TableEdit> more) {
    failureOf(() -> session.statements().flush());
    List<TableEdit> left = new ArrayList<>();
    int suspects = 0;
    for (Piece piece : pieces) {
      if (piece.receipt().succeeded()) {
        report.add(piece.report());
        continue;
      } else if (left.isEmpty()) {
        piece.undo().run();
        suspects = piece.edits().size();
      }
      left.addAll(piece.edits());
    }
    pieces.clear();
    left.addAll(more);
    bisect(left, suspects);
  }

  /** Writes the edits after those that were sent, and returns all the records that were refused. */
  List<DeadLetter> finish(List<TableEdit> edits, int sent) {
    settle(edits.subList(sent, edits.size()));
    boolean inDoubt = checkTablesOfUnknownErrors();
    // A child that came before its parent, or a value that a later row gave up, may pass now.
    // An unknown error may also have passed by itself, so it has to come a second time.
    int before = inDoubt ? Integer.MAX_VALUE : edits.size();
    while (!refused.isEmpty() && refused.size() < before) {
      before = refused.size();
      List<TableEdit> again = List.copyOf(refused.keySet());
      refused.clear();
      bisect(again, 0);
      checkTablesOfUnknownErrors();
    }
    if (!refused.isEmpty()) {
      // PostgreSQL answers no query until the last rollback has been sent.
      session.dialect().run(session.statements()::flush);
    }
    return refused.entrySet().stream().map(e -> setAside(e.getKey(), e.getValue())).toList();
  }

  /**
   * An unknown error is a row's fault only if its table takes other writes. Otherwise it is an
   * outage, and ends the transaction.
   *
   * @return whether there is any such error
   */
  private boolean checkTablesOfUnknownErrors() {
    Map<CachedTable, DestinationException> suspects = new LinkedHashMap<>();
    refused.forEach(
        (edit, error) -> {
          if (error.fault() == Fault.UNKNOWN) {
            suspects.put(edit.table(), error);
          }
        });
    suspects.forEach(
        (table, error) -> {
          if (!tookRows(table.table()) && !takesTrialWrite(table.table())) {
            throw error;
          }
        });
    return !suspects.isEmpty();
  }

  private boolean tookRows(Table table) {
    TableCounts counts = report.tables().get(table.name());
    return counts != null
        && counts.changes(Operation.INSERT) + counts.changes(Operation.UPDATE) > counts.stale();
  }

  /** Writes a stored row as it is, and undoes that. A refusal too shows that the table works. */
  private boolean takesTrialWrite(Table table) {
    return failureOf(
            () -> {
              session.statements().rewriteAnyRow(table.name(), OwnColumn.POSITION.columnName());
              queue("ROLLBACK TO SAVEPOINT piece");
              session.statements().flush();
            })
        .map(error -> error.fault().isRefusal())
        .orElse(true);
  }

  /**
   * Halves the edits that hold a refused one until it stands alone. Then it tries twice as many as
   * have passed since the one before, which suits one in a thousand as well as all of them.
   *
   * @param suspects how many of the first edits are known to fail together
   */
  private void bisect(List<TableEdit> edits, int suspects) {
    int suspectsEnd = suspects;
    int lastRefused = -edits.size();
    int passed = edits.size();
    for (int from = 0; from < edits.size(); ) {
      int size = from < suspectsEnd ? (suspectsEnd - from) / 2 : 2 * passed;
      int to = Math.min(edits.size(), from + Math.max(1, size));
      Optional<DestinationException> failure = attempt(edits.subList(from, to));
      if (failure.isEmpty()) {
        passed = Math.max(passed, to - from);
        from = to;
      } else if (to - from > 1) {
        suspectsEnd = to;
        passed = 0;
      } else {
        refused.put(edits.get(from), failure.get());
        passed = from - lastRefused - 1;
        lastRefused = from++;
        suspectsEnd = from;
      }
    }
  }

  private Optional<DestinationException> attempt(List<TableEdit> edits) {
    Runnable undo = tables.undoPoint();
    Report counts = new Report();
    Optional<DestinationException> failure =
        failureOf(
            () -> {
              queue(edits, counts);
              session.statements().flush();
            });
    failure.ifPresentOrElse(error -> undo.run(), () -> report.add(counts));
    return failure;
  }

  private void queue(List<TableEdit> edits, Report counts) {
    tables.write(edits, counts);
    queue("RELEASE SAVEPOINT piece");
    queue("SAVEPOINT piece");
  }

  private void queue(String statement) {
    session.dialect().run(() -> session.statements().queue(statement));
  }

  /** The refusal that the action meets, if any, after which the failed piece is rolled back. */
  private Optional<DestinationException> failureOf(Sender.Exchange action) {
    try {
      session.dialect().run(action);
      return Optional.empty();
    } catch (DestinationException e) {
      if (!isRowsFault.test(e.fault())) {
        throw e;
      }
      session.statements().clear();
      queue("ROLLBACK TO SAVEPOINT piece");
      if (e.fault() == Fault.UNKNOWN) {
        // This fails if the error took the connection or the whole transaction with it.
        session.dialect().run(session.statements()::flush);
      }
      return Optional.of(e);
    }
  }

  private DeadLetter setAside(TableEdit edit, DestinationException error) {
    String table = edit.table().table().name();
    String why =
        "%s refused it: %s. Change the table or the row at its source, then run `tailrace replay`."
            .formatted(table, error.getMessage());
    return DeadLetter.of(edit.edit().routed().original(), table, new Refusal(Reason.REFUSED, why));
  }
}
