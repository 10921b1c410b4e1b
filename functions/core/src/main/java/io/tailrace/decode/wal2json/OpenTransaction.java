package io.tailrace.decode.wal2json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows format 2's begin and commit messages, cheaply enough to do so for skipped records. */
public final class OpenTransaction {
  private static final int MAX_MARKER_BYTES = 200;
  private static final Pattern MARKER =
      Pattern.compile(
          "\\{\\s*\"action\"\\s*:\\s*\"([BC])\"(?:.*\"nextlsn\"\\s*:\\s*\"([^\"]*)\")?",
          Pattern.DOTALL);

  private long commit;
  private long index;

  /** Takes each record of a file in turn. */
  public LogCursor advance(byte[] json) {
    if (json.length <= MAX_MARKER_BYTES) {
      Matcher marker = MARKER.matcher(new String(json, ISO_8859_1));
      if (marker.lookingAt()) {
        String next = marker.group(2);
        commit = next != null && marker.group(1).equals("B") ? Wal2JsonFormat.lsn(next) : 0;
        index = 0;
        return LogCursor.NONE;
      }
    }
    return commit == 0 ? LogCursor.NONE : new LogCursor(commit, index++);
  }
}
