package io.tailrace.decode.format;

import io.tailrace.decode.debezium.DebeziumFormat;
import io.tailrace.decode.dmsjson.DmsJsonFormat;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.wal2json.Wal2JsonFormat;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Rejection.Reason;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises wrappers and other tools' change records, which would pass for flat rows. */
final class ForeignFormats {
  private static final String USE_ANOTHER =
      "Send the changes in a format of docs/formats.md, such as Debezium's JSON";
  private static final String UNWRAP = "Unwrap the records, and apply them again";

  private static final Set<String> MAXWELL =
      names(
          "database table type ts xid xoffset commit position gtid server_id thread_id schema_id"
              + " query primary_key primary_key_columns data old def sql push_ts comment");
  private static final Set<String> KAFKA_RECORD =
      names("key value offset timestamp timestampType headers partition topic metadata");
  private static final Set<String> CHANGEFEED =
      names("after before key updated topic mvcc_timestamp");
  private static final Set<String> AVRO_TYPES =
      names("string int long float double boolean bytes array map");

  /** A record is tested only if it has the field, so that an ordinary row costs little. */
  private record Format(String field, String name, String advice, Predicate<Fields> test) {}

  private static final Map<String, List<Format>> BY_FIELD =
      Stream.of(
              other(
                  "database",
                  "a Maxwell record",
                  r ->
                      r.hasOnly(MAXWELL)
                          && has(r, "type", "ts")
                          && (r.object("data") != null || r.has("sql"))),
              other("isDdl", "a Canal record", r -> has(r, "type", "table")),
              other(
                  "op_type",
                  "a GoldenGate record",
                  r -> r.has("table") && (has(r, "op_ts", "current_ts") || hasImage(r))),
              other(
                  "dynamodb",
                  "a DynamoDB stream record",
                  r -> r.section("dynamodb").has("Keys") || has(r, "eventName", "eventID")),
              other("Keys", "a DynamoDB export", r -> r.has("NewImage") || r.has("OldImage")),
              other("Item", "a DynamoDB export", r -> r.size() == 1 && r.object("Item") != null),
              other(
                  "operationType",
                  "a MongoDB change stream event",
                  r -> r.object("ns") != null || r.object("documentKey") != null),
              other("source_metadata", "a Datastream event", r -> has(r, "payload", "read_method")),
              other("_airbyte_data", "an Airbyte record", r -> true),
              other(
                  "record",
                  "a Singer or Airbyte message",
                  r ->
                      r.text("type").equals("RECORD")
                          && (r.has("stream") || r.section("record").has("stream"))),
              other("old_record", "a Supabase event", r -> has(r, "type", "table", "schema")),
              other("beforeData", "a Qlik Replicate record", r -> has(r, "data", "headers")),
              other("magic", "a Qlik Replicate record", r -> r.text("magic").equals("atMSG")),
              other(
                  "after",
                  "an envelope without op, such as a CockroachDB changefeed record",
                  r ->
                      r.hasOnly(CHANGEFEED)
                          && (r.object("after") != null
                              || (r.value("after") == null
                                  && (r.size() == 1 || r.has("updated") || hasImage(r))))),
              other(
                  "op",
                  "a Flink changelog record",
                  r -> r.size() == 2 && r.object("data") != null && r.text("op").matches("[+-].")),
              new Format(
                  "specversion",
                  "a CloudEvents event",
                  "Set the connector's value.converter to JsonConverter, and take a new snapshot",
                  r -> has(r, "id", "source", "type")),
              wrapper("kinesis", "a Kinesis record", r -> r.section("kinesis").has("data")),
              wrapper("PartitionKey", "a Kinesis record", r -> has(r, "Data", "SequenceNumber")),
              wrapper("TopicArn", "an SNS notification", r -> has(r, "Type", "Message")),
              new Format(
                  "value",
                  "a Kafka record in a wrapper, as Aiven's and other S3 sinks write it",
                  "Have the sink write only the values (for Aiven, format.output.envelope=false),"
                      + " or each record with its topic, partition, offset, key and value",
                  ForeignFormats::isKafkaRecord),
              holder("value"),
              holder("payload"),
              holder("data"),
              holder("message"),
              holder("body"),
              holder("Body"),
              holder("detail"))
          .collect(Collectors.groupingBy(Format::field));

