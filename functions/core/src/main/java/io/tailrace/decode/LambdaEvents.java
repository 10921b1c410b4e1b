package io.tailrace.decode;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.util.List;

/** Recognises a Lambda event among the records of a file, where it would pass for a flat row. */
final class LambdaEvents {
  private LambdaEvents() {}

  static boolean isEvent(Fields json) {
    return isKafka(json)
        || isBatch(JsonValues.items(json.value("Records")))
        || (json.has("detail-type") && json.text("source").matches("aws\\.(s3|events|scheduler)"))
        || json.text("Event").equals("s3:TestEvent");
  }

  private static boolean isKafka(Fields json) {
    Fields partitions = json.object("records");
    return partitions != null
        && (json.text("eventSource").matches("SelfManagedKafka|aws:kafka")
            || (partitions.size() > 0
                && partitions.name(0).matches(".+-\\d+")
                && partitions.value(0) instanceof List<?>));
  }

  /** From S3, SQS, Kinesis or DynamoDB, or from SNS, which spells the field with a capital. */
  private static boolean isBatch(List<?> records) {
    return !records.isEmpty()
        && records.get(0) instanceof Fields first
        && (first.text("eventSource") + first.text("EventSource")).startsWith("aws:");
  }
}
