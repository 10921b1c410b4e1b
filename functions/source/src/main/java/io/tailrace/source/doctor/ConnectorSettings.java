package io.tailrace.source.doctor;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** The settings of one Debezium connector, as Debezium reads them. */
public final class ConnectorSettings {
  /** A comma inside a pattern is escaped, or is part of a count such as {@code {1,3}}. */
  private static final Pattern BETWEEN_PATTERNS = Pattern.compile("(?<!\\\\),(?!\\d*})");

  private final Map<String, String> values;
  private final Map<String, List<Pattern>> patterns = new ConcurrentHashMap<>();

  ConnectorSettings(Map<String, String> values) {
    this.values = values;
  }

  Set<String> names() {
    return values.keySet();
  }

  /** Empty if it is left out, or a provider supplies it. */
  Optional<String> get(String name) {
    return Optional.ofNullable(values.get(name))
        .filter(value -> !value.isEmpty() && !isProvided(name));
  }

  /** Whether it is a reference such as {@code ${env:USER}}, which only the worker can fill in. */
  boolean isProvided(String name) {
    return values.getOrDefault(name, "").contains("${");
  }

  /** Whether the connector's class is for one of these databases, such as {@code MySql|MariaDb}. */
  boolean isFor(String databases) {
    return get("connector.class").orElse("").matches("(?i)(.*\\.)?(" + databases + ").*");
  }

  /** Whether its lists of databases, schemas and tables take this one. */
  boolean captures(SourceTable table) {
    return passes(isFor("Postgres") ? "schema" : "database", table.schema())
        && passes("table", table.toString());
  }

  boolean captures(SourceTable table, String column) {
    return passes("column", table + "." + column);
  }

  private boolean passes(String level, String name) {
    String included = level + ".include.list";
    return get(included).isPresent()
        ? lists(included, name)
        : !lists(level + ".exclude.list", name);
  }

  boolean lists(String setting, String name) {
    return patterns(setting).stream().anyMatch(pattern -> pattern.matcher(name).matches());
  }

  List<Pattern> patterns(String setting) {
    return patterns.computeIfAbsent(
        setting,
        name ->
            get(name).stream()
                .flatMap(BETWEEN_PATTERNS::splitAsStream)
                .map(text -> compile(text.strip(), name))
                .toList());
  }

  /** The prefixes of the settings of its transforms of this class. */
  List<String> transforms(String simpleName) {
    return Stream.of(get("transforms").orElse("").split(","))
        .map(alias -> "transforms." + alias.strip() + ".")
        .filter(prefix -> get(prefix + "type").orElse("").endsWith(simpleName))
        .toList();
  }

  private static Pattern compile(String text, String setting) {
    try {
      return Pattern.compile(text, Pattern.CASE_INSENSITIVE);
    } catch (PatternSyntaxException e) {
      throw new InvalidSetting(
          "The connector's %s takes regular expressions, and `%s` is none: %s."
              .formatted(setting, text, e.getDescription()));
    }
  }
}
