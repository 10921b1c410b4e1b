package io.tailrace.source.verify;

import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.Change;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import io.tailrace.schema.Rebuild;
import io.tailrace.schema.Table;
import io.tailrace.source.Filter;
import io.tailrace.storage.Floor;
import io.tailrace.storage.Floors;
import io.tailrace.storage.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * The steps of one table's repair, between which its rows are compared and mended. A later run can
 * take it up at any step.
 *
 * @param id tells this repair from one that begins later
 */
record TableRepair(Sides sides, TableJob job, long id) {
  static final String STILL_DIFFERS =
      "It still differs after the repair. Look for a trigger on it.";

  private static final int KEYLESS_ROUNDS = 3;
  private static final long MICROS_PER_SECOND = 1_000_000;

  static TableRepair create(Sides sides, TableJob job) {
    return new TableRepair(sides, job, UUID.randomUUID().getLeastSignificantBits() >>> 12);
  }

  /**
   * Marks the table and sets its floor.
   *
   * @return whether the table's set-aside records are needless once it is repaired
   */
  boolean begin() throws InterruptedException {
    Table found = job.table(sides);
    if (!found.isReady() || job.sources().stream().anyMatch(source -> found.indexOf(source) < 0)) {
      define();
      for (Feed feed : job.feeds()) {
        sides.repairs().remember(feed.selection().table(), feed.selection().schema());
      }
    }
    Table table = job.table(sides);
    List<Boolean> byClock = floorsByClock(table);
    Optional<Rebuild> plan =
        new SourceShape(sides, job, table).wanted().map(to -> sides.repairs().compare(table, to));
    // The changes in flight belong to a table's past, so they are given up only if they cannot fit.
    boolean floored =
        (table.mode() == Mode.MIRROR && byClock.contains(false))
            || !found.exists()
            || plan.filter(change -> !change.isEmpty()).isPresent();
    // It may hold rows that an earlier repair wrote ahead of their inserts.
    boolean needsClock =
        plan.map(Rebuild::after).orElse(table).isKeyless()
            && (byClock.contains(true) || !table.isKeyless());
    if (floored && needsClock) {
      sides.log().begin(id, table, job.sources(), () -> sides.probe().floor().alsoByClock());
      awaitClockFloor();
      return true;
    }
    Floor floor = sides.probe().floor();
    Floor proved = awaitCommits() ? floor : floor.withoutLog();
    sides.log().begin(id, table, job.sources(), () -> floored ? proved : null);
    return floored || table.mode() != Mode.HISTORY;
  }

  /**
   * Whether each source's floor goes by the clock. Such a floor alone keeps a keyless table from
   * taking its repaired rows a second time.
   */
  private List<Boolean> floorsByClock(Table table) {
    Floors floors = sides.log().state(table).orElseGet(TableState::new).floors();
    return job.sources().stream()
        .map(source -> floors.of(table, source))
        .map(floor -> floor != null && floor.byClock())
        .toList();
  }

