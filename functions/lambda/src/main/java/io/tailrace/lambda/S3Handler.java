package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.s3.FileQueue;
import io.tailrace.aws.s3.FileSource;
import io.tailrace.aws.s3.RecordReplayer;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies the files that S3 announces, directly or through SQS, SNS or EventBridge. */
public final class S3Handler implements RequestStreamHandler, AutoCloseable {
  private final Settings settings;
  private final Consumer<String> log;
  private final FunctionRuntime runtime;
  private final FileQueue queue;
  private @Nullable FileSource files;

  public S3Handler() {
    this(Settings.fromEnvironment(), HandlerOutput::log);
  }

  public S3Handler(Settings settings, Consumer<String> log) {
    this.settings = settings;
    this.log = log;
    runtime = new FunctionRuntime(settings, log);
    runtime.replayWith(rules -> new RecordReplayer(settings, rules));
    queue = new FileQueue(settings);
  }

  @Override
  public synchronized void handleRequest(
      InputStream event, OutputStream response, @Nullable Context context) throws IOException {
    HandlerOutput.guard(() -> run(event, response, context));
  }

  private void run(InputStream event, OutputStream response, @Nullable Context context)
      throws IOException {
    if (files == null) {
      files = new FileSource(settings, runtime.rules());
    }
    FileInvocation invocation = new FileInvocation(runtime, files, queue, log, context);
    response.write(Json.MAPPER.writeValueAsBytes(invocation.handle(Json.MAPPER.readTree(event))));
  }

  @Override
  public synchronized void close() {
    if (files != null) {
      files.close();
    }
    queue.close();
    runtime.close();
  }
}
