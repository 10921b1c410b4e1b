package io.tailrace.decode.kafka;

/** The input is not the event that Lambda sends for a Kafka trigger. */
public final class NotAKafkaEvent extends RuntimeException {
  NotAKafkaEvent(String why) {
    super(
        "This is not a Kafka event: "
            + why
            + ". Expected {\"records\": {\"topic-0\": [...]}}, as a self-managed Kafka or MSK"
            + " trigger sends it; events/ has samples.");
  }
}
