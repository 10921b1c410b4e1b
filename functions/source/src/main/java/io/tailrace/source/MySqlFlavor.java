package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Ewkb;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.sql.dialect.Sql;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reading from MySQL and MariaDB. */
public record MySqlFlavor() implements Flavor {
  @Override
  public Properties tuning() {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "characterEncoding", "UTF-8",
            // The driver would decode each column itself, and lose five of latin1's characters.
            "characterSetResults", "UTF-8",
            "tinyInt1isBit", "false",
            "yearIsDateType", "false",
            "useServerPrepStmts", "false",
            "useCursorFetch", "false",
            "autoReconnect", "false",
            "netTimeoutForStreamingResults", "0"));
    return properties;
  }

  @Override
  public List<String> sessionSettings() {
    // A streamed result waits on the destination, which can take longer than the usual minute.
    return List.of(
        "SET SESSION sql_mode = 'STRICT_ALL_TABLES', time_zone = '+00:00', sql_auto_is_null = 0,"
            + " sql_safe_updates = 0, sql_select_limit = 18446744073709551615,"
            + " net_write_timeout = 3600");
  }

  @Override
  public String identityQuery() {
    return "SELECT '', coalesce(database(), ''),"
        + " concat(@@read_only, @@innodb_read_only) NOT REGEXP '^(0|OFF)+$'";
  }

  @Override
  public List<SourceTable> partitions(Sql sql) {
    return List.of();
  }

  @Override
  public ServerProbe probe(Database database) {
    return new MySqlProbe(database);
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public Selection.Item item(Column column, String nativeType) {
    return new Selection.Item(column, expression(quote(column.name()), column.type()));
  }

  @Override
  public String expression(String column, ColumnType type) {
    return switch (type.kind()) {
      // The server prints only six digits of a FLOAT.
      case FLOAT32, FLOAT64 -> column + " + 0e0";
      case BOOLEAN -> column + " + 0";
      case BITS ->
          type.precision() == 0
              ? column
              : "lpad(bin(%s), %d, '0')".formatted(column, type.precision());
      case DATE, TIME, DATETIME, INSTANT -> "concat(" + column + ")";
      default -> column;
    };
  }

  @Override
  public void stream(PreparedStatement statement) throws SQLException {
    statement.setFetchSize(Integer.MIN_VALUE);
  }

  @Override
  public @Nullable Object raw(ResultSet row, int index, ColumnType type) throws SQLException {
    return switch (type.kind()) {
      case BYTES, GEOMETRY -> row.getBytes(index);
      case INT16, INT32, INT64, DECIMAL, FLOAT32, FLOAT64 -> {
        // The driver's getString parses a number and prints it again.
        byte[] digits = row.getBytes(index);
        yield digits == null ? null : new String(digits, StandardCharsets.US_ASCII);
      }
      default -> row.getString(index);
    };
  }

  @Override
  public byte[] geometry(Object raw) {
    ByteBuffer stored =
        ByteBuffer.wrap(raw instanceof String hex ? HexFormat.of().parseHex(hex) : (byte[]) raw);
    int srid = stored.order(ByteOrder.LITTLE_ENDIAN).getInt();
    byte[] wkb = new byte[stored.remaining()];
    stored.get(wkb);
    return Ewkb.of(wkb, srid);
  }

  @Override
  public Object parameter(Object value) {
    if (value instanceof Instant time && ValueText.isFinite(time)) {
      return ValueText.of(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    }
    // A number in quotes would be compared as a double.
    boolean bare = value instanceof Number || value instanceof Boolean || value instanceof byte[];
    return bare ? value : ValueText.of(value);
  }

  /** Left to choose, the server scans a small table, and waits for rows not yet committed. */
  @Override
  public String deleteByIds(String table, String ids) {
    return """
        DELETE t FROM json_table('[%s]', '$[*]' COLUMNS (id bigint PATH '$')) wanted
        STRAIGHT_JOIN %s t FORCE INDEX (PRIMARY) ON t.id = wanted.id"""
        .formatted(ids, table);
  }

  /** Text without a length may be an enum, which sorts by its list but compares by its letters. */
  @Override
  public boolean pagesBy(ColumnType type) {
    return Selection.findsBy(type) && !type.equals(ColumnType.TEXT);
  }

  @Override
  public boolean keepsBooleansAsNumbers() {
    return true;
  }

  @Override
  public boolean keepsZeroDates() {
    return true;
  }

  @Override
  public boolean keepsJsonAsText(Database database) {
    return database
        .tryQuery("SELECT version()", row -> row.getString(1).contains("MariaDB"))
        .orElse(false);
  }
}
