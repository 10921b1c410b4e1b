package io.tailrace.apply;

import io.tailrace.model.Change;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.Origin;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts one delivery into batches, and has each written while the next is being decoded. */
final class BatchingSink implements ChangeSink {
  /** Decoding stands still during a read, so a batch that needs more is written in one piece. */
  private static final int READS_AHEAD = 2;

  private final Router router;
  private final BatchWriter writer;
  private final Pacing pacing;
  private final Map<SourceTable, Optional<Schema>> answers = new HashMap<>();
  private final Map<SourceTable, Schema> latestSchemas = new HashMap<>();
  private Batch batch;
  private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);
  private int stepsWorthSending;
  private int readsAllowed = READS_AHEAD;

  BatchingSink(Router router, BatchWriter writer, Pacing pacing) {
    this.router = router;
    this.writer = writer;
    this.pacing = pacing;
    batch = new Batch(writer.tables());
    stepsWorthSending = pacing.fewestStepsAhead();
  }

  /** Runs a decoder, and returns once all that it emitted is written. */
  void run(Consumer<ChangeSink> decoder) {
    try {
      decoder.accept(this);
      flush();
    } catch (RuntimeException | Error e) {
      // The connection must be idle before anyone else uses it.
      writing.exceptionally(secondFailure -> null).join();
      writer.destination().abandon();
      throw e;
    }
  }

  @Override
  public void accept(Change change) {
    handOverIfFull();
    forgetAnswerIfChanged(change);
    try {
      batch.add(change, router);
      writeAheadIfWanted();
    } catch (Refusal refusal) {
      batch.add(SetAside.of(change, null, refusal));
    }
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    handOverIfFull();
    if (table == null || !router.excludes(table)) {
      batch.add(SetAside.of(origin, table, rejection));
    }
  }

  @Override
  public Optional<Schema> destinationSchema(SourceTable table) {
    return answers.computeIfAbsent(
        table,
        unanswered -> {
          flush();
          return router.unchangedTarget(table).flatMap(writer::schemaOf);
        });
  }

  @Override
  public Optional<String> checkpoint(String name) {
    flush();
    return writer.checkpoint(name);
  }

  @Override
  public void saveCheckpoint(String name, @Nullable String value) {
    batch.checkpoints.put(name, value);
  }

  /** Asking commits the batch, which a replay must not pay for with each record. */
  private void forgetAnswerIfChanged(Change change) {
    Schema schema =
        change instanceof Change.Upsert upsert
            ? upsert.row().schema()
            : change instanceof Change.Definition definition ? definition.schema() : null;
    if (schema != null
        && !answers.isEmpty()
        && !schema.equals(latestSchemas.put(change.table(), schema))) {
      answers.clear();
    }
  }

  private void handOverIfFull() {
    if (batch.bytes() < pacing.batchBytes()) {
      return;
    }
    awaitWriter();
    batch.headStart.catchUp();
    while (readsAllowed > 0 && stepsWaiting() > 0) {
      writeAhead();
    }
    Batch full = take();
    // From here on the database has work enough, and large statements cost it least.
    stepsWorthSending = pacing.mostStepsAhead();
    writing =
        CompletableFuture.runAsync(
            () -> writer.write(full), task -> new Thread(task, "tailrace-writer").start());
  }

  /**
   * A Kafka event is a single batch, so without this the database would idle while it is decoded.
   */
  private void writeAheadIfWanted() {
    if (readsAllowed > 0
        && stepsWaiting() >= stepsWorthSending
        && writing.isDone()
        && (batch.begun == null || batch.begun.wantsMore())) {
      awaitWriter();
      writeAhead();
    }
  }

  private void writeAhead() {
    int later = Math.max(0, stepsWaiting() - pacing.mostStepsAhead());
    readsAllowed =
        switch (writer.writeAhead(batch, batch.headStart.size() - later)) {
          case SENT -> readsAllowed;
          case READ_FIRST -> readsAllowed - 1;
          case NOT_SENT -> 0;
        };
  }

  private int stepsWaiting() {
    return batch.headStart.size() - (batch.begun == null ? 0 : batch.begun.stepsWritten());
  }

  @Override
  public void flush() {
    Batch rest = take();
    if (!rest.isEmpty()) {
      writer.write(rest);
    }
  }

  /** Waits for the batch before, so that at most two are in memory and they commit in order. */
  private Batch take() {
    awaitWriter();
    Batch taken = batch;
    batch = new Batch(writer.tables());
    readsAllowed = READS_AHEAD;
    return taken;
  }

  private void awaitWriter() {
    try {
      writing.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
