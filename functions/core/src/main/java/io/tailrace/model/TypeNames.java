package io.tailrace.model;

import io.tailrace.model.ColumnType.Kind;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQL type names as MySQL, PostgreSQL and the rules file spell them. */
public final class TypeNames {
  private static final Pattern SIZE =
      Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(-?\\d{1,4})\\s*)?\\)");

  private TypeNames() {}

  /** Reads names such as {@code decimal(12,2)}, {@code int unsigned} or {@code text[]}. */
  public static Optional<ColumnType> parse(String name) {
    String text = name.strip().toLowerCase(Locale.ROOT);
    if (text.endsWith("[]")) {
      return parse(text.substring(0, text.indexOf('['))).map(ColumnType::arrayOf);
    }
    Matcher size = SIZE.matcher(text);
    boolean sized = size.find();
    int precision = sized ? Integer.parseInt(size.group(1)) : -1;
    int scale = sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
    boolean unsigned = text.contains(" unsigned");
    String base = size.replaceFirst(" ").replace(" unsigned", "").replace(" zerofill", "");
    base = base.strip().replaceAll("\\s+", " ");
    ColumnType type = unsigned ? unsignedType(base) : null;
    return Optional.ofNullable(type == null ? type(base, precision, scale) : type);
  }

  /** Reads a catalog's name. Enums, ranges, addresses and the like are the text that they print. */
  public static ColumnType parseOrText(String name) {
    // A box holds commas, so PostgreSQL prints an array of them with another separator.
    boolean splits = name.endsWith("[]") && !name.equals("box[]");
    return parse(name).orElse(splits ? ColumnType.arrayOf(ColumnType.TEXT) : ColumnType.TEXT);
  }

  private static @Nullable ColumnType unsignedType(String base) {
    return switch (base) {
      case "smallint" -> ColumnType.INT32;
      case "int", "integer" -> ColumnType.INT64;
      case "bigint" -> ColumnType.UINT64;
      default -> null;
    };
  }

  private static @Nullable ColumnType type(String base, int precision, int scale) {
    int length = Math.max(precision, 0);
    int fraction = precision < 0 ? ColumnType.MICROSECOND_DIGITS : precision;
    return switch (base) {
      case "unknown" -> ColumnType.UNKNOWN;
      case "bool", "boolean" -> ColumnType.BOOLEAN;
      case "tinyint", "smallint", "int2", "smallserial", "year" -> ColumnType.INT16;
      case "mediumint", "int", "integer", "int4", "serial" -> ColumnType.INT32;
      case "bigint", "int8", "bigserial", "oid" -> ColumnType.INT64;
      case "decimal", "numeric", "number" -> ColumnType.decimal(length, scale);
      case "real", "float4" -> ColumnType.FLOAT32;
      // A lone size counts bits, of which a real has 24.
      case "float" -> precision > 24 && scale == 0 ? ColumnType.FLOAT64 : ColumnType.FLOAT32;
      case "double", "double precision", "float8" -> ColumnType.FLOAT64;
      case "char", "character", "bpchar", "varchar", "character varying", "nchar", "nvarchar" ->
          ColumnType.sized(Kind.TEXT, length);
      case "text", "tinytext", "mediumtext", "longtext", "string", "citext", "xml" ->
          ColumnType.TEXT;
      case "uuid" -> ColumnType.UUID;
      case "json", "jsonb" -> ColumnType.JSON;
      case "bit" -> ColumnType.sized(Kind.BITS, Math.max(length, 1));
      case "varbit", "bit varying" -> ColumnType.BITS;
      case "binary", "varbinary" -> ColumnType.sized(Kind.BYTES, length);
      case "bytea", "bytes", "blob", "tinyblob", "mediumblob", "longblob" -> ColumnType.BYTES;
      case "geometry" -> ColumnType.GEOMETRY;
      case "date" -> ColumnType.DATE;
      case "time", "time without time zone" -> ColumnType.sized(Kind.TIME, fraction);
      case "timetz", "time with time zone" -> ColumnType.ZONED_TIME;
      case "interval" -> ColumnType.INTERVAL;
      case "datetime", "timestamp", "timestamp without time zone" ->
          ColumnType.sized(Kind.DATETIME, fraction);
      case "timestamptz", "timestamp with time zone" -> ColumnType.sized(Kind.INSTANT, fraction);
      default -> null;
    };
  }

  static String format(ColumnType type) {
    int size = type.precision();
    String fraction = size == ColumnType.MICROSECOND_DIGITS ? "" : "(" + size + ")";
    return switch (type.kind()) {
      case UNKNOWN -> "unknown";
      case BOOLEAN -> "boolean";
      case INT16 -> "smallint";
      case INT32 -> "integer";
      case INT64 -> "bigint";
      case DECIMAL -> size == 0 ? "decimal" : "decimal(" + size + "," + type.scale() + ")";
      case FLOAT32 -> "real";
      case FLOAT64 -> "double precision";
      case TEXT, UNTYPED -> size == 0 ? "text" : "varchar(" + size + ")";
      case UUID -> "uuid";
      case JSON -> "json";
      case BITS -> size == 0 ? "varbit" : "bit(" + size + ")";
      case BYTES -> size == 0 ? "bytea" : "varbinary(" + size + ")";
      case GEOMETRY -> "geometry";
      case DATE -> "date";
      case TIME -> "time" + fraction;
      case ZONED_TIME -> "timetz";
      case INTERVAL -> "interval";
      case DATETIME -> "timestamp" + fraction;
      case INSTANT -> "timestamptz" + fraction;
      case ARRAY -> format(type.items()) + "[]";
    };
  }
}
