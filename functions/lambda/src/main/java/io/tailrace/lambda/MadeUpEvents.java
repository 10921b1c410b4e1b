package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The Kafka events of one made-up table, as Debezium would send them. They vary widely, because the
 * compiler leaves out each branch that it has not seen taken, and starts again when one is.
 */
final class MadeUpEvents {
  /**
   * Few, so that what runs once for each batch stays with the quick compiler. The other would take
   * long over that code, and begin again as soon as it met a real database.
   */
  private static final List<Integer> SIZES = List.of(1, 900, 3, 900);

  private static final int SNAPSHOT_ROWS = 100;

  private static final long START_MILLIS = 1_767_225_600_000L;

  private final String connector;
  private final boolean withSchemas;
  private final String table;
  private final String topic;
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<ObjectNode> rows = new ArrayList<>();
  private long offset;

  /** The row whose tombstone is still to come. */
  private @Nullable ObjectNode deleted;

  private MadeUpEvents(String connector, boolean withSchemas) {
    this.connector = connector;
    this.withSchemas = withSchemas;
    table = connector + (withSchemas ? "_typed" : "_plain");
    topic = "warm_up.made_up." + table;
  }

  static List<byte[]> all() {
    List<byte[]> events = new ArrayList<>();
    for (String connector : List.of("mysql", "postgresql")) {
      for (boolean withSchemas : List.of(true, false)) {
        SIZES.stream().map(new MadeUpEvents(connector, withSchemas)::event).forEach(events::add);
      }
    }
    return events;
  }

  private byte[] event(int changes) {
    ObjectNode event = object().put("eventSource", withSchemas ? "SelfManagedKafka" : "aws:kafka");
    ArrayNode records = event.putObject("records").putArray(topic + "-0");
    for (int i = 0; i < changes; i++) {
      if (deleted != null) {
        add(records, deleted, null);
        deleted = null;
      }
      // Ending with a delete leaves its tombstone to the next event, as a full batch can.
      int draw = i == changes - 1 ? 9 : random.nextInt(10);
      if (draw < 6 || rows.isEmpty()) {
        ObjectNode row = MadeUpRows.row(offset + 1, random);
        rows.add(row);
        add(records, row, envelope(offset < SNAPSHOT_ROWS && withSchemas ? "r" : "c", null, row));
      } else if (draw < 9) {
        int place = random.nextInt(rows.size());
        ObjectNode row = MadeUpRows.row(rows.get(place).get("id").asLong(), random);
        ObjectNode old = rows.set(place, row);
        add(records, row, envelope("u", connector.equals("mysql") ? old : null, row));
      } else {
        deleted = rows.remove(random.nextInt(rows.size()));
        add(records, deleted, envelope("d", deleted, null));
      }
    }
    return Json.MAPPER.writeValueAsBytes(event);
  }

  private ObjectNode envelope(String op, @Nullable ObjectNode before, @Nullable ObjectNode after) {
    ObjectNode envelope = object().set("before", before).set("after", after);
    envelope.set("source", source(op.equals("r")));
    return withTimes(envelope.putNull("transaction").put("op", op));
  }

  private ObjectNode source(boolean snapshot) {
    ObjectNode source =
        withTimes(
                object()
                    .put("version", "3.0.0.Final")
                    .put("connector", connector)
                    .put("name", "warm_up"))
            .put("snapshot", String.valueOf(snapshot))
            .put("db", "made_up")
            .put("table", table);
    long place = snapshot ? 0 : offset;
    long transaction = withSchemas ? place : place / 3;
    if (connector.equals("mysql")) {
      return source
          .putNull("sequence")
          .put("server_id", snapshot ? 0 : 1)
          .put(
              "gtid",
              withSchemas ? null : "3e11fa47-71ca-11e1-9e33-c80aa9429562:" + (1 + transaction))
          .put("file", "mysql-bin.00000" + (1 + transaction / 1_000))
          .put("pos", 157 + transaction % 1_000 * 600)
          .put("row", withSchemas ? 0 : place % 3)
          .put("thread", 24)
          .putNull("query");
    }
    long lsn = 24_000_000 + place * 600;
    return source
        .put("sequence", "[\"%d\",\"%d\"]".formatted(23_999_000 + transaction * 600, lsn))
        .put("schema", "made_up")
        .put("txId", 750 + transaction)
        .put("lsn", lsn)
        .putNull("xmin");
  }

  private ObjectNode withTimes(ObjectNode node) {
    // Neighbours often share their time, and so do a snapshot and the first changes after it.
    long millis = START_MILLIS + Math.max(0, offset - 2 * SNAPSHOT_ROWS) / 3 * 7;
    return node.put("ts_ms", millis).put("ts_us", millis * 1_000).put("ts_ns", millis * 1_000_000);
  }

  private void add(ArrayNode records, ObjectNode row, @Nullable ObjectNode value) {
    ObjectNode key = object().set("id", row.get("id"));
    ObjectNode record =
        records
            .addObject()
            .put("topic", topic)
            .put("partition", 0)
            .put("offset", offset)
            .put("timestamp", START_MILLIS + offset * 7)
            .put("timestampType", "CREATE_TIME")
            .put("key", message(key, "Key"));
    if (value != null) {
      record.put("value", message(value, "Envelope"));
    }
    ArrayNode headers = record.putArray("headers");
    if (withSchemas) {
      addHeader(headers, "__debezium.context.connectorLogicalName", "warm_up");
      addHeader(headers, "__debezium.context.taskId", "0");
      addHeader(headers, "__debezium.context.connectorName", connector);
      addHeader(headers, "__debezium.context.runId", "019b76da-a800-7000-8000-000000000000");
    }
    offset++;
  }

  private static void addHeader(ArrayNode headers, String name, String value) {
    ArrayNode bytes = headers.addObject().putArray(name);
    for (byte each : value.getBytes(UTF_8)) {
      bytes.add(each);
    }
  }

  private byte[] message(ObjectNode payload, String kind) {
    if (!withSchemas) {
      return Json.MAPPER.writeValueAsBytes(payload);
    }
    ObjectNode schema = kind.equals("Key") ? MadeUpRows.keySchema() : envelopeSchema();
    return Json.MAPPER.writeValueAsBytes(
        object().set("schema", schema.put("name", topic + "." + kind)).set("payload", payload));
  }

  /** Only the rows' types are ever read from it. */
  private static ObjectNode envelopeSchema() {
    ObjectNode schema = object().put("type", "struct");
    schema
        .putArray("fields")
        .add(MadeUpRows.schema().put("field", "before"))
        .add(MadeUpRows.schema().put("field", "after"));
    return schema;
  }

  private static ObjectNode object() {
    return Json.MAPPER.createObjectNode();
  }
}
