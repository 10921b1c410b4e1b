package io.tailrace.sql;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.ColumnType;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.catalog.DefinitionStore;
import io.tailrace.sql.catalog.TableIndexes;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Ddl;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Leaves the widening or indexing of a large table to the server, on a connection of its own. The
 * server goes on when the invocation ends, and a later one finds the table either claimed or
 * widened.
 */
final class Rebuilds {
  /** A table is not copied again at once for a change that the server has just refused. */
  private static final Duration REFUSAL_STANDS = Duration.ofMinutes(5);

  private record Failure(List<String> aims, SQLException error, Deadline forgotten) {}

  private final Session session;
  private final Connector connector;
  private final Supplier<Deadline> deadline;
  private final Map<String, Failure> failures = new ConcurrentHashMap<>();

  Rebuilds(Session session, Connector connector, Supplier<Deadline> deadline) {
    this.session = session;
    this.connector = connector;
    this.deadline = deadline;
  }

  /**
   * Returns a plan that is quick to carry out. The caller holds the DDL lock.
   *
   * @throws DestinationException if the table must be rebuilt first, which is then under way
   */
  SchemaPlan quick(SchemaPlan plan) throws SQLException {
    Table table = plan.before();
    if (!table.exists()) {
      return plan;
    }
    Ddl ddl = session.dialect().ddl();
    if (ddl.isClaimed(table.name())) {
      throw underWay(table);
    }
    if (ddl.statements(plan).isEmpty()) {
      return plan;
    }
    // An index build holds the same lock as the server's upkeep, and does not yield by itself.
    session.dialect().indexes().stopBuilder(table.name());
    ddl.interruptUpkeep(table.name());
    if (plan.widened().isEmpty() && plan.addedIndexes().isEmpty()) {
      return plan;
    }
    checkUnchanged(plan);
    List<String> statements = ddl.rebuild(plan);
    if (statements.isEmpty()) {
      return plan;
    }
    Failure last = failures.remove(table.name());
    if (last != null
        && last.aims().equals(aims(plan))
        && !last.forgotten().remaining().isNegative()) {
      failures.put(table.name(), last);
      throw last.error();
    }
    for (String statement : TableIndexes.makeWay(session.dialect().indexes(), plan)) {
      session.sql().execute(statement);
    }
    record(plan);
    start(plan, statements);
    throw underWay(table);
  }

  /** What tells one change from another. Its statements hold names that differ from try to try. */
  private static List<String> aims(SchemaPlan plan) {
    return Stream.concat(
            plan.widened().stream().map(change -> change.to().name() + " " + change.to().type()),
            plan.addedIndexes().stream().map(index -> index.columns().toString()))
        .toList();
  }

  /** A rebuild may have ended since the plan was made, and no value may be converted twice. */
  private void checkUnchanged(SchemaPlan plan) throws SQLException {
    Optional<TableDescription> now = session.dialect().ddl().describe(plan.before().name());
    for (SchemaPlan.Widened change : plan.widened()) {
      TableDescription.Column planned = Objects.requireNonNull(change.from().stored());
      if (now.flatMap(table -> table.column(planned.name()))
          .filter(column -> column.type().equals(planned.type()))
          .isEmpty()) {
        throw new DestinationException(Fault.CONTENTION, "a column's type kept changing");
      }
    }
  }

  /**
   * Commits ahead the new types that the table will not show, since no one may be there to do it
   * afterwards. Until the table has them, it is read as it is, like any table that differs from its
   * definition.
   */
  private void record(SchemaPlan plan) throws SQLException {
    Table table = plan.before();
    if (table.isSaved() && !plan.widened().isEmpty()) {
      List<TableColumn> columns = new ArrayList<>(table.columns());
      plan.widened().stream()
          .filter(change -> !showsInTable(table, change))
          .forEach(change -> Collections.replaceAll(columns, change.from(), change.to()));
      DefinitionStore definitions = session.catalog().definitionStore();
      definitions.save(table.withColumns(columns));
      definitions.log(
          table.name(),
          plan.widened().stream()
              .map(
                  change ->
                      "-- %s: began a copy that widens %s to %s"
                          .formatted(table.name(), change.to().name(), change.to().type()))
              .toList());
      session.catalog().announce(plan);
    }
    session.commit();
  }

  /**
   * Whether {@link Table#reconciled} needs no record of the new type. Such a type must not be
   * recorded ahead: until the copy is done, the old one would pass for a user's choice.
   */
  private boolean showsInTable(Table table, SchemaPlan.Widened change) {
    ColumnType type = change.to().type();
    Capabilities database = session.dialect().capabilities();
    return database.reportedType(type).equals(type)
        && table.canWidenTo(change.from(), type, database);
  }

  private void start(SchemaPlan plan, List<String> statements) throws SQLException {
    AtomicBoolean started = new AtomicBoolean();
    Session own = new Session(connector, () -> started.get() ? Deadline.NONE : deadline.get());
    try {
      own.sql().connection().setAutoCommit(true);
      own.dialect().ddl().claim(plan.before().name());
    } catch (SQLException e) {
      own.close();
      throw e;
    }
    started.set(true);
    Threads.daemons("rebuild").newThread(() -> run(own, plan, statements)).start();
  }

  private void run(Session own, SchemaPlan plan, List<String> statements) {
    try (Statement script = own.sql().plainStatement()) {
      script.execute(String.join("; ", statements));
      // The error of a later statement shows only when its result is reached.
      for (int i = 0; i < statements.size(); i++) {
        script.getMoreResults();
      }
    } catch (SQLException e) {
      // After any other failure, the next batch that needs the wider type starts again.
      if (StrategySelector.mayBeRowsFault(own.dialect().classify(e))) {
        failures.put(
            plan.before().name(), new Failure(aims(plan), e, Deadline.after(REFUSAL_STANDS)));
      }
    } finally {
      own.close();
    }
  }

  private static DestinationException underWay(Table table) {
    return new DestinationException(
        Fault.REBUILDING,
        "the server is widening or indexing %s, and goes on with that by itself"
            .formatted(table.name()));
  }
}
