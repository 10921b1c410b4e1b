package io.tailrace.decode.dms;

import io.tailrace.model.Change.Operation;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields that DMS adds to a row: its operation, its timestamp and its change sequence. */
final class Marks {
  static final int SEQUENCE_LENGTH = 35;

  private static final Pattern TIMESTAMP =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?");

  private static final Pattern ANY_TIMESTAMP =
      Pattern.compile(" *\\w{1,9}[-/. ]\\w{1,9},?[-/. ]\\d{1,4},?[ T]\\d?\\d:\\d\\d.{0,20}");

  private Marks() {}

  static @Nullable Operation operation(String field) {
    return switch (field) {
      case "I", "i", "INSERT" -> Operation.INSERT;
      case "U", "u", "UPDATE" -> Operation.UPDATE;
      case "D", "d", "DELETE" -> Operation.DELETE;
      default -> null;
    };
  }

  static boolean isTimestamp(String field) {
    return TIMESTAMP.matcher(field).matches();
  }

  /** A date and a time in any spelling, as a spreadsheet may have saved them. */
  static boolean resemblesTimestamp(String field) {
    return ANY_TIMESTAMP.matcher(field).matches();
  }

  /** A time of this century to the hundredth of a second, then a counter of 19 digits. */
  static boolean isSequence(String field) {
    if (field.length() != SEQUENCE_LENGTH || !field.startsWith("20")) {
      return false;
    }
    for (int i = 2; i < SEQUENCE_LENGTH; i++) {
      if (field.charAt(i) < '0' || field.charAt(i) > '9') {
        return false;
      }
    }
    return true;
  }

  /** Whether a field passes a test in most lines, so that one broken line decides nothing. */
  static boolean mostly(List<Line> sample, int field, Predicate<String> test) {
    return 2 * sample.stream().filter(line -> test.test(line.text(field))).count() > sample.size();
  }
}
