package io.tailrace.engine;

import io.tailrace.schema.SchemaPlan;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Where tables are kept. The engine uses it from one thread at a time, in units of work that start
 * with {@link #begin} and end with {@link #end} or {@link #abandon}. Any method may throw {@link
 * DestinationException}.
 */
public interface Destination extends AutoCloseable {
  /** Starts to connect if need be, and leaves the wait and any failure to {@link #begin}. */
  void connectAhead(Deadline deadline);

  /** Connects if need be, and makes every wait from now on end by the deadline. */
  void begin(Deadline deadline);

  /** Commits the unit of work. */
  void end();

  /** Undoes whatever is not committed. It never fails. */
  void abandon();

  Catalog catalog();

  DeadLetterStore deadLetters();

  RepairStore repairStore();

  /** Creates or migrates Tailrace's own tables, which must come before any write. */
  void install();

  /**
   * Changes a table and commits. The plan is asked for once no other writer can change tables.
   *
   * @return the statements that were run, and the plan's notes
   */
  List<String> evolve(Supplier<SchemaPlan> plan);

  /**
   * Runs work while no other writer can change tables, and commits it.
   *
   * @return the work's result, or nothing from a destination that writes nothing
   */
  <T> Optional<T> exclusively(Function<SchemaEditor, T> work);

  /** Starts the transaction of one batch. After a failure, the next one takes more care. */
  Transaction transaction();

  /** Whether a transaction that is started before its batch is full is likely to commit. */
  boolean favoursPipelining();

  /** Removes some of the markers that are older than this. */
  void expireMarkers(Duration retention);

  /** Unlike the rest, it is used from another thread and outside any unit of work. */
  default IndexBuilder indexBuilder() {
    return IndexBuilder.NONE;
  }

  /** Gives up the connection. The next {@link #begin} makes a new one. */
  @Override
  void close();
}
