package io.tailrace.rules;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.ColumnType;
import io.tailrace.model.TypeNames;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.ColumnRules.Mask;
import io.tailrace.rules.Condition.Operator;
import io.tailrace.rules.Encodings.DecimalText;
import io.tailrace.rules.TableRule.Documents;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.TableRule.Route;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Turns the rules file into {@link Rules}. */
final class RulesParser {
  private RulesParser() {}

  static Rules parse(byte[] yaml, String name) {
    try {
      return new Compose(LoadSettings.builder().setSchema(new CoreSchema()).build())
          .composeInputStream(new ByteArrayInputStream(yaml))
          .map(node -> new YamlNode(node, name))
          .filter(root -> !root.isNull())
          .map(RulesParser::rules)
          .orElse(Rules.NONE);
    } catch (MarkedYamlEngineException e) {
      throw new InvalidSetting(
          "%s, line %d: %s. Indent with spaces, and put a value that starts with * in quotes."
              .formatted(
                  name, e.getProblemMark().map(at -> at.getLine() + 1).orElse(1), e.getProblem()));
    } catch (YamlEngineException e) {
      throw new InvalidSetting(
          "%s is not YAML in UTF-8, or is too large: %s".formatted(name, e.getMessage()));
    } catch (StackOverflowError e) {
      // The YAML library has no limit of its own on nesting.
      throw new InvalidSetting(name + " is nested too deeply to be a rules file.");
    }
  }

  private static Rules rules(YamlNode root) {
    root.allowKeys("tables", "marker_days");
    List<YamlNode> tables =
        root.find("tables").filter(list -> !list.isNull()).map(YamlNode::items).orElse(List.of());
    return new Rules(
        tables.stream().map(RulesParser::table).toList(),
        root.find("marker_days")
            .map(days -> Duration.ofDays(days.positiveNumber()))
            .orElse(Rules.DEFAULT_MARKER_RETENTION));
  }

  private static TableRule table(YamlNode rule) {
    rule.allowKeys(
        "source",
        "destination",
        "exclude",
        "key",
        "columns",
        "include_columns",
        "exclude_columns",
        "rename",
        "mask",
        "unmasked",
        "unstorable",
        "binary_text",
        "decimal_text",
        "epoch_unit",
        "where",
        "routes",
        "origin",
        "mode",
        "change_log",
        "ignore_updates_to",
        "documents",
        "dms",
        "indexes");
    if (rule.find("origin").isPresent()
        && rule.find("destination").or(() -> rule.find("routes")).isEmpty()) {
      throw rule.require("origin")
          .error("`origin` needs a `destination` for the sources to share.");
    }
    return new TableRule(
        name(rule.require("source")),
        rule.find("exclude").map(YamlNode::flag).orElse(false),
        routes(rule),
        rule.find("key").map(YamlNode::texts).orElse(null),
        rule.find("columns").map(node -> node.mapping(RulesParser::type)).orElse(Map.of()),
        columnRules(rule),
        rule.find("origin").map(RulesParser::name).orElse(null),
        rule.find("mode").map(node -> node.choice(Mode.class)).orElse(Mode.MIRROR),
        rule.find("change_log").map(RulesParser::name).orElse(null),
        rule.find("ignore_updates_to").map(YamlNode::texts).orElse(List.of()),
        rule.find("documents").map(node -> node.choice(Documents.class)).orElse(Documents.DOCUMENT),
        rule.find("dms").map(DmsOptions::read).orElse(DmsOptions.NONE),
        rule.find("indexes").map(RulesParser::indexes).orElse(List.of()));
  }

  private static List<List<String>> indexes(YamlNode list) {
    return list.items().stream().map(RulesParser::index).distinct().toList();
  }

  private static List<String> index(YamlNode node) {
    if (node.isMapping()) {
      throw node.error(
          "an index is a column or a list of columns, as in `indexes: [email, [status, day]]`.");
    }
    List<String> columns = node.texts();
    if (columns.isEmpty()
        || columns.size() > TableRule.MOST_INDEXED_COLUMNS
        || columns.stream().distinct().count() < columns.size()) {
      throw node.error(
          "an index takes 1 to %d columns, each once.".formatted(TableRule.MOST_INDEXED_COLUMNS));
    }
    return columns;
  }

  private static ColumnRules columnRules(YamlNode rule) {
    return new ColumnRules(
        rule.find("include_columns").map(YamlNode::texts).orElse(null),
        rule.find("exclude_columns").map(YamlNode::texts).orElse(List.of()),
        rule.find("rename").map(node -> node.mapping(RulesParser::name)).orElse(Map.of()),
        choices(rule, "mask", Mask.class),
        rule.find("unmasked").map(YamlNode::texts).orElse(List.of()),
        choices(rule, "unstorable", Fallback.class),
        new Encodings(
            rule.find("binary_text").map(node -> node.choice(BinaryText.class)).orElse(null),
            rule.find("decimal_text").map(node -> node.choice(DecimalText.class)).orElse(null),
            choices(rule, "epoch_unit", EpochUnit.class)));
  }

  private static <E extends Enum<E>> Map<String, E> choices(
      YamlNode rule, String key, Class<E> type) {
    return rule.find(key).map(node -> node.mapping(value -> value.choice(type))).orElse(Map.of());
  }

  private static String name(YamlNode node) {
    if (node.isNull() || node.text().isBlank()) {
      throw node.error("expected a name here.");
    }
    return node.text();
  }

  private static ColumnType type(YamlNode node) {
    return TypeNames.parse(node.text())
        .orElseThrow(
            () ->
                node.error(
                    ("`%s` is not a known type. Use a SQL name such as bigint, text, timestamp or"
                            + " \"decimal(12,2)\", in quotes when it holds a comma.")
                        .formatted(node.text())));
  }

  /** With {@code routes}, a row that none of them takes goes to {@code destination}, if given. */
  private static List<Route> routes(YamlNode rule) {
    List<Condition.Test> filter = tests(rule);
    List<Route> routes = new ArrayList<>();
    for (YamlNode route : rule.find("routes").map(YamlNode::items).orElse(List.of())) {
      route.allowKeys("where", "destination");
      List<Condition.Test> tests = new ArrayList<>(filter);
      tests.addAll(tests(route));
      routes.add(new Route(name(route.require("destination")), new Condition(tests)));
    }
    String destination = rule.find("destination").map(RulesParser::name).orElse(null);
    if (destination != null || routes.isEmpty()) {
      routes.add(new Route(destination, new Condition(filter)));
    }
    return routes;
  }

  private static List<Condition.Test> tests(YamlNode parent) {
    List<Condition.Test> tests = new ArrayList<>();
    for (YamlNode.Entry entry : parent.find("where").map(YamlNode::entries).orElse(List.of())) {
      String column = entry.key().text();
      if (entry.value().isMapping()) {
        for (YamlNode.Entry test : entry.value().entries()) {
          Operator operator = test.key().choice(Operator.class);
          tests.add(new Condition.Test(column, operator, operands(test.value())));
        }
      } else {
        tests.add(new Condition.Test(column, Operator.IN, operands(entry.value())));
      }
    }
    return tests;
  }

  private static List<@Nullable String> operands(YamlNode node) {
    List<@Nullable String> operands = new ArrayList<>();
    node.items().forEach(item -> operands.add(item.isNull() ? null : item.text()));
    return operands;
  }
}
