package io.tailrace.decode.dms;

import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.ValueText;

/**
 * Stands in a line for a date or timestamp that has no one reading. It is text that no type parses,
 * so the line is set aside again whenever it is replayed.
 */
public final class UncertainTime {
  private static final String SUFFIX = " (hybrid calendar)";

  private UncertainTime() {}

  public static String of(Object shifted) {
    return ValueText.of(shifted) + SUFFIX;
  }

  static boolean is(String field) {
    return field.endsWith(SUFFIX);
  }

  static UnreadableFile in(String column) {
    return new UnreadableFile(
        Reason.UNSTORABLE_VALUE,
        ("column %s has an early date or time in Spark's old calendar, which has no exact reading"
                + " here. Write the file again with Spark 3.1 or later and its rebase modes set to"
                + " CORRECTED, or store NULL with `unstorable: {%1$s: null}` and run `tailrace replay`.")
            .formatted(column));
  }
}