  private boolean awaitCommits() throws InterruptedException {
    for (SourceTable source : job.sources()) {
      if (!sides.probe().awaitCommits(source)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Gets ready to fill in a new key's columns under the old key, if that is needed and can be done.
   * The rows then stay in the table while its key changes.
   */
  boolean prepareKeyValues() {
    Table table = job.table(sides);
    Schema wanted = new SourceShape(sides, job, table).wanted().orElse(null);
    if (wanted == null || table.adopted() || table.isKeyless()) {
      return false;
    }
    Rebuild plan = sides.repairs().compare(table, wanted);
    boolean oldKeyHolds =
        Objects.requireNonNull(table.key()).stream().allMatch(name -> wanted.indexOf(name) >= 0)
            && plan.retyped().stream().noneMatch(change -> plan.isKey(change.from()));
    if (!plan.rekeyed() || plan.after().isKeyless() || !oldKeyHolds) {
      return false;
    }
    define();
    return new TablePair(sides, job).copy().hasNullIn(Objects.requireNonNull(plan.after().key()));
  }

  /**
   * Gives the table its source's types, key and columns. If it cannot, the rows are still mended.
   */
  void reshape() {
    Table table = job.table(sides);
    Schema wanted = new SourceShape(sides, job, table).wanted().orElse(null);
    Rebuild plan = wanted == null ? null : sides.repairs().compare(table, wanted);
    if (wanted != null && plan != null && !plan.isEmpty()) {
      try {
        if (table.adopted()) {
          throw new Refusal(
              Reason.REFUSED,
              "Tailrace did not create it. Set `key` in the rules, or give the rule a new `destination`.");
        }
        sides.repairs().rebuild(job.target(), wanted);
        job.findings().reshaped(plan.differences());
      } catch (Refusal | DeliveryFailed e) {
        String differences = String.join("; ", plan.differences());
        job.findings().problem("Not changed (%s): %s".formatted(differences, e.getMessage()));
      }
    }
    define();
    for (Feed feed : job.feeds()) {
      sides
          .log()
          .expect(
              table, feed.selection().table(), feed.published(), plan != null && !plan.isEmpty());
    }
  }

  private void define() {
    for (Feed feed : job.feeds()) {
      Target target = feed.target();
      Schema schema = new TablePair(sides, job).definition(feed);
      Change definition =
          new Change.Definition(Feed.ORIGIN, target.source(), Position.NONE, schema);
      for (Rejection refused : sides.repairs().define(new Routed(target, definition, definition))) {
        throw new Refusal(refused.reason(), refused.message());
      }
    }
  }

  /**
   * Rows without a key are only counted, so each change must be either in the count or in the
   * stream. The floor is therefore taken just after the source's snapshot. A change between the two
   * is lost and not doubled, and the next round finds it.
   */
  void mendKeyless(Duration settle) throws InterruptedException {
    if (!awaitCapturedWrites()) {
      return;
    }
    try (TableDiff diff = TableDiff.of(new TablePair(sides, job))) {
      if (diff.suspects().count() == 0) {
        job.findings().counted(diff);
        return;
      }
    }
    TableState state = sides.log().state(job.table(sides)).orElseGet(TableState::new);
    if (!state.watermark().isEmpty() && state.watermark().time() == Position.UNKNOWN) {
      job.findings()
          .problem(
              "Not repaired: it has no key and its changes have no time, so a row could be added twice. Give it a `key` in the rules.");
      return;
    }
    for (int round = 0; round < KEYLESS_ROUNDS; round++) {
      mendSnapshot(round == 0);
      if (!job.findings().isClean() || !awaitCapturedWrites() || isEqual(settle)) {
        return;
      }
    }
    job.findings()
        .problem(
            "It still differs after the repair. "
                + (sides.probe().floor().log() == null
                    ? "The login cannot read the place in the source's log, so the repair missed changes made while it began. Grant REPLICATION CLIENT, or repair while the table is quiet."
                    : "Start its stream if that is stopped, and look for a trigger on it."));
  }

  /** Capture gives a change the time of its write, so a floor can pass it before it commits. */
  private boolean awaitCapturedWrites() throws InterruptedException {
    for (SourceTable source : job.sources()) {
      if (!sides.probe().awaitCapturedWrites(source)) {
        job.findings()
            .problem(
                "Not repaired: it has no key, and a transaction that wrote to it is still open. Repair it again when that has ended.");
        return false;
      }
    }
    return true;
  }

  private void mendSnapshot(boolean counts) throws InterruptedException {
    TablePair pair = new TablePair(sides, job);
    Repairer repairer = new Repairer(pair, job.findings());
    sides
        .source()
        .transaction(
            source -> {
              try (TableDiff diff = sides.copy().transaction(copy -> diffAtFloor(pair))) {
                if (counts) {
                  job.findings().counted(diff);
                }
                repairer.mendKeyless(diff.suspects());
                return diff;
              }
            });
    awaitClockFloor();
  }

  /** Waits until a read of the source shows the changes that a new floor makes stale. */
  private void awaitClockFloor() throws InterruptedException {
    awaitCommits();
    // Changes whose times are in whole seconds count as stale until this second ends.
    TimeUnit.MICROSECONDS.sleep(
        MICROS_PER_SECOND - sides.probe().floor().time() % MICROS_PER_SECOND);
  }

  private TableDiff diffAtFloor(TablePair pair) {
    sides
        .log()
        .begin(
            id,
            pair.table(),
            job.sources(),
            () -> {
              pair.copy().hasRows();
              job.sources().forEach(table -> sides.source().hasRows(table, Filter.ALL));
              return sides.probe().floor().alsoByClock();
            });
    return TableDiff.of(pair);
  }

  /** Reads both tables again. */
  boolean isEqual(Duration settle) throws InterruptedException {
    Findings again = new Findings(0);
    TablePair pair = new TablePair(sides, job);
    TableCheck.run(new TableCheck(pair, again, TableDiff.of(pair), null), settle);
    return again.isClean();
  }

  /**
   * Clears the mark, and removes the set-aside records that every table of their source now shows.
   *
   * @param setAside the newest record from before the rows were read, or 0 to keep them all
   */
  void finish(long setAside) {
    Table table = job.table(sides);
    sides.log().finish(id, table, job.sources(), OtherSources.of(sides, job, table).unread());
    List<SourceTable> known = sides.engine().sources().stream().map(KnownSource::table).toList();
    for (Feed feed : setAside == 0 ? List.<Feed>of() : job.feeds()) {
      SourceTable source = feed.selection().table();
      sides.log().write(readName(table, source), setAside);
      // A record does not say which server it came from, and a change log needs every one.
      boolean hasNamesake =
          known.stream()
              .anyMatch(
                  other -> other.toString().equals(source.toString()) && !other.mayBe(source));
      if (!hasNamesake && feed.rule().changeLog() == null) {
        long shown =
            sides.router().targets(source).stream().mapToLong(this::shownUpTo).min().orElse(0);
        job.findings().settled(sides.log().settle(source, shown));
      }
    }
  }

  private long shownUpTo(Target target) {
    return sides
        .log()
        .read(readName(sides.repairs().tableOf(target), target.source()), Long.class)
        .orElse(0L);
  }

  private static String readName(Table table, SourceTable source) {
    return "read " + table.id() + " " + source;
  }
}
