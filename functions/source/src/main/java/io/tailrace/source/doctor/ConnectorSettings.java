package io.tailrace.source.doctor;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.AuditScope;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of one Debezium connector, as Debezium reads them. */
public final class ConnectorSettings {
  /** A comma inside a pattern is escaped, or is part of a count such as {@code {1,3}}. */
  private static final Pattern BETWEEN_PATTERNS = Pattern.compile("(?<!\\\\),(?!\\d*})");

  /** A way to write a value that Kafka Connect takes otherwise than its writer means. */
  private record Slip(Pattern value, String problem) {
    Slip(String value, String problem) {
      this(Pattern.compile(value), problem);
    }
  }

  private static final List<Slip> SLIPS =
      List.of(
          new Slip("^[\"'“„‘].*[\"'”“’]$", "is in quotes, which count as part of it. Remove them"),
          new Slip(
              "^\\S+\\s+#",
              "is followed by a comment, which counts as part of it. Give the comment its own line"),
          new Slip("^\\d+\\.0+$", "has a decimal point. Write a whole number"),
          new Slip(
              "\\x{FFFD}",
              "has a letter that is not in UTF-8. Write it as a \\u escape, or save the file as UTF-8"));

  private final Map<String, String> values;
  private final Map<String, String> namesByPlainForm = new HashMap<>();
  private final Map<String, List<Pattern>> patterns = new ConcurrentHashMap<>();

  ConnectorSettings(Map<String, String> values) {
    this.values = values;
    values.keySet().forEach(name -> namesByPlainForm.put(plainForm(name), name));
  }

  private static String plainForm(String name) {
    return name.replaceAll("[\\h\\p{Cf}]", "").toLowerCase(Locale.ROOT);
  }

  Set<String> names() {
    return values.keySet();
  }

  /**
   * Empty if it is left out, or a provider supplies it.
   *
   * @throws InvalidSetting if it is miswritten. Only a setting that is asked for is judged, since a
   *     password may look like anything.
   */
  Optional<String> get(String name) {
    String value = values.get(name);
    if (value == null) {
      String written = namesByPlainForm.get(name);
      if (written != null) {
        throw new InvalidSetting(
            "The connector's `%s` is not read as %s. Write it in lower case, without spaces or invisible characters."
                .formatted(written, name));
      }
      return Optional.empty();
    }
    for (Slip slip : SLIPS) {
      if (slip.value().matcher(value).find()) {
        throw new InvalidSetting("The connector's %s %s.".formatted(name, slip.problem()));
      }
    }
    return value.isEmpty() || isProvided(name) ? Optional.empty() : Optional.of(value);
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
                .map(text -> AuditScope.pattern(text.strip(), name))
                .toList());
  }

  /** The prefixes of the settings of its transforms of this class. */
  List<String> transforms(String simpleName) {
    return Stream.of(get("transforms").orElse("").split(","))
        .map(alias -> "transforms." + alias.strip() + ".")
        .filter(prefix -> get(prefix + "type").orElse("").endsWith(simpleName))
        .toList();
  }
}
