package io.tailrace.decode.wal2json;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.JsonValues;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.TypeNames;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads values in PostgreSQL's text form, by the type names that wal2json gives. */
final class PostgresValues {
  /** An amount with two decimals, whichever of comma and point the server's locale uses. */
  private static final Pattern CENTS = Pattern.compile("\\D*+(\\d.*)[.,](\\d\\d)\\D*");

  private static final Pattern WHOLE_AMOUNT = Pattern.compile("\\D*(\\d+)\\D*");
  private static final Pattern NOT_DIGITS = Pattern.compile("\\D");
  private static final Pattern MODIFIERS = Pattern.compile("\\([^)]*\\)|\\[]");
  private static final Pattern INTERVAL =
      Pattern.compile("interval( (year|month|day|hour|minute|second|to)){0,3}");

  /** Any other name is a user's own type, even if it is one of MySQL's, such as {@code year}. */
  private static final Set<String> BUILT_IN =
      Set.of(
          ("bool,boolean,smallint,int2,integer,int,int4,bigint,int8,oid,numeric,decimal,real,float4,"
                  + "double precision,float8,char,character,bpchar,varchar,character varying,uuid,"
                  + "json,jsonb,bit,varbit,bit varying,bytea,date,time,time without time zone,timetz,"
                  + "time with time zone,timestamp,timestamp without time zone,timestamptz,"
                  + "timestamp with time zone,text,citext,xml")
              .split(","));

  private final BoundedCache<String, ColumnType> types = new BoundedCache<>();

  void read(String name, @Nullable Object typeName, @Nullable Object json, RowDraft row) {
    if (!(typeName instanceof String spelled)) {
      row.infer(name, json);
      return;
    }
    ColumnType type = type(spelled);
    if (json == null) {
      row.add(name, type, null);
    } else if (json instanceof Long && (type.kind() == Kind.INT32 || type.kind() == Kind.INT64)) {
      row.add(name, type, json);
    } else {
      String text = JsonValues.text(json);
      if (type.kind() == Kind.ARRAY && (text.startsWith("{{") || text.startsWith("["))) {
        // The type name is the same for any number of dimensions, and only text holds them all.
        row.add(name, ColumnType.TEXT, text);
      } else {
        boolean isMoney = type.kind() == Kind.DECIMAL && spelled.equalsIgnoreCase("money");
        parse(name, type, isMoney ? amount(name, text) : text, row);
      }
    }
  }

  private static void parse(String name, ColumnType type, String text, RowDraft row) {
    try {
      row.parse(name, type, text);
    } catch (InvalidValue e) {
      Kind kind = (type.kind() == Kind.ARRAY ? type.items() : type).kind();
      if (kind != Kind.DATE && kind != Kind.DATETIME && kind != Kind.INSTANT) {
        throw e;
      }
      throw new Unreadable(
          Reason.UNREADABLE,
          "the value of %s is not in ISO form, as happens under another DateStyle".formatted(name),
          "Read the slot with PGOPTIONS='-c DateStyle=ISO', and send the row again");
    }
  }

  private ColumnType type(String name) {
    ColumnType known = types.find(name);
    return known != null ? known : types.keep(name, parse(folded(name)), name.length());
  }

  /**
   * A name in capitals is read like one in lower case. Mixed case stays, because wal2json drops the
   * quotes around a user's own type, such as an enum {@code "Interval"}.
   */
  private static String folded(String name) {
    return name.equals(name.toUpperCase(Locale.ROOT)) ? name.toLowerCase(Locale.ROOT) : name;
  }

  private static ColumnType parse(String name) {
    if (name.equals("money")) {
      return ColumnType.DECIMAL;
    } else if (name.equals("bit")) {
      // Without the type modifier the length is unknown.
      return ColumnType.BITS;
    }
    String plain = name.startsWith("_") ? name.substring(1) + "[]" : name;
    boolean array = plain.endsWith("[]");
    String base = MODIFIERS.matcher(plain).replaceAll("");
    if (base.equals("geometry") || base.equals("geography")) {
      return array ? ColumnType.TEXT : ColumnType.GEOMETRY;
    } else if (INTERVAL.matcher(base).matches()) {
      return array ? ColumnType.arrayOf(ColumnType.INTERVAL) : ColumnType.INTERVAL;
    }
    return BUILT_IN.contains(base)
        ? TypeNames.parse(plain).orElse(ColumnType.TEXT)
        : ColumnType.TEXT;
  }

  private static String amount(String column, String text) {
    String sign = text.contains("-") || text.contains("(") ? "-" : "";
    Matcher cents = CENTS.matcher(text);
    if (cents.matches()) {
      return sign + NOT_DIGITS.matcher(cents.group(1)).replaceAll("") + "." + cents.group(2);
    }
    Matcher whole = WHOLE_AMOUNT.matcher(text);
    if (whole.matches()) {
      return sign + whole.group(1);
    }
    throw new InvalidValue(
        "the money in " + column + " may have decimals or thousands; read it with lc_monetary=C");
  }
}
