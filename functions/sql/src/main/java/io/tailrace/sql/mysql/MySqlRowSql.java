package io.tailrace.sql.mysql;

import io.tailrace.model.OwnColumn;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.ForeignKey;
import io.tailrace.sql.dialect.RowSql;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** MySQL's part in SQL about particular rows. */
record MySqlRowSql(Sql sql) implements RowSql {
  private record Constraint(
      String name, String child, String parent, String onDelete, String onUpdate) {}

  @Override
  public String table(String name) {
    return MySqlServer.quote(name);
  }

  @Override
  public String literal(@Nullable Object value, Field field) {
    StringBuilder text = new StringBuilder();
    MySqlValues.appendLiteral(text, value, field.type());
    return text.toString();
  }

  @Override
  public String rowList(List<String> rows) {
    return "(" + String.join(", ", rows) + ")";
  }

  /** Joining these views would make MariaDB open every table on the server. */
  @Override
  public List<ForeignKey> foreignKeys(String table) throws SQLException {
    List<Constraint> all =
        sql.query(
            "SELECT constraint_name, table_name, referenced_table_name, delete_rule, update_rule"
                + " FROM information_schema.referential_constraints"
                + " WHERE constraint_schema = database() AND unique_constraint_schema = database()",
            row ->
                new Constraint(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5)));
    List<ForeignKey> keys = new ArrayList<>();
    for (Constraint constraint : all) {
      if (constraint.child().equals(table) || constraint.parent().equals(table)) {
        keys.add(
            new ForeignKey(
                table(constraint.child()),
                columns(constraint, "column_name"),
                table(constraint.parent()),
                columns(constraint, "referenced_column_name"),
                !Set.of("RESTRICT", "NO ACTION").contains(constraint.onDelete()),
                constraint.onUpdate().equals("CASCADE"),
                all.stream().anyMatch(other -> other.parent().equals(constraint.child()))
                    || isCopy(constraint.child())));
      }
    }
    return keys;
  }

  private List<String> columns(Constraint constraint, String side) throws SQLException {
    return sql.query(
        "SELECT "
            + side
            + " FROM information_schema.key_column_usage"
            + " WHERE table_schema = database() AND table_name = ? AND constraint_name = ?"
            + " AND referenced_table_name IS NOT NULL ORDER BY ordinal_position",
        List.of(constraint.child(), constraint.name()),
        row -> row.getString(1));
  }

  private boolean isCopy(String table) throws SQLException {
    return !sql.query(
            "SELECT 1 FROM information_schema.columns"
                + " WHERE table_schema = database() AND table_name = ? AND column_name = ?",
            List.of(table, OwnColumn.POSITION.columnName()),
            row -> true)
        .isEmpty();
  }

  @Override
  public String insert(String table, String columns, String values) {
    return "INSERT INTO %s (%s) VALUES (%s)".formatted(table, columns, values);
  }

  /** InnoDB checks each row at once, and cannot defer that. */
  @Override
  public void insertTogether(List<String> inserts) throws SQLException {
    sql.execute("SET @tailrace_checks = @@foreign_key_checks, foreign_key_checks = 0");
    try {
      for (String insert : inserts) {
        sql.execute(insert);
      }
    } finally {
      sql.execute("SET foreign_key_checks = @tailrace_checks");
    }
  }
}
