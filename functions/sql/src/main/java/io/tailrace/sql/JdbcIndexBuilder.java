package io.tailrace.sql;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.IndexBuilder;
import io.tailrace.engine.IndexStatus;
import io.tailrace.engine.IndexStatus.State;
import io.tailrace.engine.WantedIndex;
import io.tailrace.model.OwnColumn;
import io.tailrace.rules.Router;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.schema.Table;
import io.tailrace.sql.catalog.TableIndexes;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.IndexDdl;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Builds the rules' indexes on a connection of its own. It remembers nothing: each run compares the
 * rules with the database, so it carries on after a crash, a retype or a re-created table.
 */
public record JdbcIndexBuilder(Connector connector) implements IndexBuilder {
  /** A frozen function's connection can be dropped without a word. The server builds on anyway. */
  private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

  @Override
  public List<IndexStatus> build(Rules rules) {
    try {
      Session session = new Session(connector, () -> Deadline.after(LONGEST_SILENCE));
      try {
        return session.dialect().call(() -> buildAll(session, rules));
      } finally {
        session.close();
      }
    } catch (SQLException e) {
      throw new DestinationException(Fault.UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  private static List<IndexStatus> buildAll(Session session, Rules rules) throws SQLException {
    session.sql().connection().setAutoCommit(true);
    IndexDdl ddl = session.dialect().indexes();
    ddl.prepareToBuild();
    Router router = new Router(rules, null);
    router.follow(session.catalog().links());
    List<IndexStatus> statuses = new ArrayList<>();
    for (Table table : session.catalog().definitions()) {
      List<WantedIndex> wanted = WantedIndex.of(table, router);
      if (wanted.isEmpty()) {
        continue;
      }
      if (ddl.tryLock(table.name())) {
        statuses.addAll(buildTable(session, ddl, table.name(), router));
        ddl.unlock(table.name());
      } else {
        wanted.forEach(
            index -> statuses.add(index.is(State.BUILDING, "another process is at work on it")));
      }
    }
    return statuses;
  }

  /** The table is read again under the lock, since building the ones before it takes time. */
  private static List<IndexStatus> buildTable(
      Session session, IndexDdl ddl, String name, Router router) throws SQLException {
    Table table = asItIs(session, name).orElse(null);
    if (table == null) {
      return List.of();
    }
    List<IndexStatus> statuses = new ArrayList<>();
    for (WantedIndex index : WantedIndex.of(table, router)) {
      IndexStatus status = buildIndex(session, ddl, table, index);
      if (status.state() == State.FAILED) {
        noteOnce(session, status);
      }
      statuses.add(status);
    }
    return statuses;
  }

  /** Empty if the table is gone, or someone has put another in its place. */
  private static Optional<Table> asItIs(Session session, String name) {
    return session
        .catalog()
        .describe(name)
        .filter(found -> found.column(OwnColumn.POSITION.columnName()).isPresent())
        .flatMap(
            found ->
                session
                    .catalog()
                    .definition(name)
                    .map(table -> table.reconciled(found, session.catalog().capabilities())));
  }

  private static IndexStatus buildIndex(
      Session session, IndexDdl ddl, Table table, WantedIndex index) {
    List<Field> columns = index.columns().stream().map(Field::of).toList();
    if (!index.hasAllColumns()) {
      return index.is(State.WAITING, "the table does not have all of these columns");
    } else if (!columns.stream().map(Field::type).allMatch(TableRule::canIndex)) {
      return index.is(State.FAILED, "JSON, arrays and geometries are not indexed");
    }
    String name = table.name();
    try {
      List<Field> all = table.columns().stream().map(Field::of).toList();
      for (String outdated : TableIndexes.read(ddl, name).outdated(all)) {
        run(session, name, ddl.dropOnline(name, outdated));
      }
      for (IndexDdl.Layout layout : TableIndexes.read(ddl, name).missing(columns)) {
        run(session, name, ddl.create(name, TableIndexes.newName(layout), layout));
      }
      return index.is(State.READY, "");
    } catch (SQLException e) {
      return index.is(State.FAILED, session.dialect().explain(e));
    }
  }

  private static void run(Session session, String table, String statement) throws SQLException {
    session.sql().execute(statement);
    log(session, table, statement);
  }

  private static void noteOnce(Session session, IndexStatus failed) throws SQLException {
    String start =
        "-- The index on %s is not built yet, and is tried again: ".formatted(failed.columns());
    if (session.catalog().definitionStore().changes(failed.table()).stream()
        .noneMatch(change -> change.statement().startsWith(start))) {
      log(session, failed.table(), start + failed.reason());
    }
  }

  private static void log(Session session, String table, String change) throws SQLException {
    session.catalog().definitionStore().log(table, List.of(change));
    session.statements().flush();
    session.sql().await();
  }
}
