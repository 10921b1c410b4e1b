package io.tailrace.catalog;

import io.tailrace.dialect.Field;
import io.tailrace.dialect.Sql;
import io.tailrace.dialect.Statements;
import io.tailrace.evolve.Table;
import io.tailrace.evolve.TableColumn;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is remembered of each destination table: its sources, names, types and past DDL. */
public record Definitions(Sql sql, Statements statements) {
  private static final int LONGEST_NAME = OwnTable.NAME.precision();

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
    return read(" WHERE owner = ?", List.of(OwnTable.storable(source.toString(), LONGEST_NAME)))
        .stream()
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
        row -> table(row.getString(1), row.getString(2)));
  }

  /** Saves the table as its next version. */
  public void save(Table table) throws SQLException {
    String owner =
        table.owner() == null ? "" : OwnTable.storable(table.owner().toString(), LONGEST_NAME);
    statements.upsert(
        TABLE.relation(),
        TABLE.fields(),
        OwnTable.row(table.name(), owner, JsonValues.write(json(table))));
  }

  public void remove(String name) throws SQLException {
    statements.delete(TABLE.relation(), OwnTable.row(name));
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

  // Spelled out, so that renaming a field in the code cannot change what is stored.
  private static Fields json(Table table) {
    Fields json =
        new Fields()
            .add("id", table.id())
            .add("version", table.version() + 1)
            .add("mode", table.mode().name())
            .add("adopted", table.adopted());
    if (table.owner() != null) {
      json.add("owner", json(table.owner()));
    }
    json.add("sources", table.sources().stream().map(Definitions::json).toList());
    if (table.key() != null) {
      json.add("key", table.key());
    }
    return json.add("columns", table.columns().stream().map(Definitions::json).toList());
  }

  static List<String> json(SourceTable source) {
    return List.of(source.server(), source.database(), source.schema(), source.name());
  }

  private static Fields json(TableColumn column) {
    return new Fields()
        .add("name", column.name())
        .add("source", column.source())
        .add("type", column.type().toString())
        .add("maker", column.maker().name())
        .add("fill", column.fill());
  }

  private static Table table(String name, String definition) {
    Fields json = (Fields) Objects.requireNonNull(JsonValues.parse(definition));
    return new Table(
        json.count("id"),
        json.count("version"),
        name,
        Mode.valueOf(json.text("mode")),
        Boolean.TRUE.equals(json.value("adopted")),
        json.has("owner") ? source(json.value("owner")) : null,
        JsonValues.items(json.value("sources")).stream().map(Definitions::source).toList(),
        JsonValues.items(json.value("columns")).stream()
            .map(each -> column((Fields) each))
            .toList(),
        json.has("key") ? texts(json.value("key")) : null,
        List.of());
  }

  static SourceTable source(@Nullable Object json) {
    List<String> parts = texts(json);
    return new SourceTable(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  private static TableColumn column(Fields json) {
    return new TableColumn(
        json.text("name"),
        (String) json.value("source"),
        TypeNames.parse(json.text("type")).orElseThrow(),
        TableColumn.Maker.valueOf(json.text("maker")),
        (String) json.value("fill"),
        null);
  }

  static List<String> texts(@Nullable Object array) {
    return JsonValues.items(array).stream().map(String.class::cast).toList();
  }
}
