package io.tailrace.decode.avro;

import io.tailrace.decode.connect.AvroNames;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.json.Fields;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Translates an Avro schema into the one that Kafka Connect's JSON converter would write. */
final class AvroSchemas {
  /** A named type counts at each use, so a short schema can stand for a huge one. */
  private static final int MAX_TYPES = 50_000;

  /** What Connect's converters claim for a decimal that was declared without a precision. */
  private static final String ASSUMED_PRECISION = "64";

  private static final String TIME = "io.debezium.time.";
  private static final String CONNECT = "org.apache.kafka.connect.data.";

  private final Set<String> enclosingRecords = new HashSet<>();
  private int types;
  private int depth;

  /** The types that a value other than null can have. */
  static List<Schema> branches(Schema schema) {
    return (schema.isUnion() ? schema.getTypes() : List.of(schema))
        .stream().filter(branch -> branch.getType() != Schema.Type.NULL).toList();
  }

  /** Avro's maps have string keys, so Connect writes any other as an array of these records. */
  static boolean isMapEntry(Schema item) {
    return item.getType() == Schema.Type.RECORD
        && (item.getName().equals("MapEntry")
            || "MapEntry".equals(item.getProp("connect.internal.type")))
        && item.getFields().stream()
            .map(Schema.Field::name)
            .toList()
            .equals(List.of("key", "value"));
  }

  /** The logical type, or an empty string. As Avro specifies, one on the wrong type is ignored. */
  static String logicalType(Schema schema) {
    String name = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
    Schema.Type type = schema.getType();
    int size = type == Schema.Type.FIXED ? schema.getFixedSize() : 0;
    boolean fits =
        switch (name) {
          case "decimal" -> type == Schema.Type.BYTES || type == Schema.Type.FIXED;
          case "big-decimal" -> type == Schema.Type.BYTES;
          case "uuid" -> type == Schema.Type.STRING || size == 16;
          case "duration" -> size == 12;
          case "date", "time-millis" -> type == Schema.Type.INT;
          default -> type == Schema.Type.LONG;
        };
    return fits ? name : "";
  }

  /** How many types have been translated, which tells how much memory they take. */
  int types() {
    return types;
  }

  Fields translate(Schema schema) {
    if (++types > MAX_TYPES || ++depth > Json.MAX_DEPTH / 3) {
      throw new InvalidValue(
          "its schema has more than %d types, or is nested more than %d deep"
              .formatted(MAX_TYPES, Json.MAX_DEPTH / 3));
    }
    List<Schema> branches = branches(schema);
    Fields connect =
        switch (branches.size()) {
          case 0 -> new Fields();
          case 1 -> withMeaning(structure(branches.get(0)), branches.get(0));
          default ->
              new Fields()
                  .add("type", "struct")
                  .add("name", AvroNames.UNION)
                  .add(
                      "fields",
                      branches.stream()
                          .map(branch -> translate(branch).add("field", branch.getFullName()))
                          .toList());
        };
    depth--;
    return connect.add("optional", schema.isNullable());
  }

  private Fields structure(Schema schema) {
    return switch (schema.getType()) {
      case NULL, UNION -> new Fields();
      case BOOLEAN -> type("boolean");
      case INT -> type(Objects.requireNonNullElse(schema.getProp("connect.type"), "int32"));
      case LONG -> type("int64");
      case FLOAT -> type("float");
      case DOUBLE -> type("double");
      case STRING, ENUM -> type("string");
      case BYTES -> type("bytes");
      case FIXED -> fixed(schema.getFixedSize());
      case MAP ->
          type("map").add("keys", type("string")).add("values", translate(schema.getValueType()));
      case ARRAY -> array(schema.getElementType());
      case RECORD -> struct(schema);
    };
  }

  private static Fields type(String name) {
    return new Fields().add("type", name);
  }

  private static Fields fixed(int size) {
    if (size > RecordSize.MAX_BYTES) {
      throw new InvalidValue("its schema has a fixed type that is longer than a record may be");
    }
    return type("bytes");
  }

  private Fields array(Schema item) {
    return isMapEntry(item)
        ? type("map")
            .add("keys", translate(item.getFields().get(0).schema()))
            .add("values", translate(item.getFields().get(1).schema()))
        : type("array").add("items", translate(item));
  }

  private Fields struct(Schema record) {
    if (!enclosingRecords.add(record.getFullName())) {
      // Connect's schemas cannot contain themselves, so the inner record is JSON without types.
      return type("struct");
    }
    List<Fields> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      Fields described = translate(field.schema()).add("field", field.name());
      Object constant =
          field.hasDefaultValue() && branches(field.schema()).size() == 1
              ? json(field.defaultVal())
              : null;
      fields.add(constant == null ? described : described.add("default", constant));
    }
    enclosingRecords.remove(record.getFullName());
    return type("struct").add("fields", fields);
  }

  private static String structName(Schema record) {
    return Objects.requireNonNullElse(record.getProp("connect.name"), record.getFullName());
  }

  /** Adds the name and parameters: Connect's own, or else those of Avro's logical type. */
  private static Fields withMeaning(Fields connect, Schema schema) {

    Fields parameters = new Fields();
    if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given) {
      given.forEach((name, value) -> parameters.add(String.valueOf(name), String.valueOf(value)));
    }
    String logical = logicalType(schema);
    if (logical.equals("decimal") && !parameters.has("scale")) {
      parameters.add("scale", Objects.toString(schema.getObjectProp("scale"), "0"));
      String precision = Objects.toString(schema.getObjectProp("precision"), ASSUMED_PRECISION);
      if (!precision.equals(ASSUMED_PRECISION)) {
        parameters.add("connect.decimal.precision", precision);
      }
    }
    String name =
        schema.getType() == Schema.Type.RECORD
            ? structName(schema)
            : Objects.requireNonNullElse(schema.getProp("connect.name"), connectName(logical));
    if (!name.isEmpty()) {
      connect.add("name", name);
    }
    return parameters.size() == 0 ? connect : connect.add("parameters", parameters);
  }

  private static String connectName(String logicalType) {
    return switch (logicalType) {
      case "decimal" -> CONNECT + "Decimal";
      case "big-decimal" -> "io.debezium.data.VariableScaleDecimal";
      case "uuid" -> "io.debezium.data.Uuid";
      case "date" -> CONNECT + "Date";
      case "time-millis" -> CONNECT + "Time";
      case "time-micros" -> TIME + "MicroTime";
      case "duration" -> TIME + "Interval";
      case "" -> "";
      default -> AvroNames.PREFIX + logicalType;
    };
  }

  /** A field's default as Connect's JSON has it. Null for none, and for a record or a map. */
  private static @Nullable Object json(@Nullable Object constant) {
    if (constant instanceof Float number) {
      return AvroReaders.json(number.floatValue());
    } else if (constant instanceof Double number) {
      return AvroReaders.json(number.doubleValue());
    } else if (constant instanceof Number number) {
      return number.longValue();
    } else if (constant instanceof byte[] bytes) {
      return AvroReaders.json(bytes);
    } else if (constant instanceof List<?> items) {
      List<@Nullable Object> values = new ArrayList<>();
      items.forEach(item -> values.add(json(item)));
      return values.contains(null) ? null : values;
    }
    return constant instanceof String || constant instanceof Boolean ? constant : null;
  }
}
