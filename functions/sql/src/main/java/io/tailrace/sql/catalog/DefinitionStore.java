package io.tailrace.sql.catalog;

import io.tailrace.engine.TableStatus;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueParser;
import io.tailrace.schema.Table;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.CatalogJson;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** What is remembered of each destination table: its sources, names, types and past DDL. */
public record DefinitionStore(Sql sql, Statements statements) {
  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_tables",
          1,
          List.of(
              new Field("name", OwnTable.NAME),
              new Field("owner", OwnTable.NAME),
              new Field("definition", ColumnType.TEXT)),
          List.of("owner"));

  static final OwnTable CHANGES =
      new OwnTable(
          "tailrace_schema_changes",
          2,
          List.of(
              new Field("table_name", OwnTable.NAME),
              new Field("changed_at", ColumnType.INSTANT),
              new Field("statement", ColumnType.TEXT)),
          List.of());

  public Optional<Table> named(String name) throws SQLException {
    return read(" WHERE name = ?", List.of(name)).stream().findFirst();
  }

  /** The table that a source gets without a rule. */
  public Optional<Table> ownedBy(SourceTable source) throws SQLException {
    return read(" WHERE owner = ?", List.of(OwnTable.storableName(source.toString()))).stream()
        .filter(table -> table.owner() != null && table.owner().mayBe(source))
        .findFirst();
  }

  public List<Table> all() throws SQLException {
    return read("", List.of());
  }

  private List<Table> read(String where, List<String> parameters) throws SQLException {
    return sql.query(
        "SELECT name, definition FROM tailrace_tables" + where + " ORDER BY name",
        parameters,
        row -> CatalogJson.table(row.getString(1), row.getString(2)));
  }

  /** Saves the table as its next version. */
  public void save(Table table) throws SQLException {
    String owner = table.owner() == null ? "" : OwnTable.storableName(table.owner().toString());
    statements.upsert(
        TABLE.relation(), TABLE.fields(), OwnTable.row(table.name(), owner, CatalogJson.of(table)));
  }

  public void remove(String name) throws SQLException {
    statements.delete(TABLE.relation(), OwnTable.row(name));
  }

  /** Removes a renamed table's former definition, and lets its schema changes go along. */
  public void handOver(String formerName, String name) throws SQLException {
    remove(formerName);
    statements.queue(
        "UPDATE tailrace_schema_changes SET table_name = ? WHERE table_name = ?", name, formerName);
  }

  public void log(String table, List<String> changes) throws SQLException {
    Instant time = OwnTable.now();
    for (String change : changes) {
      time = time.plus(1, ChronoUnit.MICROS);
      statements.upsert(
          CHANGES.relation(),
          CHANGES.fields(),
          OwnTable.row(table, time, OwnTable.storable(change, 1 << 20)));
    }
  }

  public List<TableStatus.SchemaChange> changes(String table) throws SQLException {
    return sql.query(
        "SELECT CAST(changed_at AS CHAR(40)) AS moment, statement FROM tailrace_schema_changes"
            + " WHERE table_name = ? ORDER BY changed_at",
        List.of(table),
        row ->
            new TableStatus.SchemaChange(
                (Instant) ValueParser.parse(row.getString(1), ColumnType.INSTANT),
                row.getString(2)));
  }
}
