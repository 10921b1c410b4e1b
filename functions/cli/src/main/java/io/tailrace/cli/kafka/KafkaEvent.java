package io.tailrace.cli.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.Json;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Some Kafka records, and the event in which Lambda would hand them to a function. */
public record KafkaEvent(List<ConsumerRecord<byte[], byte[]>> records, byte[] json) {
  /** Lambda's 6 MB, less room for what surrounds the records. */
  private static final int MOST_RECORD_BYTES = 6 * 1024 * 1024 - 64 * 1024;

  /** Cuts records into events, in order. A record over the size limit gets an event of its own. */
  public static List<KafkaEvent> cut(
      Iterable<ConsumerRecord<byte[], byte[]>> records, int mostRecords) {
    List<KafkaEvent> events = new ArrayList<>();
    Batch batch = new Batch();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      byte[] entry = entry(record);
      if (!batch.records.isEmpty()
          && (batch.records.size() == mostRecords
              || batch.bytes + entry.length > MOST_RECORD_BYTES)) {
        events.add(batch.event());
        batch = new Batch();
      }
      batch.add(record, entry);
    }
    if (!batch.records.isEmpty()) {
      events.add(batch.event());
    }
    return events;
  }

  private static byte[] entry(ConsumerRecord<byte[], byte[]> record) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(bytes)) {
      json.writeStartObject()
          .writeStringProperty("topic", record.topic())
          .writeNumberProperty("partition", record.partition())
          .writeNumberProperty("offset", record.offset())
          .writeNumberProperty("timestamp", record.timestamp())
          .writeStringProperty("timestampType", record.timestampType().name());
      writeBase64(json, "key", record.key());
      writeBase64(json, "value", record.value());
      json.writeArrayPropertyStart("headers");
      for (Header header : record.headers()) {
        json.writeStartObject().writeArrayPropertyStart(header.key());
        for (byte each : header.value() == null ? new byte[0] : header.value()) {
          json.writeNumber(each);
        }
        json.writeEndArray().writeEndObject();
      }
      json.writeEndArray().writeEndObject();
    }
    return bytes.toByteArray();
  }

  private static void writeBase64(JsonGenerator json, String name, byte @Nullable [] bytes) {
    if (bytes != null) {
      byte[] text = Base64.getEncoder().encode(bytes);
      json.writeName(name).writeRawUTF8String(text, 0, text.length);
    }
  }

  private static final class Batch {
    final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    final Map<String, List<byte[]>> entriesByPartition = new LinkedHashMap<>();
    int bytes;

    void add(ConsumerRecord<byte[], byte[]> record, byte[] entry) {
      records.add(record);
      entriesByPartition
          .computeIfAbsent(record.topic() + "-" + record.partition(), unused -> new ArrayList<>())
          .add(entry);
      bytes += entry.length + 1;
    }

    /** Kafka allows no character in a topic's name that JSON would escape. */
    KafkaEvent event() {
      ByteArrayOutputStream json = new ByteArrayOutputStream(bytes + 1024);
      String opening = "{\"eventSource\":\"SelfManagedKafka\",\"records\":{";
      for (Map.Entry<String, List<byte[]>> partition : entriesByPartition.entrySet()) {
        json.writeBytes((opening + "\"" + partition.getKey() + "\":").getBytes(UTF_8));
        char separator = '[';
        for (byte[] entry : partition.getValue()) {
          json.write(separator);
          json.writeBytes(entry);
          separator = ',';
        }
        opening = "],";
      }
      json.writeBytes("]}}".getBytes(UTF_8));
      return new KafkaEvent(records, json.toByteArray());
    }
  }
}
