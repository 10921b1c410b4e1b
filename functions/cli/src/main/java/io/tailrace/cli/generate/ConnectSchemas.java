package io.tailrace.cli.generate;

import io.tailrace.cli.generate.GeneratedColumn.Role;
import io.tailrace.model.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The schemas that Debezium 3.6 sends with each record, in JsonConverter's form and order. */
final class ConnectSchemas {
  private ConnectSchemas() {}

  static String key(FakeTable table, String topic) {
    return struct(table.key().stream().map(ConnectSchemas::column))
        .put("optional", false)
        .put("name", topic + ".Key")
        .toString();
  }

  static String envelope(FakeTable table, String topic, DebeziumSource source) {
    ObjectNode row =
        struct(table.fields().stream().map(ConnectSchemas::column))
            .put("optional", true)
            .put("name", topic + ".Value");
    ObjectNode transaction =
        struct(plain(List.of("id string", "total_order int64", "data_collection_order int64")))
            .put("optional", true)
            .put("name", "event.block")
            .put("version", 1);
    return struct(
            Stream.concat(
                Stream.of(
                    row.deepCopy().put("field", "before"),
                    row.put("field", "after"),
                    source(source).put("field", "source"),
                    transaction.put("field", "transaction")),
                plain(List.of("op string", "ts_ms int64?", "ts_us int64?", "ts_ns int64?"))))
        .put("optional", false)
        .put("name", topic + ".Envelope")
        .put("version", 2)
        .toString();
  }

  private static ObjectNode source(DebeziumSource source) {
    ObjectNode snapshot = named(type("string").put("optional", true), "io.debezium.data.Enum");
    snapshot
        .putObject("parameters")
        .put(
            "allowed",
            "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental");
    return named(
        struct(
                Stream.of(
                        plain(
                            List.of(
                                "version string",
                                "connector string",
                                "name string",
                                "ts_ms int64")),
                        Stream.of(snapshot.put("default", "false").put("field", "snapshot")),
                        plain(
                            List.of(
                                "db string", "sequence string?", "ts_us int64?", "ts_ns int64?")),
                        plain(source.ownFields()))
                    .flatMap(fields -> fields))
            .put("optional", false),
        "io.debezium.connector." + source.connector + ".Source");
  }

  private static ObjectNode column(GeneratedColumn field) {
    ObjectNode schema =
        type(switch (field.type()) {
              case BIGINT, TIMESTAMP -> "int64";
              case INTEGER, DATE -> "int32";
              case BOOLEAN -> "boolean";
              case MONEY -> "bytes";
              case TEXT -> "string";
            })
            .put("optional", field.role() != Role.KEY);
    switch (field.type()) {
      case MONEY ->
          named(schema, "org.apache.kafka.connect.data.Decimal")
              .putObject("parameters")
              .put("scale", "2")
              .put("connect.decimal.precision", "12");
      case DATE -> named(schema, "io.debezium.time.Date");
      case TIMESTAMP -> named(schema, "io.debezium.time.MicroTimestamp");
      case BIGINT, INTEGER, BOOLEAN, TEXT -> {}
    }
    return schema.put("field", field.name());
  }

  /** Each field is its name, a space and its type, with a question mark when it is optional. */
  private static Stream<ObjectNode> plain(List<String> fields) {
    return fields.stream()
        .map(
            field ->
                type(field.substring(field.indexOf(' ') + 1).replace("?", ""))
                    .put("optional", field.endsWith("?"))
                    .put("field", field.substring(0, field.indexOf(' '))));
  }

  private static ObjectNode struct(Stream<ObjectNode> fields) {
    ObjectNode struct = type("struct");
    struct.putArray("fields").addAll(fields.toList());
    return struct;
  }

  private static ObjectNode named(ObjectNode schema, String name) {
    return schema.put("name", name).put("version", 1);
  }

  private static ObjectNode type(String type) {
    return Json.MAPPER.createObjectNode().put("type", type);
  }
}
