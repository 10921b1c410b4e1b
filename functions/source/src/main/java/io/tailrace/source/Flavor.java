package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SourceTable;
import io.tailrace.sql.dialect.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What differs between databases when their rows are read. */
public sealed interface Flavor permits MySqlFlavor, PostgresFlavor {
  /** The driver properties that exact values depend on. */
  Properties tuning();

  /** The statements that make a session spell values in one way. */
  List<String> sessionSettings();

  /**
   * A query for the database above the schemas, the current schema, and whether it is a replica.
   */
  String identityQuery();

  /** The tables whose rows are also read through their parent. */
  List<SourceTable> partitions(Sql sql) throws SQLException;

  ServerProbe probe(Database database);

  /** Whether its catalog calls a JSON column text, although its streams do not. */
  default boolean keepsJsonAsText(Database database) {
    return false;
  }

  default boolean keepsBooleansAsNumbers() {
    return false;
  }

  /** Whether a date can have 0 for its month or day. */
  default boolean keepsZeroDates() {
    return false;
  }

  String quote(String name);

  /** How to read a column of a source: its type and its expression. */
  Selection.Item item(Column column, String nativeType);

  /** An expression that reads a column without rounding it or moving it to another zone. */
  String expression(String quotedColumn, ColumnType type);

  /** Makes the statement hand rows over as they come. */
  void stream(PreparedStatement statement) throws SQLException;

  /** A column's text, or its bytes where the driver would take them for text. */
  @Nullable Object raw(ResultSet row, int index, ColumnType type) throws SQLException;

  /** Turns a raw geometry into extended WKB. */
  byte[] geometry(Object raw);

  /** A value in the form in which the server compares it exactly with a column. */
  Object parameter(Object value);

  /** Whether a key of this type compares with its own text in the order in which it sorts. */
  boolean pagesBy(ColumnType type);

  /** A delete that waits for no row but those whose ids are listed. */
  String deleteByIds(String quotedTable, String ids);

  default List<String> quote(List<Column> columns) {
    return columns.stream().map(column -> quote(column.name())).toList();
  }

  default String quote(SourceTable table) {
    return quote(table.schema()) + "." + quote(table.name());
  }
}
