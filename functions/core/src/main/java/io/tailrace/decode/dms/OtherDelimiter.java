package io.tailrace.decode.dms;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Words the advice for a line that was read as one field. No file is read by this guess. */
final class OtherDelimiter {
  private static final Pattern USUAL = Pattern.compile("[;\t|]");

  private OtherDelimiter() {}

  /** Takes the first, since the values after an Op or a key may hold the others. */
  static Optional<String> firstIn(String line) {
    return USUAL.matcher(line).results().map(MatchResult::group).findFirst();
  }

  static String rule(String delimiter) {
    return "dms: {delimiter: \"%s\"}".formatted(delimiter.replace("\t", "\\t"));
  }
}
