package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import io.tailrace.catalog.Progress;
import io.tailrace.dialect.Dialect;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.evolve.Capabilities;
import io.tailrace.evolve.Table;
import io.tailrace.jdbc.Connector;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows that were read straight from a source, and so have no position of their own.
 *
 * <p>The source is read while the table's gate is held, so its rows are at least as new as every
 * change applied so far. Each row keeps the position that it had, so every change still to come
 * applies as it would have.
 */
public final class Repairs {
  private final Connector connector;
  private final Router router;
  private final Destination destination;
  private final Tables tables;
  private final Committer committer;

  Repairs(
      Connector connector,
      Router router,
      Destination destination,
      Tables tables,
      Committer committer) {
    this.connector = connector;
    this.router = router;
    this.destination = destination;
    this.tables = tables;
    this.committer = committer;
  }

  public Connector connector() {
    return connector;
  }

  public Router router() {
    return router;
  }

  public Capabilities capabilities() {
    return destination.run(Deadline.NONE, session -> session.dialect().capabilities());
  }

  /** Every source table that has written to the destination. */
  public List<SourceTable> sources() {
    List<Table> all =
        destination.run(
            Deadline.NONE,
            s -> s.catalog().isInstalled() ? s.catalog().definitions().all() : List.of());
    return all.stream().flatMap(table -> table.sources().stream()).toList();
  }

  /**
   * The target's table as it is, or the empty one that it would get. Nothing is written.
   *
   * @throws Refusal if the rules do not fit it
   */
  public Table tableOf(Target target) {
    return destination.run(Deadline.NONE, session -> tables.find(session, target).table());
  }

  /** The source's time of the newest change that a table has taken, in epoch microseconds. */
  public long appliedUpTo(Table table) {
    Progress progress =
        destination
            .run(Deadline.NONE, s -> s.catalog().progress().read(List.of(table.id()), Locking.NONE))
            .get(table.id());
    return progress == null ? Position.UNKNOWN : progress.mark().time();
  }

  /** Makes or grows the table of a routed definition, and returns why not, if it cannot. */
  public List<Rejection> define(Routed definition) {
    return destination.run(
        Deadline.NONE,
        session -> {
          // An empty batch installs the catalog.
          committer.commit(session, new Batch(tables), new Report());
          return rejections(preparer(session).prepare(List.of(definition)));
        });
  }

  /**
   * Writes upserts and deletes for one defined table in one transaction.
   *
   * @param fresh reads them from the source. It is called under the gate, perhaps more than once.
   * @return a reason for each change that the table has no form for
   * @throws Refusal if a constraint or trigger refuses any of them, so that none is written
   */
  public List<Rejection> write(Target target, Supplier<List<Routed>> fresh) {
    return refusable(
        session -> {
          // One for all rounds, so that DDL which the table refuses is tried only once.
          Preparer preparer = preparer(session);
          while (true) {
            TableWork work = begin(session, target);
            Prepared prepared = preparer.prepare(fresh.get());
            // Growing the table ends the transaction, which opens the gate.
            if (tables.find(session, target).equals(work.known())) {
              new RepairWriter(work).write(prepared.steps().stream().map(Step::edit).toList());
              finish(work);
              return rejections(prepared);
            }
          }
        });
  }

  /**
   * Removes rows of a keyless table by their numbers.
   *
   * @throws Refusal if a constraint or trigger refuses any of them
   */
  public void remove(Target target, List<Long> rowNumbers) {
    List<@Nullable Object[]> keys = new ArrayList<>();
    rowNumbers.forEach(number -> keys.add(new Object[] {number}));
    refusable(
        session -> {
          TableWork work = begin(session, target);
          session.statements().delete(work.layout().relation(), keys);
          finish(work);
          return work;
        });
  }

  private <T> T refusable(Session.Work<T> work) {
    Supplier<T> outcome =
        destination.run(
            Deadline.NONE,
            session -> {
              try {
                T result = work.run(session);
                return () -> result;
              } catch (SQLException e) {
                if (e instanceof Conflict
                    || session.dialect().classify(e) != Dialect.Fault.REFUSED) {
                  throw e;
                }
                session.rollback();
                String why = session.dialect().explain(e);
                // Thrown from outside, where it does not cost the connection.
                return () -> {
                  throw new Refusal(Reason.REFUSED, "the table refused a row: " + why + ".");
                };
              }
            });
    return outcome.get();
  }

  private Preparer preparer(Session session) {
    return new Preparer(session, tables, new Report());
  }

  private static List<Rejection> rejections(Prepared prepared) {
    return prepared.setAside().stream().map(SetAside::rejection).toList();
  }

  /** Takes the gate. */
  private TableWork begin(Session session, Target target) throws SQLException {
    KnownTable known = tables.find(session, target);
    if (!known.isSaved()) {
      throw new DeliveryFailed(known.table().name() + " was dropped during the repair.");
    }
    // A repair has no second try, so it needs the server's own reason for refusing a row.
    session.statements().allowBulkLoader(false);
    TableWork work = new TableWork(session, known, Caution.EXCLUSIVE, List.of());
    long id = known.table().id();
    work.startFrom(session.catalog().progress().read(List.of(id), Locking.FOR_UPDATE).get(id));
    return work;
  }

  /** The upheaval makes a writer that began before this commit start again. */
  private static void finish(TableWork work) throws SQLException {
    work.progress().upheaval();
    work.progress().coverage().loadedBesideLog(work.health());
    work.session().catalog().progress().replace(work.table().id(), work.progress());
    work.session().commit();
    work.committed();
  }
}
