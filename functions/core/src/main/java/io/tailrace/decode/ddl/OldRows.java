package io.tailrace.decode.ddl;

import com.alibaba.druid.sql.ast.SQLExpr;
import com.alibaba.druid.sql.ast.expr.SQLBooleanExpr;
import com.alibaba.druid.sql.ast.expr.SQLCharExpr;
import com.alibaba.druid.sql.ast.expr.SQLNullExpr;
import com.alibaba.druid.sql.ast.expr.SQLNumericLiteralExpr;
import com.alibaba.druid.sql.ast.expr.SQLUnaryExpr;
import com.alibaba.druid.sql.ast.expr.SQLUnaryOperator;
import com.alibaba.druid.sql.ast.statement.SQLColumnDefinition;
import com.alibaba.druid.sql.dialect.mysql.ast.expr.MySqlCharExpr;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.SourceType;
import io.tailrace.model.ValueParser;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Works out what MySQL gives the rows that exist when a column is added. */
final class OldRows {
  private OldRows() {}

  /**
   * Their value, which may be NULL.
   *
   * @throws InvalidValue unless the DDL proves it
   */
  static @Nullable Object value(
      SQLColumnDefinition definition, DescribedTable.Entry column, ColumnType type) {
    SQLExpr stated = definition.getDefaultExpr();
    boolean isNull = stated instanceof SQLNullExpr || (stated == null && column.type().optional());
    if (column.computed()
        || (column.type().charset().equalsIgnoreCase("binary") && !isNull)
        || definition.getGeneratedAlwaysAs() != null
        || definition.getAsExpr() != null) {
      throw unproven();
    } else if (isNull) {
      return null;
    }
    String text = stated == null ? implicit(column.type()) : literal(stated);
    Object value =
        switch (type.kind()) {
          case BOOLEAN, INT16, INT32, INT64, DECIMAL, FLOAT64, DATE, DATETIME ->
              ValueParser.parse(text, type);
          case TEXT -> text(text, stated == null || stated instanceof SQLCharExpr, column.type());
          // A TIMESTAMP's literal is in the zone of a session that the record does not name.
          default -> throw unproven();
        };
    if (!Conversion.fits(value, type)
        || (type.kind() == ColumnType.Kind.FLOAT64 && column.type().length() > 0)) {
      throw unproven();
    }
    return value;
  }

  private static String literal(SQLExpr stated) {
    if (stated instanceof MySqlCharExpr text
        && text.getCharset() != null
        && !text.getCharset().matches("(?i)_?utf8.*")) {
      // The server reads the statement's bytes as that character set.
      throw unproven();
    } else if (stated instanceof SQLCharExpr text) {
      return text.getText();
    } else if (stated instanceof SQLBooleanExpr flag) {
      return flag.getBooleanValue() ? "1" : "0";
    } else if (stated instanceof SQLNumericLiteralExpr number) {
      return new BigDecimal(number.getNumber().toString()).toPlainString();
    } else if (stated instanceof SQLUnaryExpr signed
        && signed.getOperator() == SQLUnaryOperator.Negative) {
      return "-" + literal(signed.getExpr());
    }
    throw unproven();
  }

  /** What a NOT NULL column without a default gets. */
  private static String implicit(SourceType type) {
    return switch (type.base()) {
      case "CHAR", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT" -> "";
      case "ENUM" ->
          type.labels().stream().findFirst().map(OldRows::unquoted).orElseThrow(OldRows::unproven);
      case "DATE", "DATETIME" -> throw unproven();
      default -> "0";
    };
  }

  /**
   * The server trims a CHAR and an enum's label, reads a label loosely, and has two ways with a
   * backslash. Debezium puts a string in single quotes, and leaves its doubled quotes as they were.
   */
  private static String text(String text, boolean quoted, SourceType type) {
    boolean exact =
        switch (type.base()) {
          case "CHAR" -> !text.endsWith(" ");
          case "ENUM" ->
              !text.endsWith(" ")
                  && type.labels().stream().map(OldRows::unquoted).anyMatch(text::equals);
          default -> true;
        };
    if (!quoted
        || !exact
        || text.contains("\"\"")
        || text.chars().anyMatch(c -> c < ' ' || c == '\\')) {
      throw unproven();
    }
    return text;
  }

  private static String unquoted(String label) {
    return label.replaceAll("^'|'$", "").replace("''", "'");
  }

  private static InvalidValue unproven() {
    return new InvalidValue("the DDL does not prove it");
  }
}