  private ForeignFormats() {}

  /** Why an object that is in none of the formats is no flat row either, or null if it is one. */
  static @Nullable Unreadable refusal(Fields record) {
    for (int i = 0; i < record.size(); i++) {
      for (Format format : BY_FIELD.getOrDefault(record.name(i), List.of())) {
        if (format.test().test(record)) {
          return new Unreadable(
              Reason.UNREADABLE,
              "it is " + format.name() + ", which Tailrace does not read",
              format.advice());
        }
      }
    }
    return null;
  }

  /** Whether an envelope is in Avro's JSON, which wraps each nullable value in its type's name. */
  static boolean isAvroEnvelope(Fields envelope) {
    return envelope.section("source").object("table") != null
        || isAvroImage(envelope.object("after"))
        || isAvroImage(envelope.object("before"));
  }

  private static boolean isAvroImage(@Nullable Fields image) {
    return image != null
        && image.size() == 1
        && image.name(0).endsWith(".Value")
        && image.value(0) instanceof Fields;
  }

  /** Whether a flat row has objects, and all are Avro's unions. One of a declared column is not. */
  static boolean isAvroRow(Fields row, Predicate<String> isDeclared) {
    boolean any = false;
    for (int i = 0; i < row.size(); i++) {
      if (row.value(i) instanceof Fields union) {
        if (union.size() != 1
            || !AVRO_TYPES.contains(union.name(0))
            || isDeclared.test(row.name(i))) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }

  static Unreadable avroJson() {
    return new Unreadable(
        Reason.UNREADABLE,
        "it is Avro's JSON, as kafka-avro-console-consumer prints it, with values wrapped in the"
            + " names of their types",
        "Have the connector write with JsonConverter. If these are columns of a flat row, declare"
            + " them as json in the rules, then run `tailrace replay`");
  }

  /** A table of settings also has the columns key and value, but no offset or key with fields. */
  private static boolean isKafkaRecord(Fields record) {
    if (!record.hasOnly(KAFKA_RECORD)) {
      return false;
    }
    Object value = record.value("value");
    boolean placed =
        (record.value("offset") instanceof Long && record.size() > 2)
            || record.section("metadata").has("offset");
    boolean holdsRow =
        value instanceof Fields
            || (value instanceof String text && text.startsWith("{"))
            || (value == null && (record.has("key") || record.has("headers")));
    return isChange(value) || (holdsRow && (placed || record.object("key") != null));
  }

  private static boolean isChange(@Nullable Object json) {
    if (json instanceof String text && text.startsWith("{") && text.contains("\"source\"")) {
      try {
        return isChange(JsonValues.parse(text));
      } catch (InvalidValue e) {
        return false;
      }
    }
    return json instanceof Fields inner
        && ((DebeziumFormat.isEnvelope(inner) && inner.section("source").has("connector"))
            || DmsJsonFormat.isRecord(inner)
            || (Wal2JsonFormat.isMessage(inner) && inner.has("columns"))
            || (inner.object("schema") != null && isChange(inner.value("payload"))));
  }

  private static Format holder(String field) {
    return wrapper(
        field,
        "a wrapper with a change record in its field " + field,
        record -> isChange(record.value(field)));
  }

  private static Format wrapper(String field, String name, Predicate<Fields> test) {
    return new Format(field, name, UNWRAP, test);
  }

  private static Format other(String field, String name, Predicate<Fields> test) {
    return new Format(field, name, USE_ANOTHER, test);
  }

  private static boolean hasImage(Fields record) {
    return record.object("before") != null || record.object("after") != null;
  }

  private static boolean has(Fields record, String... names) {
    return Stream.of(names).allMatch(record::has);
  }

  private static Set<String> names(String spaced) {
    return Set.of(spaced.split(" "));
  }
}
