package io.tailrace.apply;

import io.tailrace.apply.BatchWriter.Ahead;
import io.tailrace.apply.Preparer.Step;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Keeps the database busy during one delivery. A batch is sent in pieces while it fills, since a
 * Kafka event is a single one, and is committed while the next is begun.
 */
final class Pipeline {
  /** A few steps with large values are worth statements of their own too. */
  private static final long FEWEST_BYTES_AHEAD = 2 << 20;

  private static final Executor WRITERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "tailrace-writer");
            thread.setDaemon(true);
            return thread;
          });

  private final BatchWriter writer;
  private final Pacing pacing;
  private Batch batch;

  /** The last piece of this batch, or the commit of the one before. */
  private CompletableFuture<Ahead> writing = CompletableFuture.completedFuture(Ahead.SENT);

  private int stepsAhead;
  private long bytesAhead;
  private boolean isFirstBatch = true;
  private boolean lastWentAhead = true;

  Pipeline(BatchWriter writer, Pacing pacing) {
    this.writer = writer;
    this.pacing = pacing;
    batch = new Batch(writer.tables());
  }

  /** The batch that is being filled. */
  Batch batch() {
    return batch;
  }

  /** Starts a new batch if this one is full. */
  void makeRoom() {
    if (batch.bytes() < pacing.batchBytes() && !lacksTable()) {
      return;
    }
    while (awaitWriter() == Ahead.SENT && batch.headStart.size() > stepsAhead) {
      writeAhead();
    }
    lastWentAhead = awaitWriter() != Ahead.NOT_SENT;
    isFirstBatch = false;
    Batch full = take();
    inBackground(
        () -> {
          writer.write(full);
          return Ahead.SENT;
        });
  }

  /** Such a batch is cut short, so that the table is there for the next. */
  private boolean lacksTable() {
    if (batch.headStart.waiting() >= pacing.mostStepsAhead()) {
      awaitWriter();
    }
    return batch.headStart.waiting() >= pacing.mostStepsAhead();
  }

  /** Sends what the batch has gained, if that is enough and the database can use it. */
  void feed() {
    int waiting = batch.headStart.size() - stepsAhead;
    // Rows that pile up drop out of the cache and burden the collector, so decoding waits.
    boolean due = lastWentAhead && waiting >= pacing.mostStepsAhead();
    if ((due || (isWorthSending(waiting) && isIdleSoon())) && awaitWriter() != Ahead.NOT_SENT) {
      writeAhead();
    }
  }

  /** After the first batch the database has work enough, and large statements cost it least. */
  private boolean isWorthSending(int waiting) {
    long bytes = waiting > 0 ? batch.bytes() - bytesAhead : 0;
    return isFirstBatch
        ? waiting >= pacing.fewestStepsAhead() || bytes >= FEWEST_BYTES_AHEAD
        : waiting >= pacing.mostStepsAhead() || bytes >= pacing.batchBytes() / 4;
  }

  private boolean isIdleSoon() {
    return writing.isDone() && (batch.begun == null || batch.begun.wantsMore());
  }

  /** Works on this thread, where the rows are in the cache, unless that means waiting for reads. */
  private void writeAhead() {
    Batch begun = batch;
    // The database is idle until it gets the first piece.
    int most = stepsAhead == 0 ? pacing.mostStepsAhead() / 4 + 1 : pacing.mostStepsAhead();
    Optional<List<Step>> piece = batch.headStart.steps(stepsAhead, most);
    stepsAhead += piece.map(List::size).orElse(0);
    bytesAhead = batch.bytes();
    Supplier<Ahead> work =
        () -> piece.map(steps -> writer.writeAhead(begun, steps)).orElse(Ahead.NOT_SENT);
    if (awaitWriter() == Ahead.READ_FIRST) {
      inBackground(work);
    } else {
      writing = CompletableFuture.completedFuture(work.get());
    }
  }

  private void inBackground(Supplier<Ahead> work) {
    writing = CompletableFuture.supplyAsync(work, WRITERS);
  }

  /** Returns once everything so far is committed. */
  void flush() {
    Batch rest = take();
    if (rest.isEmpty()) {
      rest.skipped.forEach(writer.report()::count);
    } else {
      writer.write(rest);
    }
  }

  /** Undoes what is not committed, and leaves the connection idle. */
  void abandon() {
    writing.exceptionally(secondFailure -> Ahead.NOT_SENT).join();
    writer.destination().abandon();
  }

  /** Waits for the batch before, so that at most two are in memory and they commit in order. */
  private Batch take() {
    awaitWriter();
    Batch taken = batch;
    batch = new Batch(writer.tables());
    stepsAhead = 0;
    bytesAhead = 0;
    writing = CompletableFuture.completedFuture(Ahead.SENT);
    return taken;
  }

  private Ahead awaitWriter() {
    try {
      Ahead last = writing.join();
      batch.headStart.catchUp();
      return last;
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
