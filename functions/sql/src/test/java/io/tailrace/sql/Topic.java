package io.tailrace.sql;

import io.tailrace.model.Json;
import io.tailrace.testing.KafkaRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes one table's records as Debezium's PostgreSQL connector would. Each record is a transaction
 * of its own, one step further in the log and on the clock, unless a test moves them.
 */
final class Topic {
  /** Whose source block the records have. */
  enum Connector {
    POSTGRES,
    MYSQL,
    /** From 11.4 on, with a GTID and no position. */
    MARIADB,
    SQL_SERVER,
    ORACLE,
    DB2,
    UNKNOWN
  }

  static final String TOASTED = "__debezium_unavailable_value";
  static final long START_MILLIS = 1_767_225_600_000L;

  private final String schema;
  private final String table;
  private final List<String> key;
  private final Map<Integer, Long> offsets = new HashMap<>();
  private List<ObjectNode> fields;
  private String server = "cdc";
  private int partition;
  private long lsn = 1000;
  private long millis = START_MILLIS;
  private long emittedNanos = START_MILLIS * 1_000_000 + 1;
  private boolean held;
  private Connector connector = Connector.POSTGRES;
  private String suffix = "";
  private int statement;
  private long snapshotSkew;

  /** A column is {@code name:type}, then any more members of its schema, as in {@link #columns}. */
  Topic(String qualifiedName, List<String> key, String... columns) {
    schema = qualifiedName.substring(0, qualifiedName.indexOf('.'));
    table = qualifiedName.substring(schema.length() + 1);
    this.key = key;
    columns(columns);
  }

  static Topic keyed(String table, String... otherColumns) {
    List<String> columns = new ArrayList<>(List.of("id:int32"));
    columns.addAll(List.of(otherColumns));
    return new Topic("shop." + table, List.of("id"), columns.toArray(String[]::new));
  }

  /** For example {@code "region:string:'default':'U'"}. */
  Topic columns(String... columns) {
    fields = new ArrayList<>();
    for (String column : columns) {
      String[] parts = column.split(":", 3);
      String more = parts.length > 2 ? parts[2].replace('\'', '"') : "";
      ObjectNode field = (ObjectNode) Json.MAPPER.readTree("{" + more + "}");
      fields.add(field.put("field", parts[0]).put("type", parts[1]).put("optional", true));
    }
    return this;
  }

  /** The next record stands at this place in the log, at the time that goes with it. */
  Topic at(long place) {
    lsn = place;
    millis = START_MILLIS + place;
    held = true;
    return this;
  }

  /** The next record stands at this place and this many milliseconds after the start. */
  Topic at(long place, long time) {
    at(place).millis = START_MILLIS + time;
    return this;
  }

  /** The next record shares the position of the last. */
  Topic again() {
    held = true;
    return this;
  }

  /** The next record is another statement of the last one's transaction. */
  Topic then() {
    statement++;
    return again();
  }

  Topic from(Connector chosen) {
    connector = chosen;
    return this;
  }

  /** Snapshots state a source time that is so many milliseconds ahead. */
  Topic withSnapshotSkew(long skew) {
    snapshotSkew = skew;
    return this;
  }

  /** Later records go to a topic whose name does not give the table's. */
  Topic renamed() {
    suffix += "_v2";
    return this;
  }

  Topic onPartition(int number) {
    partition = number;
    return this;
  }

  Topic onServer(String name) {
    server = name;
    return this;
  }

  Topic recreated() {
    offsets.clear();
    return this;
  }

  long millis() {
    return millis;
  }

  KafkaRecord insert(Object... row) {
    return record("c", "false", null, row, Map.of());
  }

  /** The place is one of Debezium's: first, true, last or incremental. */
  KafkaRecord snapshot(String place, Object... row) {
    return record("r", place, null, row, Map.of());
  }

  KafkaRecord update(Object... row) {
    return record("u", "false", null, row, Map.of());
  }

  KafkaRecord updateFrom(List<?> before, Object... row) {
    return record("u", "false", before.toArray(), row, Map.of());
  }

  /** Columns that are not given are null, as under the default replica identity. */
  KafkaRecord delete(Object... before) {
    return record("d", "false", before, null, Map.of());
  }

  KafkaRecord tombstone(Object... row) {
    return new KafkaRecord(topic(), partition, nextOffset(partition), keyJson(row), null, Map.of());
  }

  KafkaRecord truncate() {
    return record("t", "false", null, null, Map.of());
  }

  /** The first half of a key change. */
  KafkaRecord leave(int oldId, int newId) {
    return leaveAs(new Object[] {oldId}, newId);
  }

  /** The first half of a key change, with as much of the old row as the source logs. */
  KafkaRecord leaveAs(Object[] old, int newId) {
    return record("d", "false", old, null, Map.of("__debezium.newkey", "{\"id\":" + newId + "}"));
  }

