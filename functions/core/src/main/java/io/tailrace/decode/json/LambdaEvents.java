package io.tailrace.decode.json;

import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Rejection.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises a Lambda event among the records of a file, where it would pass for a flat row. */
final class LambdaEvents {
  private LambdaEvents() {}

  /** Why the object is set aside, or null if it is no event. */
  static @Nullable Unreadable refusal(Fields json) {
    String service = batchSource(JsonValues.items(json.value("Records")));
    if (service.equals("aws:kinesis") || service.equals("aws:dynamodb")) {
      return new Unreadable(
          Reason.UNREADABLE,
          "it is a Lambda event from %s, which Tailrace does not read"
              .formatted(service.equals("aws:kinesis") ? "Kinesis" : "DynamoDB Streams"),
          "Deliver the changes through Kafka or as files in S3");
    }
    return service.startsWith("aws:") || isOtherEvent(json)
        ? new Unreadable(
            Reason.UNREADABLE,
            "it is a Lambda event, and no change record",
            "Save it as a file of its own with nothing around it, such as a Markdown fence, and"
                + " give that to `tailrace apply`")
        : null;
  }

  private static boolean isOtherEvent(Fields json) {
    return isKafka(json)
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
  private static String batchSource(List<?> records) {
    return !records.isEmpty() && records.get(0) instanceof Fields first
        ? first.text("eventSource") + first.text("EventSource")
        : "";
  }
}
