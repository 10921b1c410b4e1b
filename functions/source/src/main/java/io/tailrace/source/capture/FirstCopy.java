package io.tailrace.source.capture;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Row;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows that a table had before capture began. They all get a time from before any change
 * that capture will see, so those changes apply on top of them however long the copy takes.
 */
final class FirstCopy {
  private static final String STEP = "copy";

  /**
   * How far the copy has come.
   *
   * @param attempt counts the starts from the first row, each of which replaces a keyless table
   */
  private record Progress(long time, long attempt, long rows, List<String> after, boolean done) {}

  private final Run run;
  private final Selection table;
  private final long time;
  private final Progress saved;
  private long attempt;
  private long rows;

  /** When a keyless table was read, in epoch nanoseconds, which orders its copy among repairs. */
  private long readAt = Position.UNKNOWN;

  /** The time is in epoch microseconds. A copy that was made for another time is made again. */
  FirstCopy(Run run, Selection table, long time) {
    this.run = run;
    this.table = table;
    this.time = time;
    Progress last =
        run.load(STEP, table.table(), Progress.class)
            .orElse(new Progress(time, 0, 0, List.of(), false));
    saved = last.time() == time ? last : new Progress(time, last.attempt(), 0, List.of(), false);
  }

  boolean isDone() {
    return saved.done();
  }

  /**
   * Goes on with the copy, and says whether it is complete.
   *
   * @param keylessDone runs once a keyless table's rows are committed, in the snapshot that read
   *     them
   */
  boolean proceed(Runnable keylessDone) {
    if (saved.done()) {
      return true;
    }
    attempt = saved.after().isEmpty() ? saved.attempt() + 1 : saved.attempt();
    rows = saved.rows();
    // Asked before the definition, which makes the table known.
    boolean replaces = run.isKeyless(table) && (attempt > 1 || isKnown());
    CapturedRow.define(table, run.sink());
    run.save(STEP, table.table(), progress(saved.after()));
    boolean done;
    if (run.isKeyless(table)) {
      long micros = run.database().flavor().probe(run.database()).floor().time();
      // In whole milliseconds, since rows that share a finer time would pass for repeats.
      readAt = TimeUnit.MILLISECONDS.toNanos(micros / 1000 + 1);
      done = run.database().transaction(sql -> readKeyless(replaces, keylessDone));
    } else {
      done = read(saved.after());
    }
    if (done) {
      run.save(STEP, table.table(), new Progress(time, attempt, rows, List.of(), true));
    }
    return done;
  }

  /** Whether a repair or a stream may have brought rows already. */
  private boolean isKnown() {
    return run.sink().sourceSchemas().established().stream()
        .anyMatch(known -> known.table().mayBe(table.table()));
  }

  private boolean readKeyless(boolean replaces, Runnable whenCommitted) {
    boolean done = read(List.of());
    if (done) {
      if (rows == 0 && replaces) {
        // It takes a first row to replace those of an earlier copy, and there is none. This takes
        // that row's position, so that it too is ordered by when the table was read.
        emit("the empty first copy", Operation.TRUNCATE, Grade.SNAPSHOT_START, null);
      }
      run.sink().flush();
      whenCommitted.run();
    }
    return done;
  }

  private boolean read(List<String> after) {
    return run.read(
        table,
        Filter.ALL,
        table.key(),
        after,
        this::emit,
        place -> run.save(STEP, table.table(), progress(place)));
  }

  private Progress progress(List<String> after) {
    return new Progress(time, attempt, rows, after, false);
  }

  private void emit(Row row) {
    Grade grade = rows++ == 0 ? Grade.SNAPSHOT_START : Grade.SNAPSHOT;
    emit("row " + rows + " of the first copy", Operation.SNAPSHOT, grade, row);
  }

  private void emit(String place, Operation operation, Grade grade, @Nullable Row row) {
    Log log = new Log(Log.CAPTURE_COPY, 0, time, attempt, 0, grade);
    Position position = new Position(log, time, Log.CAPTURE_COPY, rows, readAt, 0);
    new CapturedRow(place, table.table(), table.schema(), position, operation, null, row)
        .emit(run.sink());
  }
}
