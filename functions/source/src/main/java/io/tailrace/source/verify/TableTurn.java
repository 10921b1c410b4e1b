package io.tailrace.source.verify;

import io.tailrace.engine.TableStatus;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import io.tailrace.source.verify.TurnNote.Pass;
import io.tailrace.source.verify.TurnNote.Stage;
import io.tailrace.storage.CatalogJson;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One table's turn in a scheduled run: it goes on with the pass that is under way, or starts one.
 */
final class TableTurn {

  /** Why a table has its turn. The earlier go first. */
  enum Urgency {
    REPAIR_UNDER_WAY,
    MARKED,
    SOURCE_ALTERED,
    COMPARISON_UNDER_WAY,
    ROUTINE
  }

  /** How a turn ended. */
  enum Ending {
    EQUAL,
    REPAIRED,
    FAILED,
    /** Some rows kept changing. */
    NOT_JUDGED
  }

  private static final int MOST_ROWS_IN_SLICE = 50_000;
  private static final int SLOW_ROWS_PER_SECOND = 10_000;
  private static final int SLICES_IN_TIME_LEFT = 10;

  private final Sides sides;
  private final TableJob job;
  private final SourceGuard guard;
  private final ScheduledRepair.Limits limits;
  private final String fingerprint;
  private final boolean needsRepair;
  private final Urgency urgency;
  private TurnNote note;
  private boolean onePiece;

  TableTurn(
      Sides sides,
      TableJob job,
      SourceGuard guard,
      ScheduledRepair.Limits limits,
      @Nullable TableStatus status) {
    this.sides = sides;
    this.job = job;
    this.guard = guard;
    this.limits = limits;
    fingerprint =
        job.sources().stream().map(sides.probe()::fingerprint).collect(Collectors.joining());
    Optional<TurnNote> stored = sides.log().read(noteName(), TurnNote.class);
    note =
        stored.orElseGet(
            () -> new TurnNote(System.currentTimeMillis(), 0, fingerprint, 0, false, 0, null));
    if (stored.isEmpty()) {
      save(note);
    }
    boolean moreSetAside = status != null && status.rejected() > note.setAside();
    needsRepair = moreSetAside || (status != null && !status.reasons().isEmpty());
    Pass pass = note.pass();
    // Neither a step that outlasts a run nor a mark that no pass clears may starve other tables.
    if (note.hasLostItsPlace()) {
      urgency = Urgency.ROUTINE;
    } else if (pass != null && pass.stage() != Stage.COMPARE && !note.marked()) {
      urgency = Urgency.REPAIR_UNDER_WAY;
    } else if (moreSetAside || (needsRepair && !note.marked())) {
      urgency = Urgency.MARKED;
    } else if (!fingerprint.equals(note.fingerprint())) {
      urgency = Urgency.SOURCE_ALTERED;
    } else {
      urgency = pass != null ? Urgency.COMPARISON_UNDER_WAY : Urgency.ROUTINE;
    }
  }

  TableJob job() {
    return job;
  }

  Urgency urgency() {
    return urgency;
  }

  TurnNote note() {
    return note;
  }

  /** Whether the table can be read only as a whole, so that no later run could go on with it. */
  boolean isOnePiece() {
    return onePiece;
  }

  /**
   * Works until the pass ends.
   *
   * @throws Pace.OutOfTime if the time ends first. The next run goes on from the last slice.
   */
  Ending take(boolean hasWholeRun) throws InterruptedException {
    // Noted beforehand, since a function that is killed cannot do it afterwards.
    save(note.stalled(hasWholeRun));
    Pass pass = note.pass();
    if (pass == null || !canResume(pass)) {
      boolean differs = needsRepair || differsInShape();
      pass = differs ? beginRepair() : start(Stage.COMPARE, System.currentTimeMillis(), 0, 0);
    }
    if (pass.stage() == Stage.COMPARE) {
      Findings compared = new Findings(0);
      pass = walk(pass, compared);
      if (compared.found() == 0) {
        return conclude(pass, Ending.EQUAL);
      }
      pass = beginRepair();
    }
    TableRepair repair = new TableRepair(sides, job, pass.repair());
    if (pass.stage() == Stage.FILL_KEY) {
      walk(pass, new Findings(0));
      pass = reshape(repair, pass.began(), true);
    }
    if (job.table(sides).isKeyless()) {
      onePiece = true;
      guard.checkRepair(job);
      repair.mendKeyless(limits.settle());
    } else {
      pass = mendKeyed(pass);
    }
    if (pass.clean() && job.findings().isClean()) {
      repair.finish(pass.settlesUpTo());
    } else if (job.findings().isClean()) {
      job.findings().problem("A part of it could not be repaired in an earlier run.");
    }
    return conclude(pass, Ending.REPAIRED);
  }

  private Pass mendKeyed(Pass from) throws InterruptedException {
    Pass pass = from;
    if (pass.stage() == Stage.MEND) {
      pass = walk(pass, job.findings());
      if (!job.table(sides).adopted() || !pass.clean()) {
        return pass;
      }
      pass = start(Stage.RECHECK, pass.began(), pass.repair(), pass.settlesUpTo());
    }
    Findings again = new Findings(0);
    pass = walk(pass, again);
    if (!again.isClean()) {
      job.findings().problem(TableRepair.STILL_DIFFERS);
    }
    return pass;
  }

