package io.tailrace.apply;

import io.tailrace.model.Change;
import io.tailrace.model.Checkpoints;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes what one delivery's decoder emits, and answers its questions. */
final class BatchingSink implements DecodeContext, Checkpoints {
  private final Router router;
  private final BatchWriter writer;
  private final Pipeline pipeline;
  private final Map<SourceTable, Optional<Schema>> answers = new HashMap<>();
  private final Map<SourceTable, Schema> latestSchemas = new HashMap<>();

  BatchingSink(Router router, BatchWriter writer, Pacing pacing) {
    this.router = router;
    this.writer = writer;
    pipeline = new Pipeline(writer, pacing);
  }

  /** Runs a decoder, and returns once all that it emitted is written. */
  void run(Consumer<DecodeContext> decoder) {
    try {
      decoder.accept(this);
      flush();
    } catch (RuntimeException | Error e) {
      pipeline.abandon();
      throw e;
    }
  }

  @Override
  public void accept(Change change) {
    pipeline.makeRoom();
    forgetAnswerIfChanged(change);
    try {
      pipeline.batch().add(change, router);
      pipeline.feed();
    } catch (Refusal refusal) {
      pipeline.batch().add(SetAside.of(change, null, refusal));
    }
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    pipeline.makeRoom();
    if (table == null || !router.excludes(table)) {
      pipeline.batch().add(SetAside.of(origin, table, rejection));
    }
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return this::destinationSchema;
  }

  @Override
  public Checkpoints checkpoints() {
    return this;
  }

  private Optional<Schema> destinationSchema(SourceTable table) {
    return answers.computeIfAbsent(
        table,
        unanswered -> {
          flush();
          return router.unchangedTarget(table).flatMap(writer::schemaOf);
        });
  }

  @Override
  public Optional<String> read(String name) {
    flush();
    return writer.checkpoint(name);
  }

  @Override
  public void write(String name, @Nullable String value) {
    pipeline.batch().checkpoints.put(name, value);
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

  @Override
  public void flush() {
    pipeline.flush();
  }
}
