package io.tailrace.decode.kafka;

import io.tailrace.decode.Trigger;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.model.DecodeContext;
import io.tailrace.rules.Rules;
import java.io.ByteArrayInputStream;
import java.io.InputStream;

/**
 * Decodes the events that Lambda sends for self-managed Kafka and MSK. Keep one across invocations,
 * as it remembers schemas, and use it from one thread at a time.
 */
public final class KafkaEvents implements Trigger {
  /** Ten times what Lambda sends at most. */
  public static final int MAX_EVENT_BYTES = 64 << 20;

  private final MessageDecoder messages;

  public KafkaEvents(Rules rules) {
    this(rules, SchemaRegistry.NONE);
  }

  public KafkaEvents(Rules rules, SchemaRegistry registry) {
    messages = new MessageDecoder(rules, registry);
  }

  /**
   * Decodes every record.
   *
   * @throws NotAKafkaEvent if the event as a whole has the wrong form
   */
  @Override
  public void decode(InputStream event, DecodeContext sink) {
    messages.decodeEvent(event, sink);
  }

  public void decode(byte[] event, DecodeContext sink) {
    decode(new ByteArrayInputStream(event), sink);
  }
}
