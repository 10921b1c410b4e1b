package io.tailrace.apply;

import io.tailrace.catalog.Markers;
import io.tailrace.catalog.Progress;
import io.tailrace.evolve.Table;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Health;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's part in one transaction. */
final class TableWork {
  private final Session session;
  private final KnownTable known;
  private final Caution caution;
  private final Assumptions assumptions = new Assumptions();
  private final List<Batch.GapNote> notes = new ArrayList<>();
  private Progress start;
  private Progress progress;

  TableWork(Session session, KnownTable known, Caution least, List<Edit> edits) throws Conflict {
    this.session = session;
    this.known = known;
    progress = ofSameSchema(known.progress().copy());
    start = known.progress();
    Table table = known.table();
    // An adopted table's collation may match keys that the source tells apart, so it is read first.
    Caution needed =
        needsGate(table, edits)
            ? Caution.EXCLUSIVE
            : table.adopted() ? Caution.READING : Caution.BLIND;
    caution = least.isAtLeast(needed) ? least : needed;
  }

  /** Whether these edits reach beyond single keys, so that row locks cannot cover them. */
  static boolean needsGate(Table table, List<Edit> edits) {
    return table.isKeyless()
        || table.mode() == Mode.HISTORY
        || (table.mode() == Mode.CHANGE_LOG && edits.stream().anyMatch(RepeatFilter::appliesTo))
        || edits.stream().anyMatch(e -> e.operation() == Operation.TRUNCATE || e.mayCarryValues());
  }

  void write(List<Edit> all, Report report) throws SQLException {
    Report.Counts counts = report.table(table().name());
    // Where changes carry a log position, a tombstone only repeats a delete, unless compaction
    // has removed that delete. With nothing but tombstones so far, there is nothing to end.
    boolean logged =
        progress.mark().hasLog()
            || (progress.mark().isEmpty()
                && table().mode() != Mode.MIRROR
                && all.stream().allMatch(Edit::isTombstone))
            || all.stream().anyMatch(e -> e.position().log() != null);
    List<Edit> edits = new ArrayList<>(all.size());
    for (Edit edit : all) {
      if (logged
          && edit.isTombstone()
          && (table().mode() != Mode.MIRROR || edit.otherKey() != null)) {
        counts.idle(edit);
      } else {
        edits.add(edit);
      }
    }
    if (table().isReady() && !table().isKeyless() && table().mode() != Mode.CHANGE_LOG) {
      new GapFinder(this).observe(edits);
    }
    if (!table().isReady()) {
      new Truncations(this).record(edits, counts);
    } else if (table().isKeyless()) {
      new KeylessWriter(this, counts).write(edits);
    } else if (table().mode() == Mode.HISTORY) {
      new HistoryWriter(this, counts).write(new RepeatFilter(this, counts).keepNew(edits));
    } else if (table().mode() == Mode.CHANGE_LOG) {
      new KeyedWriter(this, counts).write(new RepeatFilter(this, counts).keepNew(edits), logged);
    } else {
      new KeyedWriter(this, counts).write(edits, logged);
    }
    for (Edit edit : edits) {
      progress.mark().advance(edit.position());
      report.sawSourceTime(edit.position().time());
      count(edit, counts);
    }
  }

  /** Counts what the source did, once, although a key change is two edits. */
  static void count(Edit edit, Report.Counts counts) {
    Change original = edit.routed().original();
    if (original instanceof Change.Upsert upsert) {
      if (edit.after() != null || !(edit.routed().change() instanceof Change.Upsert)) {
        counts.count(edit.after() == null ? Operation.DELETE : upsert.operation(), 1);
      }
    } else if (!edit.isTombstone() || edit.after() != null) {
      counts.count(original instanceof Change.Truncate ? Operation.TRUNCATE : Operation.DELETE, 1);
    }
  }

  /** Starts from the progress that was read under the gate. */
  void startFrom(@Nullable Progress latest) throws Conflict {
    progress = ofSameSchema(latest);
    start = progress.copy();
  }

  /** Takes a decoder's word on a gap, which holds whatever other writers do meanwhile. */
  void note(Batch.GapNote note) {
    notes.add(note);
    note.applyTo(health());
  }

  Health health() {
    return progress.health();
  }

  /** Moves this work on top of what others have committed since it began, if it still holds. */
  void catchUp(@Nullable Progress stored, List<Edit> edits) throws SQLException {
    Progress latest = ofSameSchema(stored);
    known.committed(latest.copy());
    if (edits.isEmpty()) {
      notes.forEach(note -> note.applyTo(latest.health()));
    } else if (latest.upheavals() == progress.upheavals() && latest.hasFindingsOf(start)) {
      latest.takeFindingsOf(progress);
    } else {
      // Findings rest on those before them, so they cannot be merged with another writer's.
      throw new Conflict(Caution.EXCLUSIVE);
    }
    assumptions.check(this, latest.mark());
    edits.forEach(edit -> latest.mark().advance(edit.position()));
    progress = latest;
  }

  private Progress ofSameSchema(@Nullable Progress latest) throws Conflict {
    if (latest == null || latest.schemaVersion() > table().version()) {
      throw new Conflict(Caution.BLIND);
    }
    latest.writtenAs(table().version());
    return latest;
  }

  /** Returns what puts this work back as it is now, to go with a savepoint. */
  Runnable undoPoint() {
    Progress saved = progress.copy();
    return () -> progress = saved;
  }

  void committed() {
    known.committed(progress);
  }

  boolean isExclusive() {
    return caution.isAtLeast(Caution.EXCLUSIVE);
  }

  /** Whether a change may be written without reading its key. */
  boolean mayWriteBlindly(Position position) {
    // A row with a missing value must be read, to see that it no longer has one.
    return caution == Caution.BLIND
        && !health().has(Gap.Kind.MISSING_VALUE)
        && progress.mark().isBefore(position);
  }

  boolean wroteBlindly() {
    return assumptions.anyUnread();
  }

  Assumptions assumptions() {
    return assumptions;
  }

  Session session() {
    return session;
  }

  Markers markers() {
    return session.catalog().markers();
  }

  KnownTable known() {
    return known;
  }

  Table table() {
    return known.table();
  }

  Layout layout() {
    return known.layout();
  }

  StoredRows rows() {
    return new StoredRows(session.statements(), layout());
  }

  Progress progress() {
    return progress;
  }
}
