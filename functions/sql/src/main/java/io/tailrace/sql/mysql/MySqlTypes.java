package io.tailrace.sql.mysql;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Conversion;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.Widening;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How MySQL declares each type, and what it cannot hold. */
record MySqlTypes(MySqlServer server) implements Capabilities {
  private static final ColumnType WIDEST_DECIMAL = ColumnType.decimal(65, 30);
  static final int KEY_BYTES = 3072;
  static final int INTERVAL_CHARACTERS = 128;
  static final int ZONED_TIME_CHARACTERS = 32;
  static final int UUID_CHARACTERS = 36;
  private static final int LONGEST_VARCHAR = 1024;

  /** Half of the 65,535 bytes that a row may declare, leaving room for the columns to come. */
  private static final int DECLARED_ROW_BYTES = 32_000;

  /** A quarter of the 8,126 bytes of a page's row, where columns of up to 255 bytes must stay. */
  private static final int INLINE_ROW_BYTES = 2000;

  private static final Duration LONGEST_TIME = Duration.ofHours(839).minusSeconds(1);
  private static final LocalDateTime FIRST = LocalDateTime.of(1, 1, 1, 0, 0);
  private static final LocalDateTime LAST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);
  private static final Set<String> SHAPES =
      Set.of(
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection");

  String ddl(ColumnType type) {
    int size = type.precision();
    return switch (type.kind()) {
      case BOOLEAN -> "tinyint(1)";
      case INT16 -> "smallint";
      case INT32 -> "int";
      case INT64 -> "bigint";
      case DECIMAL -> (size == 0 ? WIDEST_DECIMAL : type).toString();
      // MySQL shows a FLOAT rounded to six digits.
      case FLOAT32, FLOAT64 -> "double";
      case UNKNOWN, TEXT, UNTYPED -> size == 0 ? "longtext" : "varchar(" + size + ")";
      case UUID -> "char(" + UUID_CHARACTERS + ")";
      case JSON, ARRAY -> "json";
      case BITS -> size == 0 ? "longtext" : "bit(" + size + ")";
      case BYTES -> size == 0 ? "longblob" : "varbinary(" + size + ")";
      case GEOMETRY -> "geometry";
      case DATE -> "date";
      case TIME -> "time(" + size + ")";
      case ZONED_TIME -> "varchar(" + ZONED_TIME_CHARACTERS + ")";
      case INTERVAL -> "varchar(" + INTERVAL_CHARACTERS + ")";
      // TIMESTAMP ends in 2038, so an instant is a DATETIME in UTC.
      case DATETIME, INSTANT -> "datetime(" + size + ")";
    };
  }

  boolean isText(ColumnType type) {
    String ddl = ddl(type);
    return ddl.contains("char") || ddl.contains("text");
  }

  /** What follows the type in a key column's definition. */
  String keyCollation(ColumnType type) {
    return isText(type) ? " COLLATE " + server.keyCollation() : "";
  }

  /** Our own reals are doubles already, but an adopted table's are not. */
  boolean mustAlter(TableColumn column, ColumnType wider) {
    return isStoredAsFloat(column) || !ddl(column.type()).equals(ddl(wider));
  }

  private static boolean isStoredAsFloat(TableColumn column) {
    return column.stored() != null && column.stored().sqlType().startsWith("float");
  }

  /** A FLOAT's 1.1 becomes 1.100000023841858, and our widest decimal cannot tell 1.50 from 1.5. */
  @Override
  public boolean changesDigits(TableColumn column, ColumnType wider) {
    return isStoredAsFloat(column)
        || (column.type().equals(ColumnType.DECIMAL) && wider.kind() != Kind.DECIMAL);
  }

  /** MariaDB's JSON is longtext with a check. */
  boolean dropsOnlyCheck(SchemaPlan.Widened change) {
    return server.mariaDb()
        && ddl(change.from().type()).equals("json")
        && ddl(change.to().type()).equals("longtext");
  }

  /** Reads a column type as {@code information_schema} spells it. */
  static ColumnType parse(String sqlType) {
    String name = sqlType.toLowerCase(Locale.ROOT);
    return switch (name) {
      case "time" -> ColumnType.sized(Kind.TIME, 0);
      case "datetime", "timestamp" -> ColumnType.sized(Kind.DATETIME, 0);
      default ->
          SHAPES.contains(name)
              ? ColumnType.GEOMETRY
              : TypeNames.parse(name).orElse(ColumnType.TEXT);
    };
  }

  @Override
  public ColumnType columnType(ColumnType wanted, List<ColumnType> otherColumns) {
    int size = wanted.precision();
    if (wanted.kind() == Kind.DECIMAL) {
      boolean tooWide =
          size > WIDEST_DECIMAL.precision() || wanted.scale() > WIDEST_DECIMAL.scale();
      return tooWide ? ColumnType.TEXT : wanted;
    } else if (wanted.kind() == Kind.BITS && size > Long.SIZE) {
      return ColumnType.BITS;
    }
    int bytes = declaredBytes(wanted);
    int declared = otherColumns.stream().mapToInt(MySqlTypes::declaredBytes).sum() + bytes;
    int inline =
        otherColumns.stream().mapToInt(MySqlTypes::declaredBytes).filter(b -> b < 256).sum();
    boolean noRoom =
        size > LONGEST_VARCHAR
            || declared > DECLARED_ROW_BYTES
            || (bytes < 256 && inline + bytes > INLINE_ROW_BYTES);
    return bytes > 0 && noRoom ? ColumnType.sized(wanted.kind(), 0) : wanted;
  }

  private static int declaredBytes(ColumnType type) {
    int size = Math.min(type.precision(), 1 << 16);
    return type.kind() == Kind.TEXT ? 4 * size : type.kind() == Kind.BYTES ? size : 0;
  }

  @Override
  public ColumnType keyType(ColumnType wanted, int keyColumns) {
    ColumnType type = columnType(wanted, List.of());
    boolean binary = Widening.isBinary(type);
    boolean bounded = type.precision() > 0 && (binary || type.kind() == Kind.TEXT);
    if (!bounded && !binary && !ddl(type).equals("longtext") && !ddl(type).equals("json")) {
      return type;
    }
    int most = KEY_BYTES / keyColumns / (binary ? 1 : 4);
    return ColumnType.sized(
        binary ? Kind.BYTES : Kind.TEXT, bounded ? Math.min(type.precision(), most) : most);
  }

  @Override
  public ColumnType widenedType(ColumnType from, ColumnType wanted) {
    boolean mayRound =
        wanted.equals(ColumnType.DECIMAL)
            && (Widening.isFloat(from)
                || Widening.wholeDigits(from) > Widening.wholeDigits(WIDEST_DECIMAL));
    return mayRound ? ColumnType.TEXT : wanted;
  }

  @Override
  public ColumnType reportedType(ColumnType type) {
    return parse(reportedName(type));
  }

  @Override
  public String reportedName(ColumnType type) {
    String ddl = ddl(type);
    return server.mariaDb() && ddl.equals("json") ? "longtext" : ddl;
  }

  @Override
  public @Nullable ColumnType check(Object value, ColumnType type) {
    return switch (type.kind()) {
      case FLOAT32, FLOAT64, DECIMAL -> {
        if (!ValueText.isFinite(value)) {
          throw new InvalidValue("MySQL's numbers have no NaN or infinity");
        }
        boolean beyond = type.equals(ColumnType.DECIMAL) && !Conversion.fits(value, WIDEST_DECIMAL);
        yield beyond ? ColumnType.TEXT : null;
      }
      case DATE, DATETIME, INSTANT -> {
        if (rangeSide(value) != 0) {
          throw new InvalidValue("MySQL's dates run from year 1 to 9999 and have no infinity");
        }
        yield null;
      }
      case TIME ->
          ((Duration) value).abs().compareTo(LONGEST_TIME) > 0 ? ColumnType.INTERVAL : null;
      case JSON, ARRAY -> {
        String json = ValueText.of(value, type);
        if (json.isBlank()) {
          throw new InvalidValue("it is not valid JSON");
        }
        yield MySqlJson.keepsExactly(json, server) ? null : ColumnType.TEXT;
      }
      case UNKNOWN,
          BOOLEAN,
          INT16,
          INT32,
          INT64,
          TEXT,
          UNTYPED,
          UUID,
          BITS,
          BYTES,
          GEOMETRY,
          ZONED_TIME,
          INTERVAL ->
          null;
    };
  }

  /** Negative before MySQL's first date, positive after its last. */
  private static int rangeSide(Object value) {
    if (value instanceof Instant time) {
      long second = time.getEpochSecond();
      return second < FIRST.toEpochSecond(ZoneOffset.UTC)
          ? -1
          : second > LAST.toEpochSecond(ZoneOffset.UTC) ? 1 : 0;
    }
    int year = value instanceof LocalDate date ? date.getYear() : ((LocalDateTime) value).getYear();
    return year < FIRST.getYear() ? -1 : year > LAST.getYear() ? 1 : 0;
  }

  @Override
  public @Nullable Object nearest(Object value, ColumnType type) {
    if (value instanceof Number number && !ValueText.isFinite(value)) {
      double sign = Math.signum(number.doubleValue());
      if (Double.isNaN(sign) || type.kind() == Kind.DECIMAL) {
        return null;
      }
      return value instanceof Float
          ? (Object) ((float) sign * Float.MAX_VALUE)
          : (Object) (sign * Double.MAX_VALUE);
    }
    boolean dated =
        value instanceof LocalDate || value instanceof LocalDateTime || value instanceof Instant;
    if (!dated || rangeSide(value) == 0) {
      return value;
    }
    LocalDateTime edge = rangeSide(value) < 0 ? FIRST : LAST;
    return value instanceof LocalDate
        ? edge.toLocalDate()
        : Conversion.convert(edge, ColumnType.DATETIME, type);
  }
}
