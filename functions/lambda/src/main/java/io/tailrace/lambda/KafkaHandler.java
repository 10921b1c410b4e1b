package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.config.Settings;
import io.tailrace.decode.Trigger;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.Replayer;
import io.tailrace.engine.Report;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Applies the events of a self-managed Kafka or MSK trigger. It returns only when every record is
 * committed or set aside, because an error is the one thing that keeps Lambda from moving on.
 */
public final class KafkaHandler implements RequestStreamHandler, AutoCloseable {
  /** Reads as "all succeeded" also when the trigger expects partial batch responses. */
  private static final String RESPONSE = "{\"batchItemFailures\":[]}";

  private final FunctionRuntime runtime;
  private @Nullable Trigger events;

  public KafkaHandler() {
    this(Settings.fromEnvironment());
  }

  public KafkaHandler(Settings settings) {
    this(new FunctionRuntime(settings));
  }

  public KafkaHandler(FunctionRuntime runtime) {
    this.runtime = runtime;
    runtime.replayWith(
        rules ->
            Replayer.of(
                "kafka", new JsonLines(rules, new SchemaRegistries(runtime.settings()))::replay));
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, @Nullable Context context)
      throws IOException {
    HandlerOutput.guard(() -> apply(event, context));
    response.write(RESPONSE.getBytes(StandardCharsets.UTF_8));
  }

  public Report apply(InputStream event, @Nullable Context context) {
    return runtime.deliver(context, sink -> events().decode(event, sink));
  }

  @Override
  public void close() {
    runtime.close();
  }

  private Trigger events() {
    if (events == null) {
      events = new KafkaEvents(runtime.rules(), new SchemaRegistries(runtime.settings()));
    }
    return events;
  }
}
