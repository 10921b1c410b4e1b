package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.SourceSettings;
import io.tailrace.config.Settings;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Replayer;
import io.tailrace.model.Json;
import io.tailrace.source.SourceFailed;
import io.tailrace.source.capture.Capture;
import io.tailrace.source.capture.CapturedRow;
import io.tailrace.source.capture.Polled;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Captures changes from a source without a log, on a schedule. The event's content is not read. */
public final class CaptureHandler implements RequestStreamHandler, AutoCloseable {
  public static final String POLL = "TAILRACE_CAPTURE_POLL";

  private final Settings settings;
  private final FunctionRuntime runtime;
  private @Nullable Capture capture;

  public CaptureHandler() {
    this(Settings.fromEnvironment());
  }

  public CaptureHandler(Settings settings) {
    this.settings = settings;
    runtime = new FunctionRuntime(settings);
    runtime.replayWith(rules -> Replayer.of("captured-row", CapturedRow::replay));
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, @Nullable Context context)
      throws IOException {
    HandlerOutput.guard(() -> run(response, context));
  }

  private void run(OutputStream response, @Nullable Context context) throws IOException {
    Deadline deadline = FunctionRuntime.deadline(context);
    Capture.Outcome[] outcome = new Capture.Outcome[1];
    runtime.deliver(context, sink -> outcome[0] = capture().run(deadline, sink));
    outcome[0].notes().forEach(HandlerOutput::log);
    if (!outcome[0].problems().isEmpty()) {
      // What could be applied has been. Failing is what raises the alarm.
      throw new SourceFailed(String.join(" ", outcome[0].problems()));
    }
    response.write(Json.MAPPER.writeValueAsBytes(Map.of("notes", outcome[0].notes())));
  }

  /** Made on first use, so that a SnapStart snapshot holds no login. */
  private Capture capture() {
    if (capture == null) {
      List<Polled> polled = Polled.parse(settings.optional(POLL).orElse(""));
      capture = new Capture(SourceSettings.read(settings), polled, runtime.rules());
    }
    return capture;
  }

  @Override
  public void close() {
    runtime.close();
  }
}
