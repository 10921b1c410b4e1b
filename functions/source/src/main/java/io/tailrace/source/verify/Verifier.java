package io.tailrace.source.verify;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Repairs;
import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Rules;
import io.tailrace.rules.Target;
import io.tailrace.schema.Table;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import io.tailrace.sql.connect.Connector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares a destination with its source, and repairs it if asked to. */
public final class Verifier {
  /** What to do about a difference. */
  public enum Action {
    REPORT,
    REPAIR,
    /** Also when the source is a replica, which the caller knows to be up to date. */
    REPAIR_FROM_REPLICA
  }

  /**
   * What to compare.
   *
   * @param tables patterns of source tables, or none for all that the rules take
   * @param settle how long a change may be in flight
   * @param mostListed how many differences of each table to name
   */
  public record Request(List<String> tables, Action action, Duration settle, int mostListed) {}

  /** One destination table on its way to a result. */
  private static final class Job {
    private final List<Feed> feeds = new ArrayList<>();
    private final String table;
    private final Findings findings;
    private final Set<String> sources = new LinkedHashSet<>();
    private @Nullable TableCheck check;

    Job(String table, Findings findings) {
      this.table = table;
      this.findings = findings;
    }

    /** A rule that does not fit one table is no reason to leave the others unchecked. */
    void attempt(Runnable step) {
      try {
        step.run();
      } catch (Refusal refusal) {
        findings.problem("Cannot compare it: " + refusal.getMessage());
        close();
      }
    }

    void close() {
      if (check != null) {
        check.close();
        check = null;
      }
    }
  }

  private final Source source;
  private final Engine engine;
  private final Connector copy;
  private final Rules rules;
  private final Repairs repairs;
  private final Request request;

  public Verifier(Source source, Engine engine, Connector copy, Request request) {
    this.copy = copy;
    this.source = source;
    this.request = request;
    this.engine = engine;
    rules = engine.rules();
    repairs = engine.repairs();
  }

  /** Runs the comparison, and tells the listener which table it is reading. */
  public List<TableResult> run(Consumer<String> listener) throws InterruptedException {
    Map<String, Job> jobs = new LinkedHashMap<>();
    try (Database from = source.open(Deadline.NONE::remaining);
        Database to = Database.open(copy, "destination", Deadline.NONE::remaining)) {
      if (request.action() == Action.REPAIR && from.isReplica()) {
        throw new InvalidSetting(
            "The source is read-only, so it may be a replica, whose rows can be older than the"
                + " copy's. Repair from the primary, or add --trust-replica if nothing is in flight.");
      }
      for (Selection table : tables(from)) {
        plan(table, from, to, jobs);
      }
      for (Job job : jobs.values()) {
        listener.accept(job.table);
        if (!job.feeds.isEmpty()) {
          job.attempt(
              () -> {
                job.check = survey(job, from, to);
                job.check.watchChangesInFlight();
              });
        }
      }
      settle(jobs.values());
      List<TableResult> results =
          jobs.values().stream()
              .map(job -> job.findings.result(job.table, List.copyOf(job.sources)))
              .toList();
      if (request.action() != Action.REPORT) {
        results.stream()
            .filter(result -> result.passed() && result.changing() == 0)
            .forEach(result -> engine.clearHealth(result.table()));
      }
      return results;
    } finally {
      jobs.values().forEach(Job::close);
    }
  }

  private List<Selection> tables(Database from) {
    List<SourceTable> known = repairs.sources();
    return source
        .tables(from, request.tables(), table -> !rules.forTable(named(table, known)).excluded())
        .stream()
        .map(t -> new Selection(named(t.table(), known), t.schema(), t.expressions()))
        .toList();
  }

  /** A source without a name takes the one under which its stream has been writing. */
  private SourceTable named(SourceTable table, List<SourceTable> known) {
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

  /** Adds the source table to the job of each destination table that the rules send it to. */
  private void plan(Selection selection, Database from, Database to, Map<String, Job> jobs) {
    SourceTable name = selection.table();
    try {
      List<Routed> definitions = new ArrayList<>();
      Change.Definition columns =
          new Change.Definition(Feed.ORIGIN, name, Position.NONE, selection.schema());
      engine.checkMasks(columns);
      repairs.router().route(columns, definitions);
      Map<String, List<Routed>> byDestination = new LinkedHashMap<>();
      for (Routed definition : definitions) {
        byDestination
            .computeIfAbsent(
                String.valueOf(definition.target().destination()), d -> new ArrayList<>())
            .add(definition);
      }
      for (List<Routed> routes : byDestination.values()) {
        Feed feed = new Feed(selection, rules.forTable(name), routes);
        if (request.action() != Action.REPORT) {
          define(feed, from, to);
        }
        Table table = repairs.tableOf(feed.target());
        // Two tables that do not exist yet may want one name, which only the first would get.
        boolean shareable = table.exists() || feed.target().destination() != null;
        job(jobs, shareable ? table.name() : table.name() + " " + name, table.name(), name)
            .feeds
            .add(feed);
      }
    } catch (Refusal refusal) {
      job(jobs, " " + name, name.name(), name)
          .findings
          .problem("Cannot compare it: " + refusal.getMessage());
    }
  }

  private Job job(Map<String, Job> jobs, String id, String table, SourceTable from) {
    Job job =
        jobs.computeIfAbsent(id, unused -> new Job(table, new Findings(request.mostListed())));
    job.sources.add(from.toString());
    return job;
  }

  private void define(Feed feed, Database from, Database to) {
    Target target = feed.target();
    Schema schema =
        new TablePair(from, to, repairs, repairs.tableOf(target), List.of(feed)).schema();
    Change definition = new Change.Definition(Feed.ORIGIN, target.source(), Position.NONE, schema);
    List<Rejection> refused = repairs.define(new Routed(target, definition, definition));
    if (!refused.isEmpty()) {
      throw new Refusal(refused.get(0).reason(), refused.get(0).message());
    }
  }

  private TableCheck survey(Job job, Database from, Database to) {
    TablePair pair =
        new TablePair(from, to, repairs, repairs.tableOf(job.feeds.get(0).target()), job.feeds);
    Repairer mender =
        request.action() == Action.REPORT ? null : new Repairer(pair, repairs, job.findings);
    return new TableCheck(pair, job.findings, mender);
  }

  /** All tables share each wait. */
  private void settle(Collection<Job> jobs) throws InterruptedException {
    while (anyCheck(jobs, TableCheck::isOpen)) {
      if (anyCheck(jobs, TableCheck::deservesWait)) {
        Thread.sleep(request.settle().toMillis());
      }
      for (Job job : jobs) {
        if (job.check != null) {
          job.attempt(job.check::lookAgain);
        }
      }
    }
  }

  private static boolean anyCheck(Collection<Job> jobs, Predicate<TableCheck> test) {
    return jobs.stream().anyMatch(job -> job.check != null && test.test(job.check));
  }
}
