package io.tailrace.migrations;

import static java.util.stream.Collectors.joining;

import io.tailrace.system.SqlClient;
import io.tailrace.system.SqlClient.CatalogColumn;
import io.tailrace.system.TypeFamily;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An insert and an update for any keyed table, as far as its types and constraints allow. */
final class LaterWrites {
  private LaterWrites() {}

  static void make(SqlClient source, String table) throws SQLException {
    List<String> key = source.key(table);
    List<CatalogColumn> all = source.columns(table);
    List<CatalogColumn> columns = all.stream().filter(column -> !column.generated()).toList();
    // PostgreSQL sends no generated values, so any write there would need another repair.
    if (key.isEmpty() || (source.isPostgres() && !columns.equals(all))) {
      return;
    }
    String name = source.quote(table);
    String keys = key.stream().map(source::quote).collect(joining(", "));
    String isFirstRow =
        "(%1$s) IN (SELECT * FROM (SELECT %1$s FROM %2$s ORDER BY %1$s LIMIT 1) one)"
            .formatted(keys, name);
    List<CatalogColumn> changeable =
        columns.stream().filter(column -> newValue(column).isPresent()).toList();

    List<List<CatalogColumn>> choices = new ArrayList<>();
    List<String> updates = new ArrayList<>();
    for (CatalogColumn column : changeable) {
      if (key.contains(column.name())) {
        choices.add(List.of(column));
      } else {
        String change = source.quote(column.name()) + " = " + newValue(column).orElseThrow();
        // The last columns are the likeliest to have come from the migration.
        updates.add(0, "UPDATE %s SET %s WHERE %s".formatted(name, change, isFirstRow));
      }
    }
    choices.add(changeable);
    List<String> inserts = new ArrayList<>();
    String names = columns.stream().map(each -> source.quote(each.name())).collect(joining(", "));
    for (List<CatalogColumn> changed : choices) {
      String values =
          columns.stream()
              .map(
                  each ->
                      changed.contains(each)
                          ? newValue(each).orElseThrow()
                          : source.quote(each.name()))
              .collect(joining(", "));
      inserts.add(
          "INSERT INTO %1$s (%2$s) SELECT %3$s FROM %1$s WHERE %4$s"
              .formatted(name, names, values, isFirstRow));
    }
    runFirstAllowed(source, inserts);
    runFirstAllowed(source, updates);
  }

  private static Optional<String> newValue(CatalogColumn column) {
    if (column.type().equals("uuid")) {
      return Optional.of("'00000000-0000-0000-0000-000000000707'");
    }
    if (column.family().isNumber()) {
      return Optional.of("107");
    }
    return column.family() == TypeFamily.TEXT ? Optional.of("'next'") : Optional.empty();
  }

  private static void runFirstAllowed(SqlClient source, List<String> statements)
      throws SQLException {
    for (String sql : statements) {
      try {
        source.execute(sql);
        return;
      } catch (SQLException e) {
        // Anything but a refused value is a mistake in the statement.
        if (!e.getSQLState().matches("(01|22|23|HY).*")) {
          throw e;
        }
      }
    }
  }
}
