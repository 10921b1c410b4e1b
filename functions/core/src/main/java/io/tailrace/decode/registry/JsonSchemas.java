package io.tailrace.decode.registry;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Recovers Kafka Connect's schema from the JSON Schema that a converter made of it. */
final class JsonSchemas {
  private JsonSchemas() {}

  /** What the result gives no type is inferred from the values. */
  static Fields translate(Fields schema) {
    List<?> branches = JsonValues.items(schema.value("oneOf"));
    List<?> present =
        branches.stream()
            .filter(branch -> !(branch instanceof Fields it && it.text("type").equals("null")))
            .toList();
    boolean optional = present.size() < branches.size();
    Fields own = present.size() == 1 && present.get(0) instanceof Fields only ? only : schema;
    Fields connect =
        structure(own)
            .add("optional", optional)
            .add("name", own.text(own.has("connect.name") ? "connect.name" : "title"))
            .add("parameters", own.section("connect.parameters"));
    Object constant = own.has("default") ? own.value("default") : schema.value("default");
    return constant == null ? connect : connect.add("default", constant);
  }

  private static Fields structure(Fields schema) {
    Fields connect = new Fields();
    String declared = schema.text("connect.type");
    if (declared.equals("map")) {
      return connect;
    } else if (!declared.isEmpty()) {
      return connect.add("type", declared);
    }
    return switch (schema.text("type")) {
      case "string", "boolean" -> connect.add("type", schema.text("type"));
      case "array" -> connect.add("type", "array").add("items", translate(schema.section("items")));
      case "object" ->
          connect.add("type", "struct").add("fields", fields(schema.section("properties")));
      default -> connect;
    };
  }

  private static List<Fields> fields(Fields properties) {
    return IntStream.range(0, properties.size())
        .mapToObj(properties::name)
        .sorted(Comparator.comparingLong(name -> properties.section(name).count("connect.index")))
        .map(name -> translate(properties.section(name)).add("field", name))
        .toList();
  }
}
