package io.tailrace.rules;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Column names as Debezium's {@code field.name.adjustment.mode=avro_unicode} spells them. */
final class EscapedNames {
  private static final Pattern ESCAPE = Pattern.compile("_u(\\p{XDigit}{4})");

  private EscapedNames() {}

  /** The name in the source, which is the one that people write in a mask. */
  static String restore(String column) {
    return column.contains("_u")
        ? ESCAPE
            .matcher(column)
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(escape.group(1), 16))))
        : column;
  }
}
