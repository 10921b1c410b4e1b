package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import io.tailrace.evolve.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One try at committing a batch: its rows, markers, set-aside records and checkpoints together. */
final class Transaction {
  private final Session session;
  private final Keeper keeper;
  private final Approach approach;
  private final Works works;
  private final @Nullable Sieve sieve;
  private final Report report = new Report();
  private int stepsWritten;
  private BooleanSupplier lastSent = () -> true;
  private BooleanSupplier sentBefore = lastSent;
  private boolean metOtherWriters;
  private boolean metRefusals;

  Transaction(Session session, Keeper keeper, Approach approach) throws SQLException {
    this.session = session;
    this.keeper = keeper;
    this.approach = approach;
    works = new Works(session, approach.caution());
    sieve =
        switch (approach.refusals()) {
          case UNEXPECTED, REPORTED -> null;
          case CONSTRAINTS_SIFTED ->
              new Sieve(session, works, report, session.dialect()::breaksConstraint);
          case ALL_SIFTED -> new Sieve(session, works, report, error -> true);
        };
    session.statements().allowBulkLoader(approach.refusals() == Approach.Refusals.UNEXPECTED);
  }

  /** Whether the database would soon run out of work. Never, once a piece has failed. */
  boolean wantsMore() {
    return sentBefore.getAsBoolean();
  }

  int stepsWritten() {
    return stepsWritten;
  }

  /**
   * Sends more of a batch's first steps, while the rest is being decoded.
   *
   * @throws Conflict if they need a gate, which is taken first or not at all
   */
  void writeAhead(List<Step> steps, int upTo) throws SQLException {
    if (sieve == null) {
      works.write(steps.subList(stepsWritten, upTo), report);
      session.statements().sendAhead();
    } else {
      sieve.sendAhead(steps, stepsWritten, upTo);
    }
    stepsWritten = upTo;
    sentBefore = lastSent;
    lastSent = session.sql().success();
  }

  Report commit(Prepared prepared, Batch batch) throws SQLException {
    List<SetAside> setAside = new ArrayList<>(batch.setAside);
    setAside.addAll(prepared.setAside());
    List<Step> steps = prepared.steps();
    if (stepsWritten == 0) {
      works.takeGates(steps);
    }
    if (sieve == null) {
      works.write(steps.subList(stepsWritten, steps.size()), report);
    } else {
      metRefusals = setAside.addAll(sieve.finish(steps));
    }
    keeper.keep(session, setAside, report);
    for (String name : batch.checkpoints.keySet()) {
      session.catalog().checkpoints().write(name, batch.checkpoints.get(name));
    }
    metOtherWriters = works.passGates(steps);
    session.commit();
    works.all().forEach(TableWork::committed);
    return report;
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
