package io.tailrace.sql;

import io.tailrace.model.Json;
import io.tailrace.testing.KafkaRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A model of a MySQL database of whole numbers, with the records that Debezium would send of it.
 */
final class MigratingSource {
  static final int PARTITIONS = 3;

  /** A table's columns beside its id, and its rows by id. */
  record Contents(List<String> columns, NavigableMap<Integer, Map<String, Integer>> rows) {}

  final Map<String, Contents> tables = new TreeMap<>();
  final List<KafkaRecord> records = new ArrayList<>();
  private final Map<String, Long> offsets = new HashMap<>();
  private long place = 1000;
  private boolean keyed = true;

  MigratingSource keyless() {
    keyed = false;
    return this;
  }

  /** The records since the last call. */
  List<KafkaRecord> take() {
    List<KafkaRecord> taken = List.copyOf(records);
    records.clear();
    return taken;
  }

  MigratingSource create(String table, String... columns) {
    tables.put(table, new Contents(new ArrayList<>(List.of(columns)), new TreeMap<>()));
    String list =
        Stream.of(columns).map(column -> ", " + column + " int").collect(Collectors.joining());
    return ddl("CREATE", table, "CREATE TABLE %s (id int PRIMARY KEY%s)".formatted(table, list));
  }

  MigratingSource drop(String table) {
    tables.remove(table);
    return ddl("DROP", table, "DROP TABLE `shop`.`%s`".formatted(table));
  }

  MigratingSource dropDatabase() {
    tables.clear();
    ObjectNode value = envelope(null).put("databaseName", "shop").put("ddl", "DROP SCHEMA shop");
    value.putArray("tableChanges");
    return send("cdc", 0, "{\"databaseName\":\"shop\"}", value);
  }

  MigratingSource createIfAbsent(String table) {
    tables.putIfAbsent(table, new Contents(new ArrayList<>(), new TreeMap<>()));
    return ddl("CREATE", table, "CREATE TABLE IF NOT EXISTS " + table + " (id int PRIMARY KEY)");
  }

  MigratingSource renameTable(String former, String name) {
    tables.put(name, tables.remove(former));
    return ddl("ALTER", name, "RENAME TABLE %s TO %s".formatted(former, name));
  }

  MigratingSource add(String table, String column, Integer fill) {
    tables.get(table).columns().add(column);
    tables.get(table).rows().values().forEach(row -> row.put(column, fill));
    return alter(table, "ADD " + column + " int DEFAULT " + fill);
  }

  MigratingSource dropColumn(String table, String column) {
    tables.get(table).columns().remove(column);
    tables.get(table).rows().values().forEach(row -> row.remove(column));
    return alter(table, "DROP COLUMN " + column);
  }

  /** Renames columns, all at once. */
  MigratingSource rename(String table, Map<String, String> names) {
    tables.get(table).columns().replaceAll(column -> names.getOrDefault(column, column));
    tables
        .get(table)
        .rows()
        .replaceAll(
            (id, row) -> {
              Map<String, Integer> renamed = new HashMap<>();
              row.forEach(
                  (column, value) -> renamed.put(names.getOrDefault(column, column), value));
              return renamed;
            });
    return alter(
        table,
        new TreeMap<>(names)
            .entrySet().stream()
                .map(name -> "RENAME COLUMN %s TO %s".formatted(name.getKey(), name.getValue()))
                .collect(Collectors.joining(", ")));
  }

  /** Sends an ALTER, and leaves it to the caller to change the model. */
  MigratingSource alter(String table, String clauses) {
    return ddl("ALTER", table, "ALTER TABLE " + table + " " + clauses);
  }

  /** Inserts or updates a row, giving its columns this value, the next and so on. */
  MigratingSource put(String table, int id, int value) {
    Contents contents = tables.get(table);
    Map<String, Integer> row = new HashMap<>();
    contents.columns().forEach(column -> row.put(column, value + row.size()));
    Map<String, Integer> old = contents.rows().put(id, row);
    return change(table, id, old == null ? "c" : "u", old, row);
  }

