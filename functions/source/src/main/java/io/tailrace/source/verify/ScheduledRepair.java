package io.tailrace.source.verify;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.engine.TableStatus;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Refusal;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.source.Database;
import io.tailrace.source.Source;
import io.tailrace.source.SourceFailed;
import io.tailrace.sql.connect.Connector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One run of the repair that nobody watches. It takes the tables by urgency until its time ends.
 */
public final class ScheduledRepair {

  /** How long a run may take, and how many rows a second it may read from the source. */
  public record Limits(Deadline deadline, long rowsPerSecond) {

    private static final Duration IN_FLIGHT = Duration.ofSeconds(10);
    private static final int WAITS_IN_TIME_LEFT = 20;

    /** How long to wait for a change in flight. Too short a wait costs only a needless repair. */
    Duration settle() {
      Duration share = deadline.remaining().dividedBy(WAITS_IN_TIME_LEFT);
      return share.isNegative() ? Duration.ZERO : Collections.min(List.of(share, IN_FLIGHT));
    }
  }

  /**
   * What a run did.
   *
   * @param tablesVerified the tables whose pass ended equal, with or without a repair
   * @param failures why each table could not be repaired, or why the source was refused
   * @param needsRepair the tables of the destination that are still marked
   * @param oldestProofSeconds the longest time that a table of this source has gone without a proof
   */
  public record Summary(
      long tablesVerified,
      long tablesRepaired,
      long rowsRepaired,
      List<String> failures,
      long needsRepair,
      long oldestProofSeconds) {}

  private final Source source;
  private final Engine engine;
  private final Connector copy;
  private final Limits limits;
  private final List<TableTurn> turns = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private long verified;
  private long repaired;

  public ScheduledRepair(Source source, Engine engine, Connector copy, Limits limits) {
    this.source = source;
    this.engine = engine;
    this.copy = copy;
    this.limits = limits;
  }

  /** A source that cannot be read or trusted is one of the failures. Call it once. */
  public Summary run() throws InterruptedException {
    try (Database from = source.open(limits.deadline()::remaining);
        Database to = Database.open(copy, "destination", limits.deadline()::remaining)) {
      takeTurns(Sides.of(from, to, engine, new Pace(limits.rowsPerSecond(), limits.deadline())));
    } catch (SourceFailed | InvalidSetting e) {
      failures.add(String.valueOf(e.getMessage()));
    } catch (Pace.OutOfTime e) {
      // The next run goes on.
    }
    long now = System.currentTimeMillis();
    return new Summary(
        verified,
        repaired,
        turns.stream().mapToLong(turn -> turn.job().result().repaired()).sum(),
        List.copyOf(failures),
        engine.status().stream().filter(table -> !table.reasons().isEmpty()).count(),
        turns.stream().mapToLong(turn -> (now - provedAt(turn)) / 1000).max().orElse(0));
  }

  private long provedAt(TableTurn turn) {
    return Math.max(
        turn.note().provedAt(),
        engine.provedAt(turn.job().name()).map(Instant::toEpochMilli).orElse(0L));
  }

  private void takeTurns(Sides sides) throws InterruptedException {
    JobPlanner planner = new JobPlanner(source, sides, 0);
    List<TableJob> jobs = planner.copied();
    if (jobs.isEmpty()
        && sides.repairs().definitions().stream()
            .anyMatch(table -> table.mode() != Mode.CHANGE_LOG)) {
      throw new SourceFailed(
          "The source has none of the copy's tables. Check its URL, its name and the login's grants.");
    }
    SourceGuard guard = new SourceGuard(sides, source.name());
    guard.checkServer(jobs);
    if (!sides.source().isReplica()) {
      planner.clearOrphans();
    }
    Map<String, TableStatus> statuses =
        engine.status().stream().collect(Collectors.toMap(TableStatus::table, status -> status));
    for (TableJob job : jobs) {
      if (job.feeds().isEmpty()) {
        fail(job);
      } else {
        turns.add(new TableTurn(sides, job, guard, limits, statuses.get(job.name())));
      }
    }
    turns.sort(
        Comparator.comparing(TableTurn::urgency).thenComparing(turn -> turn.note().triedAt()));
    for (int i = 0; i < turns.size(); i++) {
      sides.pace().await();
      take(turns.get(i), i == 0);
    }
  }

  private void take(TableTurn turn, boolean hasWholeRun) throws InterruptedException {
    try {
      TableTurn.Ending ending = turn.take(hasWholeRun);
      repaired += ending == TableTurn.Ending.REPAIRED ? 1 : 0;
      verified += ending == TableTurn.Ending.REPAIRED || ending == TableTurn.Ending.EQUAL ? 1 : 0;
      if (ending == TableTurn.Ending.FAILED) {
        fail(turn.job());
      }
    } catch (Refusal | SourceFailed | DeliveryFailed | InvalidValue | Pace.OutOfTime e) {
      if (!(e instanceof Pace.OutOfTime) && !limits.deadline().remaining().isNegative()) {
        giveUp(turn, e.getMessage());
        return;
      } else if (hasWholeRun && turn.isOnePiece()) {
        giveUp(
            turn,
            "It cannot be read in slices, and is too large for one run. Use `tailrace verify --repair`.");
      }
      throw new Pace.OutOfTime();
    }
  }

  private void giveUp(TableTurn turn, @Nullable String why) {
    turn.job().findings().problem(why);
    fail(turn.job());
    turn.giveUp();
  }

  private void fail(TableJob job) {
    failures.add(job.name() + ": " + String.join(" ", job.result().problems()));
  }
}
