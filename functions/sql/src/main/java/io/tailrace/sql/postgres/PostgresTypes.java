package io.tailrace.sql.postgres;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Capabilities;
import io.tailrace.sql.dialect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** How PostgreSQL declares and spells each type, and what it cannot hold. */
final class PostgresTypes implements Capabilities {
  private static final int MOST_DECIMAL_DIGITS = 1000;
  private static final int LONGEST_VARCHAR = 10_485_760;
  private static final Pattern SIZE = Pattern.compile("\\(.*\\)");
  private static final Pattern BEYOND_MICROSECONDS = Pattern.compile("(?<=\\.\\d{6})0*[1-9]\\d*");
  private static final Pattern JSON_SCALAR = Pattern.compile("true|false|null|-?\\d[\\d.eE+-]*");
  private static final Duration DAY = Duration.ofDays(1);

  static String ddl(ColumnType type) {
    return switch (type.kind()) {
      case UNKNOWN -> "text";
      case DECIMAL -> type.toString().replace("decimal", "numeric");
      case JSON -> "jsonb";
      // Extended WKB needs no PostGIS, and casts to its geometry.
      case BYTES, GEOMETRY -> "bytea";
      case ARRAY -> ddl(type.items()) + "[]";
      case BOOLEAN,
          INT16,
          INT32,
          INT64,
          FLOAT32,
          FLOAT64,
          TEXT,
          UNTYPED,
          UUID,
          BITS,
          DATE,
          TIME,
          ZONED_TIME,
          INTERVAL,
          DATETIME,
          INSTANT ->
          type.toString();
    };
  }

  /** A type without its size, since a cast to a sized type would cut the value silently. */
  static String castType(ColumnType type) {
    String sized = ddl(type).replace("bit(", "varbit(");
    return sized.indexOf('(') < 0 ? sized : SIZE.matcher(sized).replaceAll("");
  }

  static String sqlType(Field field) {
    return field.sqlType().isEmpty() ? castType(field.type()) : field.sqlType();
  }

  /** The text that PostgreSQL reads as this value. */
  static String text(Object value, String sqlType) {
    if (value instanceof String text) {
      return isHstore(sqlType) && text.startsWith("{") ? hstore(text) : text;
    } else if (value instanceof byte[]) {
      return (sqlType.startsWith("bytea") ? "\\x" : "") + ValueText.of(value);
    } else if (sqlType.endsWith("]") && value instanceof List<?> items) {
      return items.stream()
          .map(item -> item == null ? "NULL" : quoteItem(text(item, sqlType)))
          .collect(Collectors.joining(",", "{", "}"));
    }
    return ValueText.of(value);
  }

  private static boolean isHstore(String sqlType) {
    return sqlType.equals("hstore") || sqlType.endsWith(".hstore");
  }

  /** Debezium sends an hstore as a JSON object. Anything else is left for the server to judge. */
  private static String hstore(String json) {
    try {
      StringJoiner pairs = new StringJoiner(", ");
      for (Map.Entry<String, JsonNode> pair : Json.MAPPER.readTree(json).properties()) {
        JsonNode value = pair.getValue();
        if (!value.isNull() && !value.isString()) {
          return json;
        }
        pairs.add(
            quoteItem(pair.getKey())
                + "=>"
                + (value.isNull() ? "NULL" : quoteItem(value.stringValue())));
      }
      return pairs.toString();
    } catch (JacksonException notJson) {
      return json;
    }
  }

  private static String quoteItem(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @Override
  public ColumnType columnType(ColumnType wanted, List<ColumnType> otherColumns) {
    if (wanted.kind() == Kind.ARRAY) {
      return ColumnType.arrayOf(columnType(wanted.items(), otherColumns));
    }
    int most = wanted.kind() == Kind.DECIMAL ? MOST_DECIMAL_DIGITS : LONGEST_VARCHAR;
    if (wanted.kind() == Kind.BYTES || wanted.precision() > most) {
      return ColumnType.sized(wanted.kind(), 0);
    }
    return wanted;
  }

  @Override
  public ColumnType keyType(ColumnType wanted, int keyColumns) {
    // These come back in another spelling, so a stored key would not be recognised.
    boolean respelled = List.of(Kind.JSON, Kind.INTERVAL, Kind.ZONED_TIME).contains(wanted.kind());
    return respelled ? ColumnType.TEXT : columnType(wanted, List.of());
  }

  @Override
  public ColumnType reportedType(ColumnType type) {
    return TypeNames.parseOrText(ddl(type));
  }

  @Override
  public String reportedName(ColumnType type) {
    return switch (type.kind()) {
      case TIME, DATETIME -> castType(type) + " without time zone";
      case INSTANT -> "timestamp with time zone";
      default -> castType(type);
    };
  }

  @Override
  public @Nullable ColumnType check(Object value, ColumnType type) {
    if (value instanceof String text) {
      if (text.indexOf(0) >= 0) {
        throw new InvalidValue("PostgreSQL text cannot hold the NUL character");
      } else if (isSpelledTime(type) && BEYOND_MICROSECONDS.matcher(text).find()) {
        throw new InvalidValue("it is finer than the microseconds that the destination keeps");
      } else if (type.kind() == Kind.JSON && !hasEndsOfJson(text.strip())) {
        throw new InvalidValue("it is not valid JSON");
      }
      // jsonb refuses this escape, which is valid JSON all the same.
      return type.kind() == Kind.JSON && text.contains("\\u0000") ? ColumnType.TEXT : null;
    } else if (value instanceof Duration time) {
      return time.isNegative() || time.compareTo(DAY) > 0 ? ColumnType.INTERVAL : null;
    } else if (type.kind() == Kind.ARRAY) {
      for (Object item : (List<?>) value) {
        ColumnType needed = item == null ? null : check(item, type.items());
        if (needed != null) {
          return ColumnType.arrayOf(needed);
        }
      }
    }
    return null;
  }

  private static boolean isSpelledTime(ColumnType type) {
    return type.kind() == Kind.INTERVAL || type.kind() == Kind.ZONED_TIME;
  }

  /** Finds empty and cut-off values without the cost of parsing. The server checks the rest. */
  private static boolean hasEndsOfJson(String text) {
    int bracket = text.isEmpty() ? -1 : "{[\"".indexOf(text.charAt(0));
    return bracket < 0
        ? JSON_SCALAR.matcher(text).matches()
        : text.charAt(text.length() - 1) == "}]\"".charAt(bracket);
  }

  @Override
  public Object nearest(Object value, ColumnType type) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : nearest(item, type.items())).toList();
    }
    if (value instanceof String text && isSpelledTime(type)) {
      return BEYOND_MICROSECONDS.matcher(text).replaceAll("");
    }
    return value instanceof String text ? text.replace('\0', '\uFFFD') : value;
  }

  @Override
  public int mostColumns() {
    return 1590;
  }
}
