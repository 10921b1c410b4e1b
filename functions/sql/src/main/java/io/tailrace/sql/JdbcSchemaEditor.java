package io.tailrace.sql;

import io.tailrace.engine.SchemaEditor;
import io.tailrace.merge.TableStore;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableLayout;
import io.tailrace.sql.catalog.DefinitionStore;
import io.tailrace.storage.TableState;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Changes tables through a session that holds the DDL lock. */
record JdbcSchemaEditor(Session session) implements SchemaEditor {
  @Override
  public List<String> evolve(SchemaPlan plan) {
    return session.dialect().call(() -> session.evolve(plan));
  }

  @Override
  public List<String> renameColumns(Table after, Map<String, String> names) {
    return run(after, session.dialect().ddl().renameColumns(after.name(), names));
  }

  @Override
  public List<String> dropColumn(Table after, String column) {
    return run(
        after,
        List.of("ALTER TABLE %s DROP COLUMN %s".formatted(quote(after.name()), quote(column))));
  }

  @Override
  public List<String> renameTable(Table before, Table after) {
    if (before.name().equals(after.name())) {
      return run(after, List.of());
    }
    String rename =
        "ALTER TABLE %s RENAME TO %s".formatted(quote(before.name()), quote(after.name()));
    session.dialect().run(() -> session.dialect().indexes().stopBuilder(before.name()));
    List<String> ran = run(after, before.exists() ? List.of(rename) : List.of());
    session.dialect().run(() -> definitions().handOver(before.name(), after.name()));
    return ran;
  }

  @Override
  public List<String> dropTable(Table table) {
    amend(table.saved(), state -> {});
    List<String> ran =
        run(table, table.exists() ? List.of("DROP TABLE " + quote(table.name())) : List.of());
    session
        .dialect()
        .run(
            () -> {
              definitions().remove(table.name());
              session.catalog().markers().removeAll(table.id());
            });
    return ran;
  }

  private List<String> run(Table after, List<String> statements) {
    session
        .dialect()
        .run(
            () -> {
              session.statements().flush();
              for (String statement : statements) {
                session.dialect().indexes().stopBuilder(after.name());
                session.sql().execute(statement);
              }
              definitions().save(after);
              definitions().log(after.name(), statements);
              session.statements().flush();
            });
    return statements;
  }

  @Override
  public void note(Table table, String text) {
    session.dialect().run(() -> definitions().log(table.name(), List.of(text)));
  }

  @Override
  public void amend(Table table, Consumer<TableState> change) {
    Consumer<TableState> fence =
        state -> {
          state.writtenAs(Math.max(state.schemaVersion(), table.version()));
          state.nextEpoch();
        };
    session
        .dialect()
        .run(() -> session.catalog().states().amend(table.id(), change.andThen(fence)));
  }

  @Override
  public TableStore rows(Table table) {
    session.statements().allowBulkLoader(false);
    return new JdbcTableStore(session, new TableLayout(table));
  }

  @Override
  public void copyMarkers(Table from, Table to) {
    session.dialect().run(() -> session.catalog().markers().copy(from.id(), to.id()));
  }

  @Override
  public void checkpoint(String name, String value) {
    session.dialect().run(() -> session.catalog().checkpoints().write(name, value));
  }

  private DefinitionStore definitions() {
    return session.catalog().definitionStore();
  }

  private String quote(String name) {
    return session.statements().quote(name);
  }
}
