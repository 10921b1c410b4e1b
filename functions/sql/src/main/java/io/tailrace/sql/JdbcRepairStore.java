package io.tailrace.sql;

import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.engine.RepairStore;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.model.OwnColumn;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Rebuild;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.catalog.DefinitionStore;
import io.tailrace.sql.catalog.TableIndexes;
import io.tailrace.sql.catalog.TableStateStore;
import io.tailrace.sql.dialect.Rebuilder;
import io.tailrace.sql.dialect.Rebuilder.Runner;
import io.tailrace.sql.dialect.Sender;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.storage.Locking;
import io.tailrace.storage.TableState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Changes tables so that their names, grants, indexes and triggers stay. */
record JdbcRepairStore(Session session) implements RepairStore {

  @Override
  public void rebuild(Supplier<Rebuild> planner) {
    withDdlLock(
        () -> {
          Rebuild plan = planner.get();
          if (plan.isEmpty()) {
            return;
          }
          List<String> ran = new ArrayList<>();
          Runner runner =
              statement -> {
                session.sql().execute(statement);
                ran.add(statement);
              };
          session.dialect().indexes().stopBuilder(plan.before().name());
          session.dialect().rebuilder().around(plan, runner, steps -> carryOut(steps, runner));
          definitions().log(plan.after().name(), ran);
          save(plan.after(), TableState::outdateHashes);
          if (plan.rekeyed() && !plan.keepsPast()) {
            removeMarkers(plan.after());
          }
        });
  }

  private void carryOut(Rebuild plan, Runner runner) throws SQLException {
    Map<String, ColumnType> types = new HashMap<>();
    plan.retyped().forEach(change -> types.put(change.from().name(), change.to().type()));
    for (String statement :
        TableIndexes.makeWay(session.dialect().indexes(), plan.before(), types)) {
      runner.run(statement);
    }
    addColumns(plan, runner);
    for (Rebuild.Retyped change : plan.retyped()) {
      retype(plan, change, runner);
    }
    for (Rebuild.Seeded seeded : plan.seeded()) {
      update(
          plan,
          "%s = %s WHERE %1$s IS NULL".formatted(name(seeded.column()), name(seeded.from())),
          runner);
    }
    if (plan.rekeyed()) {
      if (!plan.after().isKeyless()) {
        removeRowsWithoutKey(plan, runner);
      }
      // The index of an earlier key may stand until this one has taken its place.
      String index =
          "tailrace_key_" + new Digest().add(plan.after().id()).add(plan.after().version()).hex(8);
      session.dialect().rebuilder().rekey(plan, index, runner);
    }
  }

  /** They are added as plain columns, which may be NULL. The row number comes with its key. */
  private void addColumns(Rebuild plan, Runner runner) throws SQLException {
    List<TableColumn> added =
        plan.added().stream()
            .filter(column -> !column.name().equals(OwnColumn.ROW.columnName()))
            .toList();
    SchemaPlan adding =
        new SchemaPlan(
            plan.before(), plan.before(), added, List.of(), List.of(), List.of(), List.of());
    for (String statement : session.catalog().statements(adding)) {
      runner.run(statement);
    }
  }

  private void retype(Rebuild plan, Rebuild.Retyped change, Runner runner) throws SQLException {
    Rebuilder rebuilder = session.dialect().rebuilder();
    TableColumn kept = change.kept();
    boolean isKey = plan.isKey(change.from());
    if (kept != null) {
      update(plan, name(kept) + " = " + name(change.from()), runner);
    }
    if (rebuilder.convert(plan, change, runner)) {
      if (kept != null && !isKey) {
        // The past must not show a value that was rounded on the way.
        update(
            plan,
            "%s = NULL WHERE concat(%1$s) <> concat(%s)".formatted(name(change.to()), name(kept)),
            runner);
      }
      return;
    } else if (isKey && plan.keepsPast()) {
      throw new DestinationException(
          Fault.REFUSED,
          "its past rows have keys that are no %s, so give its rule a new `destination`"
              .formatted(change.to().type()));
    } else if (isKey) {
      runner.run("DELETE FROM " + table(plan));
    }
    rebuilder.replace(plan, change, runner);
  }

  /** The repair then writes them under their true keys. A table with a past only ends them. */
  private void removeRowsWithoutKey(Rebuild plan, Runner runner) throws SQLException {
    String key = Sql.list(plan.newKey(), this::name);
    String lacking =
        plan.newKey().stream()
            .map(column -> name(column) + " IS NULL")
            .collect(Collectors.joining(" OR ", "(", ")"));
    if (plan.before().mode() == Mode.HISTORY) {
      update(
          plan,
          "%s = current_timestamp(6) WHERE %1$s IS NULL AND %s"
              .formatted(OwnColumn.VALID_TO.columnName(), lacking),
          runner);
    } else if (plan.keepsPast()) {
      update(plan, "%s = TRUE WHERE %s".formatted(OwnColumn.DELETED.columnName(), lacking), runner);
    } else {
      runner.run("DELETE FROM %s WHERE %s".formatted(table(plan), lacking));
      runner.run(
          "DELETE FROM %s WHERE (%s) IN (SELECT * FROM (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING count(*) > 1) shared)"
              .formatted(table(plan), key));
    }
  }

  private void update(Rebuild plan, String assignment, Runner runner) throws SQLException {
    runner.run("UPDATE " + table(plan) + " SET " + assignment);
  }

  private String table(Rebuild plan) {
    return session.statements().quote(plan.after().name());
  }

  private String name(TableColumn column) {
    return session.statements().quote(column.name());
  }

  @Override
  public void amend(String name, BiConsumer<Table, TableState> change) {
    withDdlLock(
        () -> {
          Table table = definitions().named(name).orElseThrow(() -> dropped(name));
          save(table, state -> change.accept(table, state));
        });
  }

  /** A writer whose version of the table is older than the state's cannot commit. */
  private void save(Table table, Consumer<TableState> change) throws SQLException {
    TableStateStore states = session.catalog().states();
    TableState state = states.read(List.of(table.id()), Locking.FOR_UPDATE).get(table.id());
    if (state == null) {
      throw dropped(table.name());
    }
    change.accept(state);
    definitions().save(table);
    state.writtenAs(table.saved().version());
    states.replace(table.id(), state);
  }

  private static DeliveryFailed dropped(String table) {
    return new DeliveryFailed(table + " was dropped during the repair.");
  }

  @Override
  public void removeMarkers(Table table) {
    session.dialect().run(() -> session.catalog().markers().removeExpiring(table.id()));
  }

  @Override
  public void checkpoint(String name, String value) {
    if (session.dialect().call(session.catalog()::isCurrent)) {
      session.dialect().run(() -> session.catalog().checkpoints().write(name, value));
    }
  }

  private DefinitionStore definitions() {
    return session.catalog().definitionStore();
  }

  private void withDdlLock(Sender.Exchange work) {
    session
        .dialect()
        .run(
            () ->
                session.withDdlLock(
                    () -> {
                      work.run();
                      return work;
                    }));
  }
}
