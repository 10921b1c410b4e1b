package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Contender.Work;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.config.Settings;
import io.tailrace.lambda.KafkaHandler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** One warm instance of the Kafka function. */
final class TailraceSink implements Sink, AutoCloseable {
  private final KafkaHandler handler;

  TailraceSink(String url, String rules) {
    handler =
        new KafkaHandler(
            new Settings(Map.of("TAILRACE_DESTINATION_URL", url, "TAILRACE_RULES", rules)));
  }

  @Override
  public Work prepare(Feed.Input input) {
    List<KafkaEvent> events = input.events();
    return () -> invoke(events);
  }

  void invoke(List<KafkaEvent> events) throws IOException {
    for (KafkaEvent event : events) {
      handler.handleRequest(
          new ByteArrayInputStream(event.json()), OutputStream.nullOutputStream(), null);
    }
  }

  @Override
  public void close() {
    handler.close();
  }
}
