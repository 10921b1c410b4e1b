package io.tailrace.lambda.template;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * What CloudFormation makes of a template in a stack named shop. A resource's id or attribute that
 * is not among the values is its own name in angle brackets.
 */
final class Deployment {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]+)}");

  private final JsonNode template;
  private final Map<String, String> values = new HashMap<>();

  Deployment(Stack stack, Map<String, String> given) {
    template = stack.root();
    template
        .path("Parameters")
        .forEachEntry((name, parameter) -> values.put(name, parameter.path("Default").asString()));
    values.put("AWS::StackName", "shop");
    values.putAll(given);
  }

  /** The resources whose condition holds, with their functions worked out. */
  ObjectNode resources() {
    ObjectNode created = NODES.objectNode();
    template
        .path("Resources")
        .forEachEntry(
            (name, resource) -> {
              if (isCreated(resource)) {
                created.set(name, resolve(resource));
              }
            });
    return created;
  }

  private boolean isCreated(JsonNode resource) {
    return !resource.has("Condition") || holds(resource.get("Condition"));
  }

  private boolean holds(JsonNode condition) {
    return resolve(template.path("Conditions").required(condition.asString())).asBoolean();
  }

  private JsonNode resolve(JsonNode node) {
    if (node.isArray()) {
      ArrayNode items = NODES.arrayNode();
      node.valueStream().map(this::resolve).filter(it -> !it.isMissingNode()).forEach(items::add);
      return items;
    } else if (!node.isObject()) {
      return node;
    }
    ObjectNode object = NODES.objectNode();
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      if (entry.getKey().startsWith("!")) {
        return call(entry.getKey(), entry.getValue());
      }
      JsonNode value = resolve(entry.getValue());
      if (!value.isMissingNode()) {
        object.set(entry.getKey(), value);
      }
    }
    return object;
  }

  private JsonNode call(String function, JsonNode argument) {
    if (function.equals("!If")) {
      return resolve(argument.get(holds(argument.get(0)) ? 1 : 2));
    }
    JsonNode args = resolve(argument);
    return switch (function) {
      case "!Ref", "!GetAtt" ->
          args.asString().equals("AWS::NoValue")
              ? NODES.missingNode()
              : NODES.stringNode(valueOf(args.asString()));
      case "!Sub" ->
          NODES.stringNode(
              VARIABLE
                  .matcher(args.asString())
                  .replaceAll(it -> Matcher.quoteReplacement(valueOf(it.group(1)))));
      case "!Join" -> NODES.stringNode(String.join(args.get(0).asString(), texts(args.get(1))));
      case "!Split" ->
          NODES
              .arrayNode()
              .addAll(
                  Arrays.stream(args.get(1).asString().split(args.get(0).asString(), -1))
                      .map(NODES::stringNode)
                      .toList());
      case "!Select" -> args.get(1).required(args.get(0).asInt());
      case "!Condition" -> NODES.booleanNode(holds(args));
      case "!Equals" -> NODES.booleanNode(args.get(0).equals(args.get(1)));
      case "!Not" -> NODES.booleanNode(!args.get(0).asBoolean());
      case "!And" -> NODES.booleanNode(args.valueStream().allMatch(JsonNode::asBoolean));
      case "!Or" -> NODES.booleanNode(args.valueStream().anyMatch(JsonNode::asBoolean));
      default -> throw new IllegalArgumentException(function);
    };
  }

  private String valueOf(String name) {
    JsonNode resource = template.path("Resources").path(name.split("\\.", -1)[0]);
    if (!isCreated(resource)) {
      throw new IllegalStateException(name + " is referred to, but is not created.");
    }
    return values.getOrDefault(name, "<" + name + ">");
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(JsonNode::asString).toList();
  }
}
