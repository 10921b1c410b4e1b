package io.tailrace.engine;

import io.tailrace.model.Cascade;
import io.tailrace.model.Change;
import io.tailrace.model.Checkpoints;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.storage.DdlCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes what the decoder of one event or file emits, routes it, and fills batches with it. */
final class Delivery implements DecodeContext {
  private final Router router;
  private final Pipeline pipeline;
  private final SourceTracker tracker;
  private final StoredSources sources;
  private final Checkpoints checkpoints;
  private final SourceDdl ddl;
  private final Inquiry inquiry;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private boolean followsRenames;

  /** Asks the catalog a question, once the changes so far are committed. */
  interface Inquiry {
    <T> T ask(Function<Catalog, T> question);

    /** For a question that changes nothing, and so is spared the round trip of a commit. */
    <T> T read(Function<Catalog, T> question);
  }

  Delivery(
      Router router,
      Pipeline pipeline,
      SourceTracker tracker,
      TableCache tables,
      SourceDdl ddl,
      Inquiry inquiry) {
    this.ddl = ddl;
    this.inquiry = inquiry;
    this.router = router;
    this.pipeline = pipeline;
    this.tracker = tracker;
    sources = new StoredSources(router, tables, inquiry);
    checkpoints =
        new Checkpoints() {
          @Override
          public Optional<String> read(String name) {
            return inquiry.read(catalog -> catalog.checkpoint(name));
          }

          @Override
          public void write(String name, @Nullable String value) {
            pipeline.batch().checkpoint(name, value);
          }

          @Override
          public void writeProgress(String name, @Nullable String value) {
            pipeline.batch().progress(name, value);
          }
        };
  }

  /** Runs a decoder, and returns once all that it emitted is committed. */
  void run(Consumer<DecodeContext> decoder) {
    try {
      decoder.accept(this);
      flush();
    } catch (RuntimeException | Error e) {
      tracker.forget();
      pipeline.abandon();
      throw e;
    }
    afterCommit.forEach(Runnable::run);
  }

  @Override
  public void accept(Change change) {
    if (SourceDdl.mayHaveDdl(change)) {
      followRenames();
    }
    pipeline.makeRoom();
    try {
      router.checkMasks(change, sources);
      boolean taken = pipeline.batch().add(change, router);
      KnownSource news = taken ? tracker.news(change) : tracker.newsOfLeftOut(change, router);
      if (news != null) {
        pipeline.batch().add(news);
        sources.forgetAnswers();
      }
      pipeline.feed();
    } catch (Refusal refusal) {
      pipeline.batch().add(DeadLetter.of(change, null, refusal));
    }
  }

  /** Renames matter only to rules, so without any the delivery is spared this round trip. */
  private void followRenames() {
    if (!followsRenames && router.hasRules()) {
      inquiry.read(catalog -> ddl.refresh());
      followsRenames = true;
    }
  }

  @Override
  public void alter(SchemaChange change) {
    if (!change.tables().isEmpty()) {
      boolean unchecked = inquiry.ask(catalog -> ddl.record(change));
      List<Cascade> missed = inquiry.ask(catalog -> ddl.follow(change));
      sources.forgetAnswers();
      if (unchecked) {
        missed.forEach(pipeline.batch()::add);
        checkpoints.write(DdlCodec.newCascades(change), null);
      }
    }
    skip(Outcome.HOUSEKEEPING);
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    followRenames();
    pipeline.makeRoom();
    if (table == null || !router.excludes(table)) {
      pipeline.batch().add(DeadLetter.of(origin, table, rejection));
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
    router.targets(table).forEach(target -> pipeline.batch().add(new GapNote(target, gap, true)));
  }

  @Override
  public void closeGap(SourceTable table, Gap gap) {
    router.targets(table).forEach(target -> pipeline.batch().add(new GapNote(target, gap, false)));
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return sources;
  }

  @Override
  public Checkpoints checkpoints() {
    return checkpoints;
  }

  @Override
  public void whenCommitted(Runnable action) {
    afterCommit.add(action);
  }

  @Override
  public void flush() {
    pipeline.flush();
  }
}
