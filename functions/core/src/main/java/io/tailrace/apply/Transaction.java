package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import io.tailrace.dialect.Sender.Receipt;
import io.tailrace.evolve.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One try at committing a batch: its rows, markers, set-aside records and checkpoints together. */
final class Transaction {
  private final Session session;
  private final Keeper keeper;
  private final Approach approach;
  private final Works works;

  private final Report report = new Report();
  private @Nullable Sieve sieve;
  private int stepsWritten;
  private Receipt lastSent;
  private Receipt sentBefore;
  private boolean metOtherWriters;
  private boolean metRefusals;

  Transaction(Session session, Keeper keeper, Approach approach) {
    this.session = session;
    this.keeper = keeper;
    this.approach = approach;
    lastSent = session.sql().receipt();
    sentBefore = lastSent;
    works = new Works(session, approach.caution());
    session.statements().allowBulkLoader(approach.refusals() == Approach.Refusals.UNEXPECTED);
  }

  /** Whether the database is at its last piece, and would soon run out of work. */
  boolean wantsMore() {
    return sentBefore.isDone();
  }

  /**
   * Sends more of a batch's first steps while the rest is being decoded.
   *
   * @return false, having sent none, if earlier ones failed
   * @throws Conflict if they need a gate that the first steps did not
   */
  boolean writeAhead(List<Step> steps) throws SQLException {
    if (lastSent.isDone() && !lastSent.succeeded()) {
      return false;
    } else if (stepsWritten == 0) {
      begin(steps);
    }
    if (sieve == null) {
      works.write(steps, report);
      session.statements().sendAhead();
    } else {
      sieve.sendAhead(steps);
    }
    stepsWritten += steps.size();
    sentBefore = lastSent;
    lastSent = session.sql().receipt();
    return true;
  }

  Report commit(Prepared prepared, Batch batch, Map<KnownTable, List<Batch.GapNote>> gaps)
      throws SQLException {
    List<SetAside> refused = new ArrayList<>(prepared.setAside());
    List<Step> steps = prepared.steps();
    if (stepsWritten == 0) {
      begin(steps);
    }
    if (sieve == null) {
      works.write(steps.subList(stepsWritten, steps.size()), report);
    } else {
      metRefusals = refused.addAll(sieve.finish(steps));
    }
    works.note(gaps);
    keeper.keep(session, Stream.concat(batch.setAside.stream(), refused.stream()).toList(), report);
    session.catalog().sources().learn(batch.sources.values());
    for (String name : batch.checkpoints.keySet()) {
      session.catalog().checkpoints().write(name, batch.checkpoints.get(name));
    }
    metOtherWriters = works.passGates(steps);
    session.commit();
    for (TableWork work : works.all()) {
      work.committed();
      report.health(work.table().name(), work.health());
    }
    Accounting.settle(batch, steps, refused, report);
    return report;
  }

  /** The gates come first, since going back to a savepoint gives up the locks taken after it. */
  private void begin(List<Step> steps) throws SQLException {
    works.takeGates(steps);
    sieve =
        switch (approach.refusals()) {
          case UNEXPECTED, REPORTED -> null;
          case CONSTRAINTS_SIFTED ->
              new Sieve(session, works, report, session.dialect()::breaksConstraint);
          case ALL_SIFTED -> new Sieve(session, works, report, error -> true);
        };
  }

  boolean isIn(Session current) {
    return session.equals(current);
  }

  Approach approach() {
    return approach;
  }

  boolean metOtherWriters() {
    return metOtherWriters;
  }

  boolean metRefusals() {
    return metRefusals;
  }

  boolean assumedNewKeys() {
    return works.all().stream().anyMatch(TableWork::wroteBlindly);
  }

  List<Table> tables() {
    return works.all().stream().map(TableWork::table).toList();
  }
}
