package io.tailrace.rules;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a rule says about how values are written, where the records leave it open. A part is null
 * when the rule does not say.
 *
 * @param epochUnits by column, where {@code *} stands for every column
 */
public record Encodings(
    @Nullable BinaryText binaryText,
    @Nullable DecimalText decimalText,
    Map<String, EpochUnit> epochUnits) {
  static final Encodings NONE = new Encodings(null, null, Map.of());

  /** The ways in which a decimal is written as text. */
  public enum DecimalText {
    PLAIN,
    BASE64
  }

  @Nullable EpochUnit epochUnit(String column) {
    return epochUnits.getOrDefault(column, epochUnits.get("*"));
  }
}