  /** A difference that the catalogs show needs no comparison of rows, and so no wait. */
  private boolean differsInShape() {
    Table table = job.table(sides);
    return !new SourceShape(sides, job, table).differences().isEmpty()
        || (!table.adopted()
            && new TablePair(sides, job)
                .columns().stream().anyMatch(column -> column.stored() == null));
  }

  private boolean canResume(Pass pass) {
    return pass.fingerprint().equals(fingerprint)
        && (pass.stage() == Stage.COMPARE
            ? !needsRepair
            : sides.log().isLatest(pass.repair(), job.table(sides), job.sources()));
  }

  private Pass beginRepair() throws InterruptedException {
    guard.checkRepair(job);
    long began = System.currentTimeMillis();
    TableRepair repair = TableRepair.create(sides, job);
    boolean settles = repair.begin();
    return repair.prepareKeyValues()
        ? start(Stage.FILL_KEY, began, repair.id(), 0)
        : reshape(repair, began, settles);
  }

  private Pass reshape(TableRepair repair, long began, boolean settles) {
    repair.reshape();
    return start(Stage.MEND, began, repair.id(), settles ? sides.log().lastSetAside() : 0);
  }

  private Pass start(Stage stage, long began, long repair, long settlesUpTo) {
    Pass pass =
        new Pass(
            stage,
            began,
            fingerprint,
            repair,
            settlesUpTo,
            job.findings().isClean(),
            TableWalk.Place.START);
    save(note.during(pass));
    return pass;
  }

  /**
   * A comparison stops at the first slice that differs, since the repair reads everything anyway.
   */
  private Pass walk(Pass from, Findings findings) throws InterruptedException {
    boolean mends = from.stage().mends();
    Pass pass = from;
    boolean mostDiffered = false;
    // A small slice shows soon enough whether there is a difference, and whether most rows have it.
    for (int most = Pages.MOST_ROWS; ; most = MOST_ROWS_IN_SLICE) {
      sides.pace().await();
      if (mends) {
        guard.checkRepair(job);
      }
      TablePair pair = new TablePair(sides, job);
      TableWalk walk = new TableWalk(pair);
      onePiece = !walk.isPossible();
      int rows = rowsInSlice(most);
      long foundBefore = findings.found();
      TableWalk.Place next =
          mostDiffered && RepairSweep.suits(walk, pass.place())
              ? new RepairSweep(walk, findings).mend(pass.place(), rows)
              : check(walk, pass, rows, findings);
      mostDiffered = 2 * (findings.found() - foundBefore) > rows;
      pass = pass.at(next == null ? pass.place() : next, findings.isClean());
      if (next == null || (!mends && findings.found() > 0)) {
        return pass;
      }
      save(note.during(pass));
    }
  }

  /** Compares the slice that is next in a pass, and mends it if that is the pass's job. */
  private TableWalk.@Nullable Place check(TableWalk walk, Pass pass, int rows, Findings findings)
      throws InterruptedException {
    TableWalk.Slice slice = walk.read(pass.place(), rows);
    Repairer repairer = pass.stage().mends() ? new Repairer(walk.pair(), findings) : null;
    TableCheck.run(
        new TableCheck(walk.pair(), findings, slice.diff(), repairer),
        pass.stage() == Stage.FILL_KEY ? Duration.ZERO : limits.settle());
    return slice.next();
  }

  /** A slice that the deadline cuts off is done again, so they shrink as it nears. */
  private int rowsInSlice(int most) {
    long seconds = Math.min(limits.deadline().remaining().toSeconds() + 1, MOST_ROWS_IN_SLICE);
    long rows =
        Math.min(limits.rowsPerSecond(), SLOW_ROWS_PER_SECOND) * seconds / SLICES_IN_TIME_LEFT;
    return (int) Math.max(1, Math.min(rows, most));
  }

  private Ending conclude(Pass pass, Ending ifClean) {
    TablePair pair = new TablePair(sides, job);
    pair.countOtherRows(job.findings());
    if (!job.findings().isClean() || !pass.clean()) {
      giveUp();
      return job.findings().isClean() ? Ending.NOT_JUDGED : Ending.FAILED;
    } else if (pair.isWhole() && pair.table().isSaved()) {
      sides.log().proved(pair.table(), Instant.ofEpochMilli(pass.began()));
    }
    end(pass.began(), !pair.isWhole());
    return ifClean;
  }

  /** Ends the pass without a proof. The table starts anew when its turn comes again. */
  void giveUp() {
    end(note.provedAt(), true);
  }

  /** Notes the marks and records that the pass had to leave. Any others are new, and so urgent. */
  private void end(long provedAt, boolean mayStayMarked) {
    Optional<TableStatus> status =
        needsRepair || mayStayMarked
            ? sides.engine().status().stream()
                .filter(each -> each.table().equals(job.name()))
                .findFirst()
            : Optional.empty();
    boolean keepsRecords =
        mayStayMarked
            || job.feeds().stream()
                .anyMatch(
                    feed ->
                        feed.rule().changeLog() != null || feed.target().mode() == Mode.HISTORY);
    save(
        new TurnNote(
            provedAt,
            System.currentTimeMillis(),
            fingerprint,
            keepsRecords ? status.map(TableStatus::rejected).orElse(note.setAside()) : 0,
            mayStayMarked && status.filter(each -> !each.reasons().isEmpty()).isPresent(),
            0,
            null));
  }

  private void save(TurnNote next) {
    note = next;
    sides.log().write(noteName(), next);
  }

  private String noteName() {
    return "turn " + job.name() + " " + job.sources().stream().map(CatalogJson::json).toList();
  }
}