  MigratingSource delete(String table, int id) {
    Map<String, Integer> old = tables.get(table).rows().remove(id);
    return old == null ? this : change(table, id, "d", old, null);
  }

  MigratingSource truncate(String table) {
    tables.get(table).rows().clear();
    return send("cdc.shop." + table, 0, null, envelope(table).put("op", "t"));
  }

  /** Reads these tables' rows at one place in the log, as a consistent snapshot does. */
  MigratingSource snapshot(String... names) {
    return read("true", names);
  }

  MigratingSource incrementalSnapshot(String... names) {
    return read("incremental", names);
  }

  private MigratingSource read(String phase, String... names) {
    long start = place + 10;
    for (String table : names) {
      for (Map.Entry<Integer, Map<String, Integer>> row : tables.get(table).rows().entrySet()) {
        ObjectNode value = envelope(table).put("op", "r");
        value
            .withObjectProperty("source")
            .put("snapshot", phase)
            .put("pos", phase.equals("true") ? start : place);
        value.set("after", image(table, row.getKey(), row.getValue()));
        send(
            "cdc.shop." + table, row.getKey() % PARTITIONS, "{\"id\":" + row.getKey() + "}", value);
      }
    }
    return this;
  }

  String select(String table) {
    return "SELECT id%s FROM %s"
        .formatted(
            tables.get(table).columns().stream()
                .map(column -> ", " + column)
                .collect(Collectors.joining()),
            table);
  }

  /** What {@link #select} must find, in the form of {@link Copy#rows}. */
  List<String> rows(String table) {
    Contents contents = tables.get(table);
    return contents.rows().entrySet().stream()
        .map(
            row ->
                row.getKey()
                    + contents.columns().stream()
                        .map(column -> "|" + row.getValue().get(column))
                        .collect(Collectors.joining()))
        .sorted()
        .toList();
  }

  private MigratingSource change(
      String table, int id, String op, Map<String, Integer> before, Map<String, Integer> after) {
    ObjectNode value = envelope(table).put("op", op);
    value.set("before", image(table, id, before));
    value.set("after", image(table, id, after));
    return send("cdc.shop." + table, id % PARTITIONS, keyed ? "{\"id\":" + id + "}" : null, value);
  }

  private ObjectNode image(String table, int id, Map<String, Integer> row) {
    if (row == null) {
      return null;
    }
    ObjectNode image = Json.MAPPER.createObjectNode().put("id", id);
    tables.get(table).columns().forEach(column -> image.put(column, row.get(column)));
    return image;
  }

  MigratingSource ddl(String type, String table, String text) {
    ObjectNode value = envelope(table).put("databaseName", "shop").put("ddl", text);
    ObjectNode change =
        value
            .putArray("tableChanges")
            .addObject()
            .put("type", type)
            .put("id", "\"shop\".\"" + table + "\"");
    if (tables.containsKey(table)) {
      ArrayNode columns = change.putObject("table").putArray("columns");
      columns.addObject().put("name", "id").put("typeName", "INT");
      tables
          .get(table)
          .columns()
          .forEach(
              name ->
                  columns
                      .addObject()
                      .put("name", name)
                      .put("typeName", "INT")
                      .put("optional", true));
    }
    return send("cdc", 0, "{\"databaseName\":\"shop\"}", value);
  }

  private ObjectNode envelope(String table) {
    place += 10;
    ObjectNode value =
        Json.MAPPER.createObjectNode().put("ts_ns", (Topic.START_MILLIS + place) * 1_000_000 + 1);
    ObjectNode source =
        value
            .putObject("source")
            .put("connector", "mysql")
            .put("name", "cdc")
            .put("db", "shop")
            .put("table", table);
    source
        .put("ts_ms", Topic.START_MILLIS + place)
        .put("file", "binlog.000001")
        .put("pos", place)
        .put("row", 0);
    return value;
  }

  private MigratingSource send(String topic, int partition, String key, ObjectNode value) {
    long offset = offsets.merge(topic + partition, 1L, Long::sum);
    records.add(new KafkaRecord(topic, partition, offset, key, value.toString(), Map.of()));
    return this;
  }
}
