package io.tailrace.lambda;

import io.tailrace.config.SafeText;
import io.tailrace.config.Settings;
import io.tailrace.json.JsonValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The way out for a handler's log and failures, which lets no password or control character by. */
public final class HandlerOutput {
  private static final int MOST_CAUSES = 20;

  /** Nearly all strings are one word, such as a metric's name. Only the others are in the group. */
  private static final Pattern JSON_STRING =
      Pattern.compile("\"\\w*+\"|(\"(?:[^\"\\\\]++|\\\\.)*+\")");

  /** The work of one invocation. */
  public interface Invocation {
    void run() throws IOException;
  }

  /** Stands in for a failure whose message could not be shown as it was. */
  private static final class RedactedFailure extends RuntimeException {
    RedactedFailure(Throwable original, int depth) {
      super(SafeText.lines(original.toString()), redacted(original.getCause(), depth + 1));
      setStackTrace(original.getStackTrace());
    }
  }

  private HandlerOutput() {}

  /** The dimension by which the alarms find a function's metrics. */
  static String functionName(Settings settings) {
    return settings.optional("AWS_LAMBDA_FUNCTION_NAME").orElse("local");
  }

  /** Prints a line. A line of metrics stays valid JSON. */
  public static void log(String line) {
    System.out.println(safeLine(line));
  }

  static String safeLine(String line) {
    return line.startsWith("{") ? safeJson(line) : SafeText.line(line);
  }

  /** Each string is taken by itself, so that hiding a password cannot swallow its closing quote. */
  private static String safeJson(String json) {
    Matcher literal = JSON_STRING.matcher(json);
    StringBuilder hidden = new StringBuilder(json.length());
    while (literal.find()) {
      if (literal.start(1) >= 0) {
        String text = SafeText.withoutPasswords(String.valueOf(JsonValues.parse(literal.group())));
        literal.appendReplacement(hidden, Matcher.quoteReplacement(JsonValues.write(text)));
      }
    }
    return SafeText.withoutControls(literal.appendTail(hidden).toString(), "");
  }

  /** Runs an invocation. Lambda logs what it throws, with all its causes. */
  public static void guard(Invocation invocation) {
    try {
      invocation.run();
    } catch (IOException | RuntimeException e) {
      if (isSafe(e, 0)) {
        throw e instanceof IOException io ? new UncheckedIOException(io) : (RuntimeException) e;
      }
      throw new RedactedFailure(e, 0);
    }
  }

  private static boolean isSafe(@Nullable Throwable failure, int depth) {
    return failure == null
        || (depth < MOST_CAUSES
            && SafeText.lines(failure.toString()).equals(failure.toString())
            && isSafe(failure.getCause(), depth + 1)
            && Arrays.stream(failure.getSuppressed()).allMatch(other -> isSafe(other, depth + 1)));
  }

  private static @Nullable Throwable redacted(@Nullable Throwable cause, int depth) {
    return cause == null || depth >= MOST_CAUSES ? null : new RedactedFailure(cause, depth);
  }
}
