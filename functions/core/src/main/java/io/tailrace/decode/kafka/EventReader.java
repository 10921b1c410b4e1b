package io.tailrace.decode.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.connect.ContentReader;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the records of one Lambda event, without decoding their keys and values. */
final class EventReader {
  private enum Member {
    TOPIC,
    PARTITION,
    OFFSET,
    TIMESTAMP,
    KEY,
    VALUE,
    HEADERS,
    KEY_SCHEMA,
    VALUE_SCHEMA
  }

  private static final List<Member> MEMBERS = List.of(Member.values());
  private static final byte[][] MEMBER_NAMES =
      Stream.of(
              "topic",
              "partition",
              "offset",
              "timestamp",
              "key",
              "value",
              "headers",
              "keySchemaMetadata",
              "valueSchemaMetadata")
          .map(name -> name.getBytes(UTF_8))
          .toArray(byte[][]::new);
  private static final byte[][] RECORDS = {"records".getBytes(UTF_8)};

  /** A value and its JSON. The next record nearly always repeats it. */
  private record Seen<T>(T value, byte[] json) {}

  private final EventScanner scanner;
  private final ContentReader keys;
  private final ContentReader values;
  private Seen<String> topic = new Seen<>("", new byte[0]);
  private Seen<List<Message.Header>> headers = new Seen<>(List.of(), new byte[0]);

  EventReader(InputStream event, ContentReader keys, ContentReader values) {
    this.keys = keys;
    this.values = values;
    scanner = new EventScanner(event);
  }

  void forEachRecord(Consumer<EventRecord> action) {
    if (!scanner.isAt('{')) {
      throw new NotAKafkaEvent("it is not a JSON object");
    }
    boolean hasRecords = false;
    for (boolean more = scanner.enter('{', '}'); more; more = scanner.next('}')) {
      if (scanner.name(RECORDS) == 0 && scanner.isAt('{')) {
        hasRecords = true;
        readPartitions(action);
      } else {
        scanner.skipValue();
      }
    }
    scanner.expectEnd();
    if (!hasRecords) {
      throw new NotAKafkaEvent("it has no object named records");
    }
  }

  private void readPartitions(Consumer<EventRecord> action) {
    for (boolean more = scanner.enter('{', '}'); more; more = scanner.next('}')) {
      scanner.name();
      for (boolean any = scanner.enter('[', ']'); any; any = scanner.next(']')) {
        action.accept(readRecord());
      }
    }
  }

  EventRecord readRecord() {
    scanner.forgetPassed();
    int from = scanner.position();
    EventRecord record = new EventRecord(scanner.placeInEvent());
    if (scanner.isAt('{')) {
      for (boolean more = scanner.enter('{', '}'); more; more = scanner.next('}')) {
        int member = scanner.name(MEMBER_NAMES);
        if (member < 0) {
          scanner.skipValue();
        } else {
          readMember(MEMBERS.get(member), record);
        }
      }
    } else {
      scanner.skipValue();
    }

    if (record.fault == null && (record.offset < 0 || record.topic.isEmpty())) {
      record.fault = new InvalidValue("it lacks a topic or an offset");
    }
    record.verbatim = record.fault == null ? null : scanner.copy(from, scanner.end());
    return record;
  }

  private void readMember(Member member, EventRecord record) {
    try {
      switch (member) {
        case TOPIC -> record.topic = readTopic();
        case PARTITION -> record.partition = (int) JsonValues.count(scanner.value());
        case OFFSET -> record.offset = offset(scanner.value());
        case TIMESTAMP -> record.timestamp = JsonValues.count(scanner.value());
        case KEY -> record.key = RawContent.scan(scanner, keys);
        case VALUE -> record.value = RawContent.scan(scanner, values);
        case HEADERS -> record.addHeaders(readHeaders());
        case KEY_SCHEMA -> record.addHeaders(readSchemaMetadata("key"));
        case VALUE_SCHEMA -> record.addHeaders(readSchemaMetadata("value"));
      }
    } catch (InvalidValue e) {
      record.fault = e;
    }
  }

  private static long offset(@Nullable Object json) {
    long offset = JsonValues.count(json);
    return offset > 0 || String.valueOf(json).equals("0") ? offset : -1;
  }

  private String readTopic() {
    int from = scanner.position();
    if (!scanner.skipRepeat(topic.json())) {
      topic =
          new Seen<>(
              scanner.value() instanceof String name ? name : "",
              scanner.copy(from, scanner.end()));
    }
    return topic.value();
  }

  private List<Message.Header> readHeaders() {
    int from = scanner.position();
    if (!scanner.skipRepeat(headers.json())) {
      List<Message.Header> read = new ArrayList<>();
      for (Object entry : JsonValues.items(scanner.value())) {
        if (entry instanceof Fields named) {
          for (int i = 0; i < named.size(); i++) {
            read.add(new Message.Header(named.name(i), headerBytes(named.value(i))));
          }
        }
      }
      headers = new Seen<>(read, scanner.copy(from, scanner.end()));
    }
    return headers.value();
  }

  /** A trigger that reads the registry itself takes the prefix off, and gives the id here. */
  private List<Message.Header> readSchemaMetadata(String part) {
    Object id =
        scanner.value() instanceof Fields metadata && !metadata.text("dataFormat").equals("JSON")
            ? metadata.value("schemaId")
            : null;
    return id == null
        ? List.of()
        : List.of(new Message.Header(SchemaHeaders.lambdaHeader(part), headerBytes(id)));
  }

  private static byte @Nullable [] headerBytes(@Nullable Object json) {
    if (!(json instanceof List<?> numbers)) {
      return json == null ? null : JsonValues.text(json).getBytes(UTF_8);
    }
    byte[] bytes = new byte[numbers.size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = numbers.get(i) instanceof Long number ? number.byteValue() : 0;
    }
    return bytes;
  }
}
