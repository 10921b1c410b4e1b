package io.tailrace.source.verify;

import io.tailrace.engine.TableStatus;
import io.tailrace.model.Change;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the source's tables, and the destination tables that the rules send them to. */
final class JobPlanner {

  private final Source source;
  private final Sides sides;
  private final Rules rules;
  private final int mostListed;
  private final List<SourceTable> known;
  private final Map<String, TableJob> jobs = new LinkedHashMap<>();

  JobPlanner(Source source, Sides sides, int mostListed) {
    this.source = source;
    this.sides = sides;
    this.mostListed = mostListed;
    rules = sides.engine().rules();
    known =
        Stream.concat(
                sides.repairs().definitions().stream().flatMap(table -> table.sources().stream()),
                sides.engine().sources().stream().map(KnownSource::table))
            .distinct()
            .toList();
  }

  /** For the tables that match these patterns, or without any for all that the rules take. */
  List<TableJob> matching(List<String> patterns) {
    return plan(patterns, table -> true);
  }

  /**
   * For the tables that have been copied, since a login may see more than its stream is to take.
   */
  List<TableJob> copied() {
    return plan(List.of(), table -> known.stream().anyMatch(table::mayBe));
  }

  private List<TableJob> plan(List<String> patterns, Predicate<SourceTable> wanted) {
    for (Selection table :
        source.tables(
            sides.source(),
            patterns,
            table -> wanted.test(table) && !sides.router().excludes(named(table)))) {
      add(new Selection(named(table.table()), table.schema(), table.expressions()));
    }
    return List.copyOf(jobs.values());
  }

  /** A source without a name takes the one under which its stream has been writing. */
  private SourceTable named(SourceTable table) {
    List<String> servers =
        known.stream()
            .filter(other -> other.mayBe(table) && !other.server().isEmpty())
            .map(SourceTable::server)
            .distinct()
            .toList();
    if (servers.size() > 1) {
      throw Source.needsName("%s has come from the servers %s.".formatted(table, servers));
    }
    SourceTable named = servers.isEmpty() ? table : Source.renamed(table, servers.get(0));
    Source.checkNamed(named, rules);
    return named;
  }

  private void add(Selection selection) {
    SourceTable name = selection.table();
    try {
      List<Routed> definitions = new ArrayList<>();
      Change.Definition columns =
          new Change.Definition(Feed.ORIGIN, name, Position.NONE, selection.schema());
      sides.engine().checkMasks(sides.router(), columns);
      sides.router().route(columns, definitions);
      Map<String, List<Routed>> byDestination =
          definitions.stream()
              .collect(
                  Collectors.groupingBy(
                      each -> String.valueOf(each.target().destination()),
                      LinkedHashMap::new,
                      Collectors.toList()));
      for (List<Routed> routes : byDestination.values()) {
        Feed feed = new Feed(selection, sides.router().ruleFor(name), routes);
        Table table = sides.repairs().tableOf(feed.target());
        // Two tables that do not exist yet may want one name, which only the first would get.
        boolean shareable = table.exists() || feed.target().destination() != null;
        job(shareable ? table.name() : table.name() + " " + name, table.name(), name)
            .feeds()
            .add(feed);
      }
    } catch (Refusal refusal) {
      job(" " + name, name.name(), name)
          .findings()
          .problem("Cannot compare it: " + refusal.getMessage());
    }
  }

  private TableJob job(String id, String table, SourceTable from) {
    TableJob job = jobs.computeIfAbsent(id, unused -> new TableJob(table, mostListed));
    job.sources().add(from);
    return job;
  }

  /** Clears the marks of tables whose sources are all gone, which no repair could ever clear. */
  void clearOrphans() {
    List<SourceTable> read = jobs.values().stream().flatMap(job -> job.sources().stream()).toList();
    Set<String> marked =
        sides.engine().status().stream()
            .filter(status -> !status.reasons().isEmpty())
            .map(TableStatus::table)
            .collect(Collectors.toSet());
    for (Table table : sides.repairs().definitions()) {
      if (marked.contains(table.name())
          && table.mode() != Mode.CHANGE_LOG
          && table.sources().stream().allMatch(each -> sides.isGone(each, read))) {
        sides.engine().clearHealth(table.name());
      }
    }
  }
}
