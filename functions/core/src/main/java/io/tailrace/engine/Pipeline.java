package io.tailrace.engine;

import io.tailrace.concurrent.Threads;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Keeps the database busy during one delivery. A batch is sent in pieces while it fills, since a
 * Kafka event is a single one, and is committed while the next is begun.
 */
final class Pipeline {
  /** A few edits with large values are worth statements of their own too. */
  private static final long FEWEST_BYTES_IN_PIECE = 2 << 20;

  /** About how much faster than a slow database the changes are decoded. */
  private static final int GROWTH = 3;

  private static final Executor WRITERS = Executors.newCachedThreadPool(Threads.daemons("writer"));

  private final BatchWriter writer;
  private final BatchLimits limits;
  private final Deadline deadline;
  private final Report report;
  private Batch batch;

  /** The last piece of this batch, or the commit of the one before. True if pieces may follow. */
  private CompletableFuture<Boolean> writing = CompletableFuture.completedFuture(true);

  private int editsSent;
  private int editsInLastPiece;
  private long bytesSent;
  private boolean isFirstBatch = true;
  private boolean lastWasPipelined = true;

  Pipeline(BatchWriter writer, BatchLimits limits, Deadline deadline, Report report) {
    this.deadline = deadline;
    this.report = report;
    this.writer = writer;
    this.limits = limits;
    batch = writer.newBatch();
  }

  /** The batch that is being filled. */
  Batch batch() {
    return batch;
  }

  /** Starts a new batch if this one is full. */
  void makeRoom() {
    if (batch.bytes() < limits.batchBytes() && !lacksTable()) {
      return;
    }
    while (awaitWriter() && !writer.willWait() && batch.mapper().size() > editsSent) {
      sendPiece();
    }
    lastWasPipelined = awaitWriter();
    isFirstBatch = false;
    Batch full = take();
    inBackground(
        () -> {
          writer.commit(full, deadline, report);
          return true;
        });
  }

  /** Such a batch is cut short, so that the table is there for the next. */
  private boolean lacksTable() {
    if (batch.mapper().waiting() >= limits.mostEditsInPiece()) {
      awaitWriter();
    }
    return batch.mapper().waiting() >= limits.mostEditsInPiece();
  }

  /** Sends what the batch has gained, if that is enough and the database can use it. */
  void feed() {
    int waiting = batch.mapper().size() - editsSent;
    // Rows that pile up drop out of the cache and burden the collector, so decoding waits.
    boolean due = lastWasPipelined && waiting >= limits.mostEditsInPiece();
    if ((due || (isWorthSending(waiting) && isWanted(waiting))) && awaitWriter()) {
      sendPiece();
    }
  }

  /** After the first batch the database has work enough, and large statements cost it least. */
  private boolean isWorthSending(int waiting) {
    long bytes = waiting > 0 ? batch.bytes() - bytesSent : 0;
    return isFirstBatch
        ? waiting >= limits.fewestEditsInPiece() || bytes >= FEWEST_BYTES_IN_PIECE
        : waiting >= limits.mostEditsInPiece() || bytes >= limits.batchBytes() / 4;
  }

  /** A database that lags behind gets fewer and larger pieces, as each statement costs it time. */
  private boolean isWanted(int waiting) {
    return writing.isDone() && (writer.isIdle() || waiting >= GROWTH * editsInLastPiece);
  }

  /**
   * While the database is busy, decoding is in no hurry, and this thread has the rows in its cache.
   * Otherwise the piece goes to another thread, and so does one that would wait.
   */
  private void sendPiece() {
    // The database is idle until it gets the first piece.
    int most = editsSent == 0 ? limits.mostEditsInPiece() / 4 + 1 : limits.mostEditsInPiece();
    Optional<List<TableEdit>> piece = batch.mapper().edits(editsSent, most);
    editsInLastPiece = piece.map(List::size).orElse(0);
    editsSent += editsInLastPiece;
    bytesSent = batch.bytes();
    boolean oneCommit = batch.needsOneCommit();
    Supplier<Boolean> work =
        () -> piece.isPresent() && writer.pipeline(piece.get(), oneCommit, deadline);
    if (writer.willWait() || writer.isIdle()) {
      inBackground(work);
    } else {
      writing = CompletableFuture.completedFuture(work.get());
    }
  }

  private void inBackground(Supplier<Boolean> work) {
    writing = CompletableFuture.supplyAsync(work, WRITERS);
  }

  /** Returns once everything so far is committed. */
  void flush() {
    Batch rest = take();
    if (rest.isEmpty()) {
      rest.countSkipped(report);
    } else {
      writer.commit(rest, deadline, report);
    }
  }

  /** Ends a delivery whose batches are all committed. */
  void finish() {
    if (report.tables().isEmpty()) {
      writer.idle(deadline);
    }
    // A read may have begun a transaction that no batch has ended.
    writer.abandon();
  }

  /** Undoes what is not committed, and leaves the connection idle. */
  void abandon() {
    Threads.awaitEnd(writing);
    writer.abandon();
  }

  /** Waits for the batch before, so that at most two are in memory and they commit in order. */
  private Batch take() {
    awaitWriter();
    Batch taken = batch;
    batch = writer.newBatch();
    editsSent = 0;
    bytesSent = 0;
    writing = CompletableFuture.completedFuture(true);
    return taken;
  }

  private boolean awaitWriter() {
    boolean takesPieces = Threads.await(writing);
    batch.mapper().catchUp();
    return takesPieces;
  }
}
