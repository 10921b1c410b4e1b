package io.tailrace.decode.kafka;

import io.tailrace.decode.read.KeptBytes;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record.
 *
 * @param timestamp in epoch milliseconds; anything below 1 means unknown
 */
public record Message(
    String topic,
    int partition,
    long offset,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers)
    implements Origin {

  static final String FORMAT = "kafka";

  private static final Set<String> DUMP_FIELDS =
      Set.of("topic partition offset timestamp timestampType key value headers".split(" "));
  private static final Set<String> KCAT_FIELDS =
      Set.of(
          "topic partition offset tstype ts broker headers key payload key_schema_id value_schema_id"
              .split(" "));

  /** A header. Its name may occur more than once. */
  public record Header(String name, byte @Nullable [] value) {}

  @Override
  public String describe() {
    return describe(topic, partition, offset);
  }

  static String describe(String topic, int partition, long offset) {
    return topic + "-" + partition + " offset " + offset;
  }

  @Override
  public RawRecord keep() {
    Fields named = new Fields();
    headers.forEach(header -> named.add(header.name(), KeptBytes.toJson(header.value())));
    Fields json =
        new Fields()
            .add("topic", topic)
            .add("partition", (long) partition)
            .add("offset", offset)
            .add("timestamp", timestamp)
            .add("key", KeptBytes.toJson(key))
            .add("value", KeptBytes.toJson(value))
            .add("headers", named);
    return new RawRecord(FORMAT, JsonValues.writeBytes(json));
  }

  /** Whether the JSON is a whole Kafka record, as {@link #keep} and dumps of topics write it. */
  public static boolean isDump(Fields json) {
    // Some tools leave out a null key or value.
    return json.value("topic") instanceof String
        && json.value("partition") instanceof Long
        && json.value("offset") instanceof Long
        && ((json.has("key") && json.has("value"))
            || isKcat(json)
            || (json.has("timestamp")
                && json.hasOnly(DUMP_FIELDS)
                && (json.text("value").startsWith("{")
                    || json.object("value") != null
                    || json.has("key"))));
  }

  private static boolean isKcat(Fields json) {
    return json.has("payload")
        && json.has("key")
        && (json.has("tstype") || json.hasOnly(KCAT_FIELDS));
  }

  public static Message fromDump(Fields json) {
    if (!isDump(json)) {
      throw new InvalidValue("it is not a Kafka record");
    }
    boolean kcat = isKcat(json);
    return new Message(
        json.text("topic"),
        (int) json.count("partition"),
        json.count("offset"),
        json.count(kcat ? "ts" : "timestamp"),
        KeptBytes.fromJson(json.value("key")),
        KeptBytes.fromJson(json.value(kcat ? "payload" : "value")),
        headers(json));
  }

  /** Headers come as an object, as pairs of key and value, or from kcat as one flat list. */
  private static List<Header> headers(Fields dump) {
    List<Header> headers = new ArrayList<>();
    Fields named = dump.section("headers");
    for (int i = 0; i < named.size(); i++) {
      headers.add(new Header(named.name(i), KeptBytes.fromJson(named.value(i))));
    }
    Iterator<?> items = JsonValues.items(dump.value("headers")).iterator();
    while (items.hasNext()) {
      Object item = items.next();
      if (item instanceof Fields pair) {
        headers.add(new Header(pair.text("key"), KeptBytes.fromJson(pair.value("value"))));
      } else if (item instanceof String name && items.hasNext()) {
        headers.add(new Header(name, KeptBytes.fromJson(items.next())));
      }
    }
    return headers;
  }
}
