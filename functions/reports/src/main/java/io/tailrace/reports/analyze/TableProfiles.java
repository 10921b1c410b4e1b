package io.tailrace.reports.analyze;

import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The source tables met so far. */
final class TableProfiles {
  private final Rules rules;
  private final Map<SourceTable, TableProfile> profiles = new LinkedHashMap<>();

  TableProfiles(Rules rules) {
    this.rules = rules;
  }

  TableProfile of(SourceTable source) {
    return profiles.computeIfAbsent(source, name -> new TableProfile(name, rules.forTable(name)));
  }

  List<TableProfile> changed() {
    return profiles.values().stream().filter(TableProfile::hasChanges).toList();
  }

  /** As a rule would name it: with its server and database only where another table shares it. */
  String name(TableProfile table) {
    SourceTable source = table.source();
    boolean shared =
        profiles.values().stream()
            .filter(other -> other.hasChanges() && other.source().name().equals(source.name()))
            .map(TableProfile::source)
            .anyMatch(other -> other.schema().equals(source.schema()) && !other.equals(source));
    return shared
        ? Stream.of(source.server(), source.database(), source.toString())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("."))
        : source.toString();
  }
}
