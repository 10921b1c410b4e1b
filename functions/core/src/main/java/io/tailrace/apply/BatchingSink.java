package io.tailrace.apply;

import io.tailrace.model.Change;
import io.tailrace.model.Checkpoints;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes what one delivery's decoder emits, and answers its questions. */
final class BatchingSink implements DecodeContext, Checkpoints {
  private final Router router;
  private final BatchWriter writer;
  private final Pipeline pipeline;
  private final SourceTracker tracker;
  private final StoredSources sources;

  BatchingSink(Router router, BatchWriter writer, Pacing pacing, SourceTracker tracker) {
    this.tracker = tracker;
    sources = new StoredSources(router, writer, this::flush);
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
      tracker.forget();
      pipeline.abandon();
      throw e;
    }
  }

  @Override
  public void accept(Change change) {
    pipeline.makeRoom();

    try {
      router.checkMasks(change, sources);
      KnownSource news = pipeline.batch().add(change, router) ? tracker.news(change) : null;
      if (news != null) {
        pipeline.batch().sources.merge(news.table(), news, KnownSource::with);
        sources.forgetAnswers();
      }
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
    } else {
      skip(Outcome.LEFT_OUT);
    }
  }

  @Override
  public void skip(Outcome outcome) {
    pipeline.batch().skip(outcome);
  }

  @Override
  public void openGap(SourceTable table, Gap gap) {
    note(table, gap, true);
  }

  @Override
  public void closeGap(SourceTable table, Gap gap) {
    note(table, gap, false);
  }

  private void note(SourceTable table, Gap gap, boolean open) {
    router
        .targets(table)
        .forEach(target -> pipeline.batch().gaps.add(new Batch.GapNote(target, gap, open)));
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return sources;
  }

  @Override
  public Checkpoints checkpoints() {
    return this;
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

  @Override
  public void flush() {
    pipeline.flush();
  }
}
