package io.tailrace.decode.connect;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.ScaledDecimal;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Ewkb;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Maps a Kafka Connect schema to a column type. */
final class ConnectTypes {
  /** Debezium reports a length far beyond this for bit strings that have none. */
  private static final int MAX_PADDED_BITS = 4096;

  private static final int WKB_POINT_LENGTH = 21;
  private static final ConnectType ANY_JSON = new ConnectType(ColumnType.JSON, JsonValues::write);

  private ConnectTypes() {}

  /** The type, or null for a schema that names none we know. */
  static @Nullable ConnectType of(Fields schema) {
    ConnectType type = logical(schema.text("name"), schema.section("parameters"));
    if (type == null) {
      type = PropagatedTypes.refine(schema.text("type"), schema.section("parameters"));
    }
    return type == null ? physical(schema) : type;
  }

  private static @Nullable ConnectType logical(String name, Fields parameters) {
    return switch (name) {
      case "org.apache.kafka.connect.data.Decimal" -> decimal(parameters);
      case "io.debezium.data.VariableScaleDecimal" ->
          new ConnectType(ColumnType.DECIMAL, json -> ScaledDecimal.read(struct(json)));
      case "io.debezium.data.Json" -> ConnectType.spelled(ColumnType.JSON);
      case "io.debezium.data.Uuid" -> ConnectType.spelled(ColumnType.UUID);
      case "io.debezium.data.Bits" -> bits(parameters);
      case "io.debezium.data.Enum" -> enumeration(parameters.text("allowed"));
      case "io.debezium.data.geometry.Geometry",
          "io.debezium.data.geometry.Geography",
          "io.debezium.data.geometry.Point" ->
          new ConnectType(ColumnType.GEOMETRY, json -> geometry(struct(json)));
      default -> TimeTypes.named(name);
    };
  }

  private static @Nullable ConnectType physical(Fields schema) {
    return switch (schema.text("type")) {
      case "boolean" ->
          new ConnectType(
              ColumnType.BOOLEAN,
              json ->
                  json instanceof Boolean
                      ? json
                      : ValueParser.parse(JsonValues.text(json), ColumnType.BOOLEAN));
      case "int8", "int16" -> integer(ColumnType.INT16, Short.MAX_VALUE);
      case "int32" -> integer(ColumnType.INT32, Integer.MAX_VALUE);
      case "int64" -> integer(ColumnType.INT64, Long.MAX_VALUE);
      case "float", "float32" -> floating(ColumnType.FLOAT32);
      case "double", "float64" -> floating(ColumnType.FLOAT64);
      case "string" -> new ConnectType(ColumnType.TEXT, JsonValues::text);
      case "bytes" -> new ConnectType(ColumnType.BYTES, JsonValues::base64);
      case "array" -> array(schema.section("items"), schema.section("parameters"));
      case "map" -> map(member(schema.section("keys")), member(schema.section("values")));
      case "struct" ->
          schema.text("name").equals(AvroNames.UNION)
              ? union(fieldTypes(schema))
              : object(fieldTypes(schema));
      default -> null;
    };
  }

  private static ConnectType floating(ColumnType type) {
    return new ConnectType(type, json -> ValueParser.nearestFloat(JsonValues.text(json), type));
  }

  private static ConnectType integer(ColumnType type, long max) {
    return new ConnectType(
        type,
        json -> {
          long number = ConnectType.whole(json);
          if (number > max || number < -max - 1) {
            throw new InvalidValue("it is beyond the range of " + type);
          }
          return json instanceof Long ? json : (Object) number;
        });
  }

  private static ConnectType decimal(Fields parameters) {
    Long scale = parameters.has("scale") ? ConnectType.whole(parameters.value("scale")) : 0;
    return new ConnectType(
        PropagatedTypes.decimal(parameters.count("connect.decimal.precision"), scale),
        json -> ScaledDecimal.read(json, scale));
  }

  private static ConnectType bits(Fields parameters) {
    long declared = parameters.count("length");
    boolean varying =
        declared > MAX_PADDED_BITS || PropagatedTypes.name(parameters).equals("VARBIT");
    int length = varying ? 0 : (int) declared;
    return new ConnectType(
        ColumnType.sized(Kind.BITS, length),
        json -> {
          BitSet bits = BitSet.valueOf(JsonValues.base64(json));
          StringBuilder text = new StringBuilder();
          for (int bit = Math.max(Math.max(length, 1), bits.length()) - 1; bit >= 0; bit--) {
            text.append(bits.get(bit) ? '1' : '0');
          }
          return text.toString();
        });
  }

