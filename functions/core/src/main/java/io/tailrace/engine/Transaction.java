package io.tailrace.engine;

import io.tailrace.merge.Merger;
import io.tailrace.schema.Edit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at committing a batch: its rows, markers, rejected records and checkpoints. */
public interface Transaction {
  /** How it went to send edits of a batch that is still being filled. */
  enum Sent {
    WITHOUT_WAITING,
    /** The caller had to wait for the destination, as it does for a read. */
    AFTER_WAITING,
    /** Earlier edits have failed, which will show at the commit. */
    NOT_AT_ALL
  }

  /** Starts to write the batch's next edits, and does not wait for the result. */
  Sent pipeline(List<TableEdit> edits);

  /** Keeps it from committing some of its new rows ahead of the rest, as it otherwise may. */
  default void commitAsOne() {}

  /** Whether the destination has answered some of the edits with an error. It does not wait. */
  default boolean hasFailed() {
    return false;
  }

  /** Whether the destination has written all the edits that it was given. */
  boolean isIdle();

  /**
   * Writes those of the batch's edits that were not pipelined.
   *
   * @return the records whose rows a table refused
   */
  List<DeadLetter> write(List<TableEdit> all);

  /** Commits the rows together with the rest of their batch, and says what became of each table. */
  Report commit(BatchNotes notes);

  /**
   * Locks a table against other writers, so that rows that are read from the source from now on are
   * at least as new as every change applied.
   */
  void lock(CachedTable table);

  /** Runs work on the rows and state of a table. Unless the table is locked, it must only read. */
  void withTable(CachedTable table, Consumer<Merger> work);

  /** Starts to write rows from the source into a locked table, and to delete rows by row key. */
  void repair(CachedTable table, List<Edit> rows, List<@Nullable Object[]> deleted);
}
