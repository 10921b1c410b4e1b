package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Rebuild;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.dialect.Rebuilder;
import io.tailrace.sql.dialect.Rebuilder.Runner;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Rebuilds a MySQL table. Each statement commits, and readers go on while it copies the rows. */
record MySqlRebuilder(Sql sql, MySqlTypes types) implements Rebuilder {

  /** A value that is cut or is not of the type, and two keys that become one. */
  private static final Set<Integer> BAD_VALUES = Set.of(1062, 1265, 1300, 1366, 1416, 3144);

  @Override
  public boolean convert(Rebuild plan, Rebuild.Retyped change, Runner runner) throws SQLException {
    try {
      if (change.kept() != null && !plan.isKey(change.from())) {
        clearWhatWouldRound(plan, change.to(), runner);
      }
      modify(plan, change.to(), runner);
      return true;
    } catch (SQLException e) {
      if (BAD_VALUES.contains(e.getErrorCode())
          || String.valueOf(e.getSQLState()).startsWith("22")) {
        return false;
      }
      throw e;
    }
  }

  /** A repair that ends just after the MODIFY has no second chance to find the rounded values. */
  private void clearWhatWouldRound(Rebuild plan, TableColumn column, Runner runner)
      throws SQLException {
    String type =
        switch (column.type().kind()) {
          case BOOLEAN, INT16, INT32, INT64 -> "signed";
          case DECIMAL, FLOAT32, FLOAT64, DATE, TIME, DATETIME, INSTANT -> types.ddl(column.type());
          default -> null;
        };
    if (type != null) {
      runner.run(
          "UPDATE %s SET %s = NULL WHERE concat(CAST(%2$s AS %s)) <> concat(%2$s)"
              .formatted(quote(plan.after().name()), quote(column.name()), type));
    }
  }

  @Override
  public void replace(Rebuild plan, Rebuild.Retyped change, Runner runner) throws SQLException {
    runner.run(
        "UPDATE %s SET %s = NULL".formatted(quote(plan.after().name()), quote(change.to().name())));
    modify(plan, change.to(), runner);
  }

  private void modify(Rebuild plan, TableColumn column, Runner runner) throws SQLException {
    boolean wasKey = plan.isKey(column);
    boolean isKey = wasKey || plan.after().rowKey().contains(column.source());
    MySqlColumns columns = new MySqlColumns(sql, types, plan.before());
    alter(plan, List.of(columns.retype(column, isKey, wasKey && !plan.keepsPast())), runner);
  }

  /** One statement, so that the table is never without a key. */
  @Override
  public void rekey(Rebuild plan, String uniqueIndex, Runner runner) throws SQLException {
    MySqlColumns columns = new MySqlColumns(sql, types, plan.before());
    List<String> parts = new ArrayList<>();
    plan.oldKeyIndexes().forEach(index -> parts.add("DROP INDEX " + quote(index.name())));
    plan.dropped().forEach(column -> parts.add("DROP COLUMN " + quote(column.name())));
    for (TableColumn column : plan.leavingKey()) {
      parts.add(columns.retype(column, false, false));
    }
    if (plan.after().isKeyless()) {
      parts.add(
          "ADD COLUMN %s bigint NOT NULL AUTO_INCREMENT".formatted(OwnColumn.ROW.columnName()));
    } else {
      for (TableColumn column : plan.newKey()) {
        if (column.maker() == TableColumn.Maker.TAILRACE) {
          parts.add(columns.retype(column, true, !plan.keepsPast()));
        }
      }
    }
    parts.add(
        "ADD %s (%s)"
            .formatted(
                plan.keepsPast() ? "UNIQUE KEY " + quote(uniqueIndex) : "PRIMARY KEY",
                Sql.list(plan.newKey(), column -> quote(column.name()))));
    alter(plan, parts, runner);
  }

  private static void alter(Rebuild plan, List<String> parts, Runner runner) throws SQLException {
    runner.run(MySqlDdl.alter(plan.after().name(), parts));
  }
}
