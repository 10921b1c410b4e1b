package io.tailrace.decode.connect;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.BinaryText;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Restores what a plain Connect type hides, from the source type that Debezium can pass on. */
final class PropagatedTypes {
  private static final String PARAMETER = "__debezium.source.column.";

  // Drivers report sizes beyond these for columns that were declared without one.
  private static final int MAX_DECLARED_DIGITS = 1000;
  private static final int MAX_DECLARED_LENGTH = 10 << 20;

  private PropagatedTypes() {}

  static String name(Fields parameters) {
    return parameters.text(PARAMETER + "type").toUpperCase(Locale.ROOT).replace(" ZEROFILL", "");
  }

  static ColumnType decimal(long precision, long scale) {
    boolean declared =
        precision <= MAX_DECLARED_DIGITS
            && scale <= MAX_DECLARED_DIGITS
            && scale >= -MAX_DECLARED_DIGITS;
    return declared ? ColumnType.decimal((int) precision, (int) scale) : ColumnType.DECIMAL;
  }

  /** A better type than the Connect type alone, or null. */
  static @Nullable ConnectType refine(String connectType, Fields parameters) {
    String source = name(parameters);
    long declared = parameters.count(PARAMETER + "length");
    int length = declared > MAX_DECLARED_LENGTH ? 0 : (int) declared;
    boolean sizedBinary = source.equals("BINARY") || source.equals("VARBINARY");
    ColumnType binary = ColumnType.sized(Kind.BYTES, sizedBinary ? length : 0);
    if (connectType.equals("int64") && source.equals("BIGINT UNSIGNED")) {
      return new ConnectType(
          ColumnType.UINT64,
          json -> new BigDecimal(Long.toUnsignedString(ConnectType.whole(json))));
    } else if (connectType.equals("bytes")) {
      return new ConnectType(binary, JsonValues::base64);
    } else if (!connectType.equals("string")) {
      return null;
    }
    return switch (source.replace(" UNSIGNED", "")) {
      case "DECIMAL", "NUMERIC", "NUMBER" -> decimalText(parameters);
      case "MONEY", "SMALLMONEY" -> decimalText(ColumnType.DECIMAL);
      case "CHAR", "VARCHAR", "BPCHAR", "NCHAR", "NVARCHAR", "VARCHAR2", "NVARCHAR2" ->
          new ConnectType(ColumnType.sized(Kind.TEXT, length), JsonValues::text);
      case "BINARY",
          "VARBINARY",
          "TINYBLOB",
          "BLOB",
          "MEDIUMBLOB",
          "LONGBLOB",
          "BYTEA",
          "RAW",
          "IMAGE" ->
          new ConnectType(BinaryText.standingFor(binary), JsonValues::text);
      default -> null;
    };
  }

  static ConnectType decimalText(Fields parameters) {
    Object scale = parameters.value(PARAMETER + "scale");
    long digits = parameters.count(PARAMETER + "length");
    return decimalText(decimal(digits, scale == null ? 0 : ConnectType.whole(scale)));
  }

  private static ConnectType decimalText(ColumnType type) {
    return new ConnectType(
        type,
        json ->
            switch (JsonValues.text(json)) {
              case "POSITIVE_INFINITY" -> Double.POSITIVE_INFINITY;
              case "NEGATIVE_INFINITY" -> Double.NEGATIVE_INFINITY;
              default -> ValueParser.parse(JsonValues.text(json), type);
            });
  }
}