  /** The second half of a key change. */
  KafkaRecord arrive(int oldId, Object... row) {
    return again()
        .record("c", "false", null, row, Map.of("__debezium.oldkey", "{\"id\":" + oldId + "}"));
  }

  /** The same change as a restarted connector sends it: later, and at a new offset. */
  KafkaRecord repeat(KafkaRecord record, String run) {
    String value = record.value();
    if (value != null) {
      ObjectNode json = (ObjectNode) Json.MAPPER.readTree(value);
      ((ObjectNode) json.get("payload")).put("ts_ns", nextEmission());
      value = json.toString();
    }
    Map<String, String> headers = new HashMap<>(record.headers());
    if (run != null) {
      headers.put("__debezium.context.runId", run);
    }
    return new KafkaRecord(
        topic(), record.partition(), nextOffset(record.partition()), record.key(), value, headers);
  }

  /** Lets time pass at the connector, as a restart does. */
  Topic pause(long seconds) {
    emittedNanos += seconds * 1_000_000_000;
    return this;
  }

  private KafkaRecord record(
      String op, String snapshot, Object[] before, Object[] after, Map<String, String> headers) {
    if (!held) {
      lsn += 10;
      millis += 10;
    }
    held = false;
    ObjectNode value = Json.MAPPER.createObjectNode();
    ArrayNode parts =
        value
            .putObject("schema")
            .put("type", "struct")
            .put("name", topic() + ".Envelope")
            .putArray("fields");
    for (String image : List.of("before", "after")) {
      parts
          .addObject()
          .put("type", "struct")
          .put("optional", true)
          .put("field", image)
          .putArray("fields")
          .addAll(fields);
    }
    ObjectNode payload = value.putObject("payload");
    payload.set("before", before == null ? null : row(before, null));
    payload.set("after", after == null ? null : row(after, null));
    ObjectNode source =
        payload
            .putObject("source")
            .put("name", server)
            .put("ts_ms", millis + (op.equals("r") ? snapshotSkew : 0))
            .put("snapshot", snapshot)
            .put("db", "app")
            .put("schema", schema)
            .put("table", table);
    describePlace(source, snapshot);
    payload.put("op", op).put("ts_ns", nextEmission());
    String keyJson = keyJson(after != null ? after : before);
    return new KafkaRecord(
        topic(), partition, nextOffset(partition), keyJson, value.toString(), headers);
  }

  private void describePlace(ObjectNode source, String snapshot) {
    boolean streamed = snapshot.equals("false");
    boolean incremental = snapshot.equals("incremental");
    switch (connector) {
      case POSTGRES -> {
        String commit = streamed || incremental ? "\"" + lsn + "\"" : "null";
        source.put("connector", "postgresql").put("sequence", "[%s,\"%d\"]".formatted(commit, lsn));
        source.put("lsn", incremental ? null : Long.valueOf(lsn));
      }
      case MYSQL, MARIADB -> {
        boolean byGtid = connector == Connector.MARIADB && streamed;
        source.put("connector", "mysql").put("file", "binlog.000001").put("pos", byGtid ? 0 : lsn);
        source.put("gtid", byGtid ? "0-1-" + lsn : null).put("row", statement % 2);
      }
      case SQL_SERVER, DB2 -> {
        source.put("connector", connector == Connector.DB2 ? "db2" : "sqlserver");
        source.put("commit_lsn", "00000027:%08x:ffff".formatted(lsn));
        source.put("change_lsn", streamed ? "00000027:%08x:%04x".formatted(lsn, statement) : null);
      }
      case ORACLE -> {
        source.put("connector", "oracle").put("scn", "" + lsn).put("commit_scn", "" + lsn);
        source.put("rs_id", streamed ? "0x000024.%08x.0010".formatted(statement) : null);
      }
      case UNKNOWN -> source.put("connector", "unknown");
    }
  }

  private long nextEmission() {
    emittedNanos = Math.max(emittedNanos + 2000, millis * 1_000_000 + 1);
    return emittedNanos;
  }

  private long nextOffset(int number) {
    return offsets.merge(number, 1L, Long::sum) - 1;
  }

  private String topic() {
    return server + "." + schema + "." + table + suffix;
  }

  private String keyJson(Object[] row) {
    if (key.isEmpty() || row == null) {
      return null;
    }
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode keyFields = json.putObject("schema").put("type", "struct").putArray("fields");
    fields.stream()
        .filter(field -> key.contains(field.get("field").stringValue()))
        .forEach(keyFields::add);
    json.set("payload", row(row, key));
    return json.toString();
  }

  private ObjectNode row(Object[] values, List<String> only) {
    ObjectNode row = Json.MAPPER.createObjectNode();
    for (int i = 0; i < fields.size(); i++) {
      String name = fields.get(i).get("field").stringValue();
      if (only == null || only.contains(name)) {
        row.putPOJO(name, i < values.length ? values[i] : null);
      }
    }
    return row;
  }
}
