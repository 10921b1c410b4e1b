package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.AwsClients;
import io.tailrace.config.Settings;
import io.tailrace.reports.watch.DmsMetrics;
import io.tailrace.reports.watch.DmsWatch;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * Turns the health of DMS tasks into metrics, on a schedule. A sick task is a metric, so the
 * invocation fails only when the check itself does.
 */
public final class DmsWatchHandler implements RequestStreamHandler {
  private final DmsWatch watch;
  private final List<String> tasks;
  private final String function;
  private final Consumer<String> log;

  public DmsWatchHandler() {
    this(Settings.fromEnvironment(), HandlerOutput::log);
  }

  DmsWatchHandler(Settings settings, Consumer<String> log) {
    var aws = new AwsClients(settings);
    this.watch = new DmsWatch(aws.dms(), aws.cloudWatch());
    this.tasks = DmsWatch.tasksNamedIn(settings);
    this.function = HandlerOutput.functionName(settings);
    this.log = log;
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context) {
    HandlerOutput.guard(
        () ->
            DmsMetrics.lines(function, watch.check(tasks), Instant.now())
                .forEach(line -> log.accept(line.toString())));
  }
}
