package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.sql.dialect.Sql;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reading from PostgreSQL. */
public record PostgresFlavor() implements Flavor {
  /** The settings that decide how values are printed. */
  public static final List<String> SPELLING =
      List.of(
          "SET TimeZone = 'UTC'",
          "SET DateStyle = 'ISO'",
          "SET IntervalStyle = 'postgres'",
          "SET bytea_output = 'hex'",
          "SET extra_float_digits = 3");

  private static final Pattern POINT = Pattern.compile("\\(([^,]+),([^,]+)\\)");
  private static final int POINT_BYTES = 21;
  private static final int FIRST_FETCH = 20;

  @Override
  public Properties tuning() {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "ApplicationName", "tailrace",
            "tcpKeepAlive", "true",
            "logServerErrorDetail", "false",
            "binaryTransfer", "false",
            "prepareThreshold", "0",
            "stringtype", "unspecified"));
    return properties;
  }

  @Override
  public List<String> sessionSettings() {
    List<String> settings = new ArrayList<>(SPELLING);
    // Rows that a policy hides would look deleted. This makes reading such a table an error.
    settings.add("SET row_security = off");
    settings.add("SET jit = off");
    return settings;
  }

  @Override
  public String identityQuery() {
    return "SELECT current_database(), coalesce(current_schema(), ''), pg_is_in_recovery()";
  }

  @Override
  public List<SourceTable> partitions(Sql sql) throws SQLException {
    return sql.query(
        "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace"
            + " WHERE relispartition AND relkind IN ('r', 'p')",
        row -> SourceTable.of(row.getString(1), row.getString(2)));
  }

  @Override
  public ServerProbe probe(Database database) {
    return new PostgresProbe(database);
  }

  @Override
  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** These get the types that Debezium gives them, and not the text that the catalog suggests. */
  @Override
  public Selection.Item item(Column column, String nativeType) {
    String name = quote(column.name());
    return switch (nativeType.replaceAll("^.*\\.|\"", "")) {
      case "money" -> retyped(column, ColumnType.DECIMAL, name + "::numeric");
      case "hstore" -> retyped(column, ColumnType.JSON, name + "::json");
      case "point", "geometry", "geography" -> retyped(column, ColumnType.GEOMETRY, name);
      case "interval" -> retyped(column, ColumnType.INTERVAL, name);
      default -> new Selection.Item(column, name);
    };
  }

  private static Selection.Item retyped(Column column, ColumnType type, String expression) {
    return new Selection.Item(new Column(column.name(), type), expression);
  }

  @Override
  public String expression(String column, ColumnType type) {
    return column;
  }

  @Override
  public void stream(PreparedStatement statement) throws SQLException {
    statement.setFetchSize(FIRST_FETCH);
  }

  @Override
  public @Nullable Object raw(ResultSet row, int index, ColumnType type) throws SQLException {
    return row.getString(index);
  }

  @Override
  public byte[] geometry(Object raw) {
    Matcher point = POINT.matcher((String) raw);
    if (!point.matches()) {
      return (byte[]) ValueParser.parse((String) raw, ColumnType.GEOMETRY);
    }
    return ByteBuffer.allocate(POINT_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) 1)
        .putInt(1)
        .putDouble((Double) ValueParser.parse(point.group(1), ColumnType.FLOAT64))
        .putDouble((Double) ValueParser.parse(point.group(2), ColumnType.FLOAT64))
        .array();
  }

  /** Text is sent without a type, so the server reads it as that of its column. */
  @Override
  public Object parameter(Object value) {
    return value instanceof byte[] ? value : ValueText.canonical(value);
  }

  @Override
  public String deleteByIds(String table, String ids) {
    return "DELETE FROM %s WHERE id IN (%s)".formatted(table, ids);
  }

  @Override
  public boolean pagesBy(ColumnType type) {
    return Selection.findsBy(type);
  }
}
