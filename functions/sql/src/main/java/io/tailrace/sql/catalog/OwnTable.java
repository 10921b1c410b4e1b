package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableDescription;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of the tables in which Tailrace keeps its own records.
 *
 * @param keyLength how many of the first fields are the key
 * @param index the columns of a second index, if any
 */
record OwnTable(String name, int keyLength, List<Field> fields, List<String> index) {
  static final ColumnType NAME = ColumnType.sized(ColumnType.Kind.TEXT, 255);

  Relation relation() {
    return new Relation(name, fields.subList(0, keyLength), Relation.PRIMARY, true);
  }

  /** Creates the table, or adds the columns that an earlier format lacks. */
  void install(Dialect dialect, Sql sql) throws SQLException {
    Optional<TableDescription> existing = dialect.ddl().describe(name);
    List<TableColumn> columns =
        fields.stream()
            .map(
                f ->
                    new TableColumn(
                        f.name(),
                        f.name(),
                        f.type(),
                        TableColumn.Maker.TAILRACE,
                        null,
                        existing.flatMap(found -> found.column(f.name())).orElse(null)))
            .toList();
    List<String> key = relation().key().stream().map(Field::name).toList();
    List<TableDescription.Index> indexes =
        new ArrayList<>(List.of(new TableDescription.Index(name, key, true, true)));
    if (!index.isEmpty()) {
      indexes.add(new TableDescription.Index(name + "_index", index, false, false));
    }
    Table table =
        new Table(0, 0, name, Mode.MIRROR, false, null, List.of(), columns, key, List.of());
    List<TableColumn> lacking = columns.stream().filter(column -> column.stored() == null).toList();
    SchemaPlan plan =
        new SchemaPlan(
            table,
            table,
            lacking,
            List.of(),
            List.of(),
            existing.isEmpty() ? indexes : List.of(),
            List.of());
    for (String statement : dialect.ddl().statements(plan)) {
      sql.execute(statement);
    }
  }

  /** A list of one row, or of one key. */
  static List<@Nullable Object[]> row(@Nullable Object... values) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    rows.add(values);
    return rows;
  }

  /** The keys of a table whose key is one column. */
  static List<@Nullable Object[]> keys(Collection<?> values) {
    List<@Nullable Object[]> keys = new ArrayList<>();
    values.forEach(value -> keys.add(new Object[] {value}));
    return keys;
  }

  static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }

  /** A source table's name, as a column of the type {@link #NAME} holds it. */
  static String storableName(String name) {
    return storable(name, NAME.precision());
  }

  /** Text from a record, as any database can store it. */
  static String storable(String text, int longest) {
    StringBuilder kept = new StringBuilder();
    text.codePoints()
        .limit(longest)
        .forEach(
            c ->
                kept.appendCodePoint(
                    c == 0 || Character.getType(c) == Character.SURROGATE ? '\uFFFD' : c));
    return kept.toString();
  }
}
