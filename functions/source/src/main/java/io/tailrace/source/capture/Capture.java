package io.tailrace.source.capture;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import io.tailrace.source.capture.dialect.OpenWriters;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Brings the destination up to date from a source's change table and timestamp columns. */
public final class Capture {
  private static final Duration LAG_WORTH_A_NOTE = Duration.ofSeconds(5);

  /** The share of a run's time that is left for the last pages to be committed. */
  private static final int RESERVE_SHARE = 4;

  /**
   * What a run has to say beside its counts.
   *
   * @param notes what it put right, and why it is not up to date yet
   * @param problems what someone must put right
   */
  public record Outcome(List<String> notes, List<String> problems) {}

  private final Source source;
  private final List<Polled> polled;
  private final Rules rules;

  public Capture(Source source, List<Polled> polled, Rules rules) {
    this.source = source;
    this.polled = polled;
    this.rules = rules;
  }

  /** Runs until it has caught up or the deadline is near. The next run goes on from there. */
  public Outcome run(Deadline deadline, DecodeContext sink) {
    Duration reserve = deadline.remaining().dividedBy(RESERVE_SHARE);
    return run(deadline, () -> deadline.remaining().compareTo(reserve) > 0, sink);
  }

  Outcome run(Deadline deadline, BooleanSupplier hasTime, DecodeContext sink) {
    Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
    try (Database database = source.open(deadline::remaining)) {
      Run run = new Run(database, CaptureDialects.of(source, database), rules, sink, hasTime);
      if (!whileLocked(database, run.dialect(), () -> catchUp(run, deadline, outcome))) {
        outcome.notes().add("Another run is at work in this source, so this one did nothing.");
      }
    }
    return outcome;
  }

  private void catchUp(Run run, Deadline deadline, Outcome outcome) {
    OwnTables own = new OwnTables(run.database(), source.name());
    List<Captured> captured = own.captured();
    if (captured.isEmpty() && polled.isEmpty()) {
      throw new InvalidSetting(
          "There is nothing to capture. Run `tailrace capture install`, or name tables to poll"
              + " with --poll or TAILRACE_CAPTURE_POLL.");
    }
    captured.forEach(table -> Source.checkNamed(table.table(), rules));
    poll(run, polls(run, captured), outcome);
    TriggerCheck triggers =
        new TriggerCheck(run, own, () -> source.open(deadline::remaining), outcome);
    if (!captured.isEmpty() && !new Drain(run, own, triggers).proceed(captured)) {
      outcome.notes().add("Time ran out. The next run goes on from here.");
    }
    // Before the lock is released, so that the next run starts from these checkpoints.
    run.sink().flush();
  }

  /** A table with triggers is left to them, and the first entry that names a table decides. */
  private List<Poll> polls(Run run, List<Captured> captured) {
    Set<SourceTable> taken =
        captured.stream().map(Captured::table).collect(Collectors.toCollection(HashSet::new));
    List<Poll> polls = new ArrayList<>();
    for (Polled entry : polled) {
      for (Selection table :
          source.tables(
              run.database(),
              List.of(entry.tables()),
              name -> !rules.forTable(name).excluded() && taken.add(name))) {
        Source.checkNamed(table.table(), rules);
        polls.add(new Poll(run, table, entry));
      }
    }
    return polls;
  }

  private static void poll(Run run, List<Poll> polls, Outcome outcome) {
    if (polls.isEmpty()) {
      return;
    } else if (run.database().isReplica()) {
      throw new InvalidSetting(
          "The source is read-only, so it may be a replica, which cannot see the transactions that"
              + " are open on its primary. Poll the primary.");
    }
    Instant began = Instant.now();
    List<OpenWriters> looks = new ArrayList<>(List.of(run.dialect().openWriters(run.database())));
    if (looks.get(0).oldest() != 0) {
      looks.add(run.dialect().openWriters(run.database()));
    }
    for (Poll poll : polls) {
      Optional<Instant> reached = poll.proceed(looks);
      if (reached.isEmpty() || reached.get().isBefore(began.minus(LAG_WORTH_A_NOTE))) {
        String state = reached.map(time -> "is read up to " + time).orElse("awaits its first copy");
        String cause =
            run.hasTime().getAsBoolean()
                ? "a transaction is still open in the source"
                : "time ran out";
        outcome.notes().add("%s %s, because %s.".formatted(poll.table(), state, cause));
      }
    }
  }

  /** Does the work unless another session is capturing. A session that ends loses the lock. */
  static boolean whileLocked(Database database, CaptureDialect dialect, Runnable work) {
    List<String> name =
        List.of(CaptureDialect.objectName(SourceTable.of(database.currentSchema(), ""), "lock"));
    Predicate<String> ask =
        query ->
            database.transaction(sql -> sql.query(query, name, row -> row.getBoolean(1)).get(0));
    if (!ask.test(dialect.tryLock())) {
      return false;
    }
    work.run();
    return ask.test(dialect.unlock());
  }
}
