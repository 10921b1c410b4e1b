package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.dialect.Sql;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Defines one table's columns, with as much of what the user has given them as can stay. */
final class MySqlColumns {
  private final Sql sql;
  private final MySqlTypes types;
  private final Table table;
  private @Nullable List<String> declarations;

  MySqlColumns(Sql sql, MySqlTypes types, Table table) {
    this.sql = sql;
    this.types = types;
    this.table = table;
  }

  String definition(TableColumn column) {
    String type = types.ddl(column.type());
    StringBuilder definition = new StringBuilder(quote(column.name())).append(' ').append(type);
    if (table.rowKey().contains(column.source())) {
      definition.append(types.keyCollation(column.type()));
      definition.append(table.adopted() ? "" : " NOT NULL");
    } else if (types.isText(column.type()) && table.adopted()) {
      definition.append(" CHARACTER SET utf8mb4");
    }
    if (column.name().equals(OwnColumn.ROW.columnName())) {
      definition.append(" AUTO_INCREMENT");
    }
    Optional<Object> fill = column.fillValue();
    if (fill.isPresent()) {
      // MySQL takes the default of a large type only as an expression.
      boolean large = type.startsWith("long") || type.equals("json") || type.equals("geometry");
      definition.append(large ? " DEFAULT (" : " DEFAULT ");
      if (large && !(fill.get() instanceof byte[])) {
        // The server reads the stored expression again, and garbles quotes and accents as it does.
        byte[] bytes = ValueText.of(fill.get(), column.type()).getBytes(StandardCharsets.UTF_8);
        definition.append("CONVERT(");
        MySqlValues.appendLiteral(definition, bytes, ColumnType.BYTES);
        definition.append(" USING utf8mb4)");
      } else {
        MySqlValues.appendLiteral(definition, fill.get(), column.type());
      }
      definition.append(large ? ")" : "");
    }
    return definition.toString();
  }

  /** For a column whose values all fit the type. */
  String modify(TableColumn column, String type) throws SQLException {
    if (column.maker() == TableColumn.Maker.TAILRACE) {
      return "MODIFY " + redefinition(column, Optional::of);
    }
    return "MODIFY " + quote(column.name()) + " " + type + attributes(column).afterType(column);
  }

  /** For a column whose default might not fit its new type. */
  String retype(TableColumn column, boolean isKey, boolean required) throws SQLException {
    return "MODIFY %s %s%s %s%s"
        .formatted(
            quote(column.name()),
            types.ddl(column.type()),
            isKey ? types.keyCollation(column.type()) : "",
            required ? "NOT NULL" : "NULL",
            attributes(column).suitingAnyType());
  }

  /** Our own definition of a column. An expression for its old default may need converting. */
  String redefinition(TableColumn column, Function<String, Optional<String>> converted)
      throws SQLException {
    MySqlAttributes was = attributes(column);
    String definition = definition(column);
    if (column.fill() == null && !table.rowKey().contains(column.source())) {
      Optional<String> kept = was.defaultValue().flatMap(converted);
      // An insert that relied on AUTO_INCREMENT must not fail now.
      boolean required = !column.acceptsNull() && (kept.isPresent() || !column.fillsItself());
      definition += (required ? " NOT NULL" : "") + kept.map(" DEFAULT (%s)"::formatted).orElse("");
    }
    return definition + was.suitingAnyType();
  }

  private MySqlAttributes attributes(TableColumn column) throws SQLException {
    return MySqlAttributes.of(column, declarations());
  }

  /** How the server declares each of the table's columns, indexes and constraints. */
  List<String> declarations() throws SQLException {
    if (declarations == null) {
      declarations = creation().lines().map(line -> line.strip().replaceFirst(",$", "")).toList();
    }
    return declarations;
  }

  private String creation() throws SQLException {
    try {
      return sql.query("SHOW CREATE TABLE " + quote(table.name()), row -> row.getString(2)).get(0);
    } catch (SQLException e) {
      // A dry run also alters the tables that it has only planned.
      if (e.getErrorCode() == MySqlDialect.NO_SUCH_TABLE) {
        return "";
      }
      throw e;
    }
  }
}
