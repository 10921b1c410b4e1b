package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.GapNote;
import io.tailrace.engine.Report;
import io.tailrace.merge.LockMode;
import io.tailrace.merge.Merger;
import io.tailrace.merge.ReadSet;
import io.tailrace.merge.TableCounts;
import io.tailrace.merge.TableStore;
import io.tailrace.merge.WriteConflict;
import io.tailrace.schema.Edit;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's part in a transaction: the state that it will commit, and what that rests on. */
public final class TableTransaction {
  private final CachedTable cached;
  private final TableStore store;
  private final ReadSet reads;
  private final List<List<Edit>> written = new ArrayList<>();
  private final List<GapNote> notes = new ArrayList<>();
  private TableState start;
  private TableState state;

  TableTransaction(CachedTable cached, TableStore store, LockMode lockMode, boolean skipsReads) {
    this.cached = cached;
    this.store = store;
    reads = new ReadSet(lockMode, skipsReads);
    start = cached.state();
    state = ofSameSchema(start.copy());
  }

  /** Starts from the state that was read under the table lock. */
  void startFrom(@Nullable TableState latest) {
    state = ofSameSchema(latest);
    start = state.copy();
  }

  void write(List<Edit> edits, TableCounts counts) {
    written.add(edits);
    merger().write(edits, counts);
  }

  void repair(List<Edit> rows, List<@Nullable Object[]> deleted) {
    store.deleteKeys(deleted);
    merger().repair(rows);
  }

  Merger merger() {
    return new Merger(store, state, reads);
  }

  /** Takes a decoder's word on a gap, which holds whatever other writers do meanwhile. */
  void note(GapNote note) {
    notes.add(note);
    note.applyTo(state.health());
  }

  /**
   * Moves this work on top of what others have committed since it began.
   *
   * @throws WriteConflict if it no longer holds
   */
  void catchUp(@Nullable TableState stored) {
    TableState latest = ofSameSchema(stored);
    cached.committed(latest.copy());
    if (written.isEmpty()) {
      notes.forEach(note -> note.applyTo(latest.health()));
    } else if (latest.epoch() == state.epoch() && latest.hasFindingsOf(start)) {
      latest.takeFindingsOf(state);
    } else {
      // Neither a truncate nor a finding can be merged with another writer's work afterwards.
      throw new WriteConflict(LockMode.TABLE);
    }
    reads.check(store, latest.watermark());
    written.forEach(edits -> edits.forEach(edit -> latest.watermark().advance(edit.position())));
    state = latest;
  }

  private TableState ofSameSchema(@Nullable TableState latest) {
    long version = cached.table().version();
    if (latest == null || latest.schemaVersion() > version) {
      throw new WriteConflict(LockMode.NONE);
    }
    latest.writtenAs(version);
    return latest;
  }

  /**
   * Makes sure, after the flush, that the rows which were changed unread were there.
   *
   * @throws WriteConflict if not, so that the next try reads which of them are missing
   */
  void checkUnreadRows() {
    if (reads.missedRows()) {
      throw new WriteConflict(LockMode.ROWS);
    }
  }

  /** Returns what puts the state back as it is now, to go with a savepoint. */
  Runnable undoPoint() {
    TableState saved = state.copy();
    return () -> state = saved;
  }

  /** The state has been committed ahead of some of the rows. */
  void committedInPart() {
    start = state.copy();
    cached.committed(start);
  }

  void committed(Report report) {
    cached.committed(state);
    report.committed(cached.table().name(), state);
  }

  TableState state() {
    return state;
  }

  boolean locksTable() {
    return reads.locksTable();
  }

  boolean skippedReads() {
    return reads.anyUnread();
  }
}
