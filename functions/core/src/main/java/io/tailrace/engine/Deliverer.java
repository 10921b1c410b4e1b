package io.tailrace.engine;

import io.tailrace.model.DecodeContext;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs deliveries into one destination, and keeps what is worth knowing from one to the next. */
final class Deliverer {
  private final Destination destination;
  private final Router router;
  private final BatchLimits limits;
  private final TableCache tables;
  private final Retrier retrier;
  private final BatchWriter writer;
  private final SourceTracker tracker;
  private final SourceDdl ddl;

  Deliverer(
      Destination destination,
      Router router,
      DeadLetterWriter deadLetters,
      Duration markerRetention,
      BatchLimits limits) {
    this.destination = destination;
    this.router = router;
    this.limits = limits;
    tables = new TableCache(destination, router.copy(), limits.tablesTrustedFor());
    retrier = new Retrier(destination, tables::forget);
    writer = new BatchWriter(destination, tables, retrier, deadLetters, markerRetention);
    ddl = new SourceDdl(destination, tables, router, deadLetters, markerRetention);
    tracker = new SourceTracker(limits.tablesTrustedFor());
  }

  Report deliver(Deadline deadline, Consumer<DecodeContext> decoder) {
    // A new process spends as long on connecting as on decoding its first records.
    destination.connectAhead(deadline);
    Report report = new Report();
    Pipeline pipeline = new Pipeline(writer, limits, deadline, report);
    Delivery.Inquiry afterCommit =
        new Delivery.Inquiry() {
          @Override
          public <T> T ask(Function<Catalog, T> question) {
            pipeline.flush();
            T answer = retrier.call(deadline, () -> question.apply(destination.catalog()));
            tables.reportMigrations(report);
            return answer;
          }

          @Override
          public <T> T read(Function<Catalog, T> question) {
            pipeline.flush();
            return retrier.read(deadline, () -> question.apply(destination.catalog()));
          }
        };
    tracker.forgetIfOld();
    new Delivery(router, pipeline, tracker, tables, ddl, afterCommit).run(decoder);
    pipeline.finish();
    tables.reportMigrations(report);
    return report;
  }

  List<SourceTable> takeRenamed() {
    return ddl.takeRenamed();
  }

  TableCache tables() {
    return tables;
  }

  Retrier retrier() {
    return retrier;
  }
}
