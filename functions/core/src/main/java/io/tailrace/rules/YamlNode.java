package io.tailrace.rules;

import io.tailrace.config.InvalidSetting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** A part of the rules file that knows its line, so that every complaint can name it. */
record YamlNode(Node node, String file) {
  InvalidSetting error(String problem) {
    int line = node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
    return new InvalidSetting("%s, line %d: %s".formatted(file, line, problem));
  }

  boolean isNull() {
    return node.getTag().equals(Tag.NULL);
  }

  boolean isMapping() {
    return node instanceof MappingNode;
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  /** The scalar as written, so that {@code 007} and {@code no} stay text. */
  String text() {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw error("expected one value here. Put it in quotes if it starts with { or [.");
  }

  boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes" -> true;
      case "false", "no" -> false;
      default -> throw error("expected true or false here.");
    };
  }

  int positiveNumber() {
    if (!text().matches("0*[1-9]\\d{0,8}")) {
      throw error("expected a whole number above 0 here.");
    }
    return Integer.parseInt(text());
  }

  <E extends Enum<E>> E choice(Class<E> type) {
    List<E> choices = List.of(type.getEnumConstants());
    return choices.stream()
        .filter(choice -> choice.name().equalsIgnoreCase(text().replace('-', '_')))
        .findFirst()
        .orElseThrow(
            () ->
                error(
                    "`%s` is not one of %s."
                        .formatted(text(), choices.toString().toLowerCase(Locale.ROOT))));
  }

  /** A list's items. A single value counts as a list of one. */
  List<YamlNode> items() {
    return node instanceof SequenceNode sequence
        ? sequence.getValue().stream().map(item -> new YamlNode(item, file)).toList()
        : List.of(this);
  }

  List<String> texts() {
    if (isNull() && text().isEmpty()) {
      throw error("expected a name or a list of names here. Write [] for none.");
    }
    // As one name, `exclude_columns: ssn, pin` would hide neither.
    if (node instanceof ScalarNode scalar && scalar.isPlain() && text().contains(",")) {
      throw error("put a list in brackets, as in [%s].".formatted(text()));
    }
    return items().stream().map(YamlNode::text).toList();
  }

  /** A mapping's key and value. */
  record Entry(YamlNode key, YamlNode value) {}

  List<Entry> entries() {
    if (!(node instanceof MappingNode mapping)) {
      throw error("expected `name: value` pairs here.");
    }
    List<Entry> entries = new ArrayList<>();
    for (NodeTuple tuple : mapping.getValue()) {
      YamlNode key = new YamlNode(tuple.getKeyNode(), file);
      if (entries.stream().anyMatch(entry -> entry.key().text().equals(key.text()))) {
        throw key.error("`%s` is given twice. Remove one.".formatted(key.text()));
      }
      entries.add(new Entry(key, new YamlNode(tuple.getValueNode(), file)));
    }
    return entries;
  }

  <T> Map<String, T> mapping(Function<YamlNode, T> read) {
    Map<String, T> values = new LinkedHashMap<>();
    entries().forEach(entry -> values.put(entry.key().text(), read.apply(entry.value())));
    return values;
  }

  Optional<YamlNode> find(String key) {
    return entries().stream()
        .filter(entry -> entry.key().text().equals(key))
        .findFirst()
        .map(Entry::value);
  }

  YamlNode require(String key) {
    return find(key).orElseThrow(() -> error("`%s` is missing here.".formatted(key)));
  }

  void allowKeys(String... known) {
    for (Entry entry : entries()) {
      if (!Arrays.asList(known).contains(entry.key().text())) {
        throw entry
            .key()
            .error(
                "unknown key `%s`. The keys here are: %s."
                    .formatted(entry.key().text(), String.join(", ", known)));
      }
    }
  }
}
