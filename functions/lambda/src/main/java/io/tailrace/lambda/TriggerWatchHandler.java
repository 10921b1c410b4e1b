package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.AwsClients;
import io.tailrace.aws.S3Location;
import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.aws.metrics.MetricLine.Unit;
import io.tailrace.config.Settings;
import io.tailrace.reports.watch.BucketWatch;
import io.tailrace.reports.watch.TriggerWatch;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Turns the state of a stack's triggers and bucket into metrics, on a schedule. When the check
 * itself fails there are no metrics, which their alarm takes as a fault.
 */
public final class TriggerWatchHandler implements RequestStreamHandler {
  static final String TRIGGERS = "TAILRACE_WATCH_TRIGGERS";
  static final String FILES = "TAILRACE_WATCH_FILES";
  static final String QUEUE_ARN = "TAILRACE_WATCH_QUEUE_ARN";

  private final TriggerWatch triggers;
  private final List<String> ids;
  private final Optional<BucketWatch> bucket;
  private final String function;
  private final Consumer<String> log;

  public TriggerWatchHandler() {
    this(Settings.fromEnvironment(), HandlerOutput::log);
  }

  TriggerWatchHandler(Settings settings, Consumer<String> log) {
    var aws = new AwsClients(settings);
    String listed = settings.required(TRIGGERS, "Set it to the triggers' UUIDs, comma-separated.");
    this.triggers = new TriggerWatch(aws.lambda());
    this.ids =
        Arrays.stream(listed.split(",")).map(String::strip).filter(id -> !id.isEmpty()).toList();
    this.bucket =
        settings
            .optional(FILES)
            .map(
                files ->
                    new BucketWatch(
                        aws.s3(),
                        S3Location.parse(files),
                        settings.required(QUEUE_ARN, "Set it to the ARN of the file queue.")));
    this.function = HandlerOutput.functionName(settings);
    this.log = log;
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context) {
    HandlerOutput.guard(this::run);
  }

  private void run() {
    List<String> stalled = triggers.problems(ids);
    List<String> silent = bucket.flatMap(BucketWatch::problem).stream().toList();
    log.accept(
        new MetricLine(Instant.now())
            .dimension("Function", function)
            .metric("StalledTriggers", stalled.size(), Unit.COUNT)
            .metric("SilentBuckets", silent.size(), Unit.COUNT)
            .property("triggers", stalled)
            .property("buckets", silent)
            .toString());
  }
}
