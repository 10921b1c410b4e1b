package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.Connectors;
import io.tailrace.aws.SourceSettings;
import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.aws.metrics.MetricLine.Unit;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.engine.Deadline;
import io.tailrace.model.Json;
import io.tailrace.source.verify.ScheduledRepair;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Repairs and compares the copy's tables, on a schedule. The event's content is not read. */
public final class VerifyHandler implements RequestStreamHandler, AutoCloseable {

  public static final String ROWS_PER_SECOND = "TAILRACE_VERIFY_ROWS_PER_SECOND";

  private static final String USUAL_RATE = "20000";

  private final Settings settings;
  private final Consumer<String> log;
  private final FunctionRuntime runtime;

  public VerifyHandler() {
    this(Settings.fromEnvironment());
  }

  public VerifyHandler(Settings settings) {
    this(settings, HandlerOutput::log);
  }

  VerifyHandler(Settings settings, Consumer<String> log) {
    this.settings = settings;
    this.log = log;
    runtime = new FunctionRuntime(settings, log);
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, @Nullable Context context) {
    HandlerOutput.guard(
        () ->
            response.write(Json.MAPPER.writeValueAsBytes(run(FunctionRuntime.deadline(context)))));
  }

  /**
   * A table that cannot be repaired raises the alarm by its metric, since a retry would not help.
   */
  synchronized ScheduledRepair.Summary run(Deadline deadline) throws IOException {
    ScheduledRepair repair =
        new ScheduledRepair(
            SourceSettings.read(settings),
            runtime.engine(),
            new Connectors(settings).destination(),
            new ScheduledRepair.Limits(deadline, rowsPerSecond()));
    try {
      ScheduledRepair.Summary summary = repair.run();
      summary.failures().forEach(log);
      log.accept(metrics(summary).toString());
      return summary;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The repair was interrupted. The next run goes on with it.", e);
    }
  }

  private long rowsPerSecond() {
    String rate = settings.optional(ROWS_PER_SECOND).orElse(USUAL_RATE);
    if (!rate.matches("[1-9]\\d{0,8}")) {
      throw new InvalidSetting(ROWS_PER_SECOND + " takes a whole number from 1 to 999999999.");
    }
    return Long.parseLong(rate);
  }

  private MetricLine metrics(ScheduledRepair.Summary summary) {
    return new MetricLine(Instant.now())
        .dimension("Function", HandlerOutput.functionName(settings))
        .metric("TablesVerified", summary.tablesVerified(), Unit.COUNT)
        .metric("TablesRepaired", summary.tablesRepaired(), Unit.COUNT)
        .metric("RowsRepaired", summary.rowsRepaired(), Unit.COUNT)
        .metric("RepairFailures", summary.failures().size(), Unit.COUNT)
        .metric("NeedsRepair", summary.needsRepair(), Unit.COUNT)
        .metric("OldestProofSeconds", summary.oldestProofSeconds(), Unit.SECONDS);
  }

  @Override
  public void close() {
    runtime.close();
  }
}
