package io.tailrace.apply;

import io.tailrace.apply.Preparer.Step;
import io.tailrace.dialect.Dialect.Fault;
import io.tailrace.dialect.Sender.Receipt;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Writes all that the tables accept, in the order of delivery, and finds what they refuse. */
final class Sieve {
  /** Steps that were sent under one savepoint, with what it takes to count or to undo them. */
  private record Piece(int steps, Runnable undo, Report report, Receipt receipt) {}

  private final Session session;
  private final Works works;
  private final Report report;
  private final Predicate<SQLException> isRowsFault;
  private final List<Piece> pieces = new ArrayList<>();
  private final Map<Step, SQLException> refused = new LinkedHashMap<>();

  /** Any error that is not a row's fault ends the transaction. */
  Sieve(Session session, Works works, Report report, Predicate<SQLException> isRowsFault)
      throws SQLException {
    this.session = session;
    this.works = works;
    this.report = report;
    this.isRowsFault = isRowsFault;
    session.dialect().checkConstraintsAtOnce();
    session.statements().queue("SAVEPOINT piece");
  }

  /** Sends the next of a batch's steps, and leaves it to {@link #finish} to see how they fared. */
  void sendAhead(List<Step> steps) throws SQLException {
    Runnable undo = works.undoPoint();
    Report counts = new Report();
    queue(steps, counts);
    session.statements().sendAhead();
    pieces.add(new Piece(steps.size(), undo, counts, session.sql().receipt()));
  }

  /** Writes what is left of a batch's steps, and returns the records that were refused. */
  List<SetAside> finish(List<Step> steps) throws SQLException {
    failureOf(open -> open.statements().flush());
    int from = 0;
    int suspects = 0;
    for (Piece piece : pieces) {
      if (!piece.receipt().succeeded()) {
        piece.undo().run();
        suspects = piece.steps();
        break;
      }
      report.add(piece.report());
      from += piece.steps();
    }
    sift(steps.subList(from, steps.size()), suspects);
    // A child that came before its parent, or a value that a later row gave up, may pass now.
    int before = steps.size();
    while (!refused.isEmpty() && refused.size() < before) {
      before = refused.size();
      List<Step> again = List.copyOf(refused.keySet());
      refused.clear();
      sift(again, 0);
    }
    return refused.entrySet().stream().map(e -> setAside(e.getKey(), e.getValue())).toList();
  }

  /**
   * Halves the steps that hold a refused one until it stands alone. Then it tries twice as many as
   * have passed since the one before, which suits one in a thousand as well as all of them.
   *
   * @param suspects how many of the first steps are known to fail together
   */
  private void sift(List<Step> steps, int suspects) throws SQLException {
    int suspectsEnd = suspects;
    int lastRefused = -steps.size();
    int passed = steps.size();
    for (int from = 0; from < steps.size(); ) {
      int size = from < suspectsEnd ? (suspectsEnd - from) / 2 : 2 * passed;
      int to = Math.min(steps.size(), from + Math.max(1, size));
      Optional<SQLException> failure = attempt(steps.subList(from, to));
      if (failure.isEmpty()) {
        passed = Math.max(passed, to - from);
        from = to;
      } else if (to - from > 1) {
        suspectsEnd = to;
        passed = 0;
      } else {
        refused.put(steps.get(from), failure.get());
        passed = from - lastRefused - 1;
        lastRefused = from++;
        suspectsEnd = from;
      }
    }
  }

  private Optional<SQLException> attempt(List<Step> steps) throws SQLException {
    Runnable undo = works.undoPoint();
    Report counts = new Report();
    Optional<SQLException> failure =
        failureOf(
            open -> {
              queue(steps, counts);
              open.statements().flush();
            });
    failure.ifPresentOrElse(error -> undo.run(), () -> report.add(counts));
    return failure;
  }

  private void queue(List<Step> steps, Report counts) throws SQLException {
    works.write(steps, counts);
    session.statements().queue("RELEASE SAVEPOINT piece");
    session.statements().queue("SAVEPOINT piece");
  }

  /** The refusal that the action meets, if any, after which the failed piece is rolled back. */
  private Optional<SQLException> failureOf(Session.Action action) throws SQLException {
    try {
      action.run(session);
      return Optional.empty();
    } catch (SQLException e) {
      if (e instanceof Conflict
          || session.dialect().classify(e) != Fault.REFUSED
          || !isRowsFault.test(e)) {
        throw e;
      }
      session.statements().clear();
      session.statements().queue("ROLLBACK TO SAVEPOINT piece");
      return Optional.of(e);
    }
  }

  private SetAside setAside(Step step, SQLException error) {
    String table = step.table().table().name();
    String why =
        "%s refused it: %s. Change the table or the row at its source, then run `tailrace replay`."
            .formatted(table, session.dialect().explain(error));
    return SetAside.of(step.edit().routed().original(), table, new Refusal(Reason.REFUSED, why));
  }
}
