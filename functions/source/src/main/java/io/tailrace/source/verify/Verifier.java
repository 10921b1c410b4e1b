package io.tailrace.source.verify;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.source.Database;
import io.tailrace.source.Source;
import io.tailrace.sql.connect.Connector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Compares a destination with its source, and repairs it if asked to. */
public final class Verifier {

  /** What to do about a difference. */
  public enum Action {
    REPORT,
    REPAIR,
    /** Also when the source is a replica, which the caller knows to be up to date. */
    REPAIR_FROM_REPLICA
  }

  /**
   * What to compare.
   *
   * @param tables patterns of source tables, or none for all that the rules take
   * @param settle how long a change may be in flight
   * @param mostListed how many differences of each table to name
   */
  public record Request(List<String> tables, Action action, Duration settle, int mostListed) {}

  /** A table whose suspects wait for their next look, and what follows the last. */
  private record Waiting(TableJob job, TableCheck check, TableJob.Step finish) {}

  private final Source source;
  private final Engine engine;
  private final Connector copy;
  private final Request request;
  private final List<Waiting> waiting = new ArrayList<>();
  private boolean mayNoteProofs = true;

  public Verifier(Source source, Engine engine, Connector copy, Request request) {
    this.copy = copy;
    this.source = source;
    this.request = request;
    this.engine = engine;
  }

  /** Runs the comparison, and tells the listener which table it is reading. */
  public List<TableResult> run(Consumer<String> listener) throws InterruptedException {
    try (Database from = source.open(Deadline.NONE::remaining);
        Database to = Database.open(copy, "destination", Deadline.NONE::remaining)) {
      if (request.action() == Action.REPAIR && from.isReplica()) {
        throw new InvalidSetting(
            "The source is read-only, so it may be a replica, whose rows can be older than the"
                + " copy's. Repair from the primary, or add --trust-replica if nothing is in flight.");
      }
      Sides sides = Sides.of(from, to, engine, Pace.unlimited());
      JobPlanner planner = new JobPlanner(source, sides, request.mostListed());
      List<TableJob> jobs = planner.matching(request.tables());
      for (TableJob job : jobs) {
        listener.accept(job.name());
        if (!job.feeds().isEmpty()) {
          job.attempt(
              request.action() == Action.REPORT
                  ? () -> compare(sides, job)
                  : () -> repair(sides, job));
          look(check -> !check.deservesWait());
        }
      }
      while (!waiting.isEmpty()) {
        // All tables share each wait.
        Thread.sleep(request.settle().toMillis());
        look(check -> true);
      }
      if (request.action() != Action.REPORT && request.tables().isEmpty()) {
        planner.clearOrphans();
      }
      return jobs.stream().map(TableJob::result).toList();
    } finally {
      waiting.forEach(table -> table.check().close());
      waiting.clear();
    }
  }

  private void compare(Sides sides, TableJob job) {
    Instant began = Instant.now();
    for (String difference : new SourceShape(sides, job, job.table(sides)).differences()) {
      job.findings().problem("It differs in shape: " + difference + ".");
    }
    TablePair pair = new TablePair(sides, job);
    TableCheck check = new TableCheck(pair, job.findings(), TableDiff.of(pair), null);
    waiting.add(new Waiting(job, check, () -> conclude(pair, job, began)));
  }

  private void repair(Sides sides, TableJob job) throws InterruptedException {
    Instant began = Instant.now();
    TableRepair repair = TableRepair.create(sides, job);
    boolean settles = repair.begin();
    if (repair.prepareKeyValues()) {
      TableCheck.run(mending(new TablePair(sides, job), new Findings(0)), Duration.ZERO);
    }
    repair.reshape();
    long setAside = settles ? sides.log().lastSetAside() : 0;
    TablePair pair = new TablePair(sides, job);
    TableJob.Step finish =
        () -> {
          // A user's triggers and foreign keys can reach other rows than those that were written.
          boolean mayHaveSpread =
              pair.table().adopted() && !pair.key().isEmpty() && job.result().repaired() > 0;
          if (mayHaveSpread && job.findings().isClean() && !repair.isEqual(request.settle())) {
            job.findings().problem(TableRepair.STILL_DIFFERS);
          }
          if (job.findings().isClean()) {
            repair.finish(setAside);
          }
          conclude(pair, job, began);
        };
    if (pair.key().isEmpty()) {
      repair.mendKeyless(request.settle());
      finish.run();
    } else {
      waiting.add(new Waiting(job, mending(pair, job.findings()), finish));
    }
  }

  private static TableCheck mending(TablePair pair, Findings findings) {
    return new TableCheck(pair, findings, TableDiff.of(pair), new Repairer(pair, findings));
  }

  /** Takes one look at each chosen table, and finishes those that have no suspect left. */
  private void look(Predicate<TableCheck> chosen) throws InterruptedException {
    for (Waiting table : List.copyOf(waiting)) {
      if (chosen.test(table.check())) {
        boolean looked = table.job().attempt(table.check()::lookAgain);
        if (!looked || !table.check().isOpen()) {
          waiting.remove(table);
          table.check().close();
          table.job().attempt(table.finish());
        }
      }
    }
  }

  private void conclude(TablePair pair, TableJob job, Instant began) {
    pair.countOtherRows(job.findings());
    if (mayNoteProofs && job.findings().isClean() && pair.isWhole() && pair.table().isSaved()) {
      try {
        pair.sides().log().proved(pair.table(), began);
      } catch (DeliveryFailed loginMayOnlyRead) {
        mayNoteProofs = false;
      }
    }
  }
}
