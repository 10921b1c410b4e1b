package io.tailrace.rules;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which a connector writes binary values as text. Its schema does not say which it
 * uses, and {@code abcd} is valid in both, so decoders leave such text for the rules to read.
 */
public enum BinaryText {
  HEX,
  BASE64,
  /** The text is itself the value. */
  UTF8;

  /** The type of text that stands for values of this binary type. It never passes the rules. */
  public static ColumnType standingFor(ColumnType binary) {
    return new ColumnType(Kind.TEXT, 0, 0, binary);
  }

  static boolean isTypeOf(Column column) {
    return column.type().kind() == Kind.TEXT && column.type().element() != null;
  }

  /**
   * Reads a value as the rule says, or else as the value itself or another in its row proves.
   *
   * @throws Refusal if nothing settles it, or the text is not of that form
   */
  static byte[] read(Column column, String text, @Nullable BinaryText stated, @Nullable Row row) {
    BinaryText form = stated != null ? stated : provenBy(column, text);
    form = form == null && row != null ? provenBy(row) : form;
    if (form == null && !text.isEmpty()) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          ("the value of %s could be hex or base64. Give the table a rule with `binary_text: hex` or"
                  + " `binary_text: base64`, as in the connector's binary.handling.mode, then run"
                  + " `tailrace replay`.")
              .formatted(column.name()));
    }
    try {
      return switch (form == null ? BASE64 : form) {
        case HEX -> HexFormat.of().parseHex(text);
        case BASE64 -> Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
        case UTF8 -> text.getBytes(StandardCharsets.UTF_8);
      };
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          Reason.UNREADABLE,
          ("the value of %s is not valid %s. Check `binary_text` in the rules against the"
                  + " connector's binary.handling.mode, then run `tailrace replay`.")
              .formatted(column.name(), form == HEX ? "hex" : "base64"));
    }
  }

  static boolean isHex(String text) {
    return text.chars().allMatch(c -> (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'));
  }

  /** A connector writes all its columns in one way. */
  private static @Nullable BinaryText provenBy(Row row) {
    List<Column> columns = row.schema().columns();
    BinaryText form = null;
    for (int i = 0; form == null && i < columns.size(); i++) {
      if (isTypeOf(columns.get(i)) && row.value(i) instanceof String text) {
        form = provenBy(columns.get(i), text);
      }
    }
    return form;
  }

  /** Debezium writes hex in lower case, and pads base64 to a multiple of four characters. */
  private static @Nullable BinaryText provenBy(Column column, String text) {
    if (!isHex(text)) {
      return BASE64;
    }
    int mostBytes = column.type().items().precision();
    boolean tooLongAsBase64 = mostBytes > 0 && text.length() / 4 * 3 > mostBytes;
    return text.length() % 4 != 0 || tooLongAsBase64 ? HEX : null;
  }
}