  /** MySQL's streamed events, unlike its snapshots, escape a comma as the list of values does. */
  private static ConnectType enumeration(String allowed) {
    return allowed.contains("\\,")
        ? new ConnectType(ColumnType.TEXT, json -> JsonValues.text(json).replace("\\,", ","))
        : new ConnectType(ColumnType.TEXT, JsonValues::text);
  }

  private static byte[] geometry(Fields geometry) {
    int srid = Math.toIntExact(geometry.count("srid"));
    if (geometry.value("wkb") != null) {
      return Ewkb.of(JsonValues.base64(geometry.value("wkb")), srid);
    }
    ByteBuffer point = ByteBuffer.allocate(WKB_POINT_LENGTH).order(ByteOrder.LITTLE_ENDIAN);
    point.put((byte) 1).putInt(1);
    for (String axis : List.of("x", "y")) {
      String coordinate = JsonValues.write(geometry.value(axis));
      point.putDouble((Double) ValueParser.nearestFloat(coordinate, ColumnType.FLOAT64));
    }
    return Ewkb.of(point.array(), srid);
  }

  private static ConnectType array(Fields itemSchema, Fields parameters) {
    boolean decimalText =
        itemSchema.text("type").equals("string")
            && PropagatedTypes.name(parameters).equals("_NUMERIC");
    ConnectType item = decimalText ? PropagatedTypes.decimalText(parameters) : member(itemSchema);
    ColumnType type = ColumnType.arrayOf(item.type());
    ConnectType list =
        new ConnectType(
            type,
            json -> {
              List<@Nullable Object> values = new ArrayList<>();
              list(json).forEach(each -> values.add(item.read(each)));
              return values;
            });
    boolean nested = List.of("array", "map", "struct").contains(itemSchema.text("type"));
    return nested && (item.type().kind() == Kind.ARRAY || item.type().kind() == Kind.JSON)
        ? new ConnectType(ColumnType.JSON, json -> node(list, json).toString())
        : list;
  }

  /** A map with other keys than strings comes as an array of pairs, and stays one. */
  private static ConnectType map(ConnectType keys, ConnectType values) {
    return new ConnectType(
        ColumnType.JSON,
        json -> {
          if (json instanceof Fields entries) {
            return members(entries, Map.of(), values);
          }
          ArrayNode pairs = Json.MAPPER.createArrayNode();
          for (Object entry : list(json)) {
            List<?> pair = list(entry);
            if (pair.size() != 2) {
              throw new InvalidValue("an entry of the map is not a pair");
            }
            pairs.addArray().add(node(keys, pair.get(0))).add(node(values, pair.get(1)));
          }
          return pairs.toString();
        });
  }

  private static Map<String, ConnectType> fieldTypes(Fields struct) {
    Map<String, ConnectType> types = new HashMap<>();
    for (Object each : JsonValues.items(struct.value("fields"))) {
      if (each instanceof Fields field) {
        types.put(field.text("field"), member(field));
      }
    }
    return types;
  }

  private static ConnectType object(Map<String, ConnectType> types) {
    return new ConnectType(ColumnType.JSON, json -> members(struct(json), types, ANY_JSON));
  }

  /** The branch's name is left out, so that the paths of masks lead to the value itself. */
  private static ConnectType union(Map<String, ConnectType> branches) {
    return new ConnectType(
        ColumnType.JSON,
        json -> {
          Fields chosen = struct(json);
          if (chosen.size() != 1) {
            throw new InvalidValue("it is not one branch of a union");
          }
          return node(branches.getOrDefault(chosen.name(0), ANY_JSON), chosen.value(0)).toString();
        });
  }

  private static String members(Fields json, Map<String, ConnectType> types, ConnectType others) {
    ObjectNode object = Json.MAPPER.createObjectNode();
    for (int i = 0; i < json.size(); i++) {
      object.set(json.name(i), node(types.getOrDefault(json.name(i), others), json.value(i)));
    }
    return object.toString();
  }

  private static ConnectType member(Fields schema) {
    ConnectType type = of(schema);
    return type == null ? ANY_JSON : type;
  }

  private static JsonNode node(ConnectType type, @Nullable Object json) {
    return JsonNodeFactory.instance.rawValueNode(
        new RawValue(ValueText.json(type.read(json), type.type())));
  }

  static Fields struct(Object json) {
    if (json instanceof Fields struct) {
      return struct;
    }
    throw new InvalidValue("it is not an object");
  }

  private static List<?> list(@Nullable Object json) {
    if (json instanceof List<?> items) {
      return items;
    }
    throw new InvalidValue("it is not an array");
  }
}
