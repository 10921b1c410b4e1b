package io.tailrace.decode.ddl;

import com.alibaba.druid.sql.ast.SQLExpr;
import com.alibaba.druid.sql.ast.SQLName;
import com.alibaba.druid.sql.ast.SQLStatement;
import com.alibaba.druid.sql.ast.expr.SQLIdentifierExpr;
import com.alibaba.druid.sql.ast.expr.SQLPropertyExpr;
import com.alibaba.druid.sql.ast.statement.SQLColumnDefinition;
import com.alibaba.druid.sql.dialect.mysql.visitor.MySqlASTVisitorAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The columns that a statement has the server compute. Debezium's description leaves that out. */
final class GeneratedColumns extends MySqlASTVisitorAdapter {
  private static final Pattern EXPRESSION = Pattern.compile("(?i)\\bAS\\s*\\(");

  /** MariaDB's word for STORED, which the parser does not know. */
  private static final Pattern PERSISTENT = Pattern.compile("(?i)\\)\\s*PERSISTENT\\b");

  private final Map<String, List<String>> inputs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  GeneratedColumns(String ddl, Function<String, Optional<SQLStatement>> parser) {
    if (EXPRESSION.matcher(ddl).find()) {
      parser
          .apply(PERSISTENT.matcher(ddl).replaceAll(") STORED"))
          .ifPresent(statement -> statement.accept(this));
    }
  }

  /** The columns that this one reads, or none if it is not generated. */
  List<String> inputsOf(String column) {
    return inputs.getOrDefault(column, List.of());
  }

  @Override
  public boolean visit(SQLColumnDefinition column) {
    SQLExpr expression =
        column.getAsExpr() == null ? column.getGeneratedAlwaysAs() : column.getAsExpr();
    if (expression != null) {
      inputs.put(DdlRecord.name(column.getName()), namesIn(expression));
    }
    return false;
  }

  private static List<String> namesIn(SQLExpr expression) {
    List<SQLName> names = new ArrayList<>();
    expression.accept(
        new MySqlASTVisitorAdapter() {
          @Override
          public void endVisit(SQLIdentifierExpr name) {
            names.add(name);
          }

          @Override
          public void endVisit(SQLPropertyExpr name) {
            names.add(name);
          }
        });
    return names.stream().map(DdlRecord::name).distinct().toList();
  }
}
