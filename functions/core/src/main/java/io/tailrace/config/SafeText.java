package io.tailrace.config;

import java.time.ZoneId;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes text fit for a terminal or a log, whatever was typed or delivered to end up in it. */
public final class SafeText {
  private static final String HIDDEN = "***";

  /** A password may hold any separator, so all that follows it in the word goes too. */
  private static final Pattern NAMED_PASSWORD =
      Pattern.compile(
          "(?i)((?:password|passwd|pwd)\\d?(?:=|%3D|\\\\?\"\\s?:\\s?))(?!\\.\\.\\.|\\*\\*\\*)"
              + "(?:'[^']+'(?!\\w)|\"[^\"]+\"(?!\\w)|\\S+?(?=['\"]?[.,:]?(?:\\s|$)))");

  /** A URL that was taken for a path has lost one of its slashes. */
  private static final Pattern LOGIN_IN_URL = Pattern.compile("(://?[^\\s:/]{0,256}:)\\S{1,1024}@");

  private static final Pattern BARE_LOGIN =
      Pattern.compile(
          "(?<![\\w.%+-])([\\w.%+-]{1,256}:)(?!/|\\w{1,20}:/)\\S{1,1024}@(\\[|[\\w/+-]*\\w)");

  private SafeText() {}

  /** A message on one line, without passwords. */
  public static String line(String message) {
    return withoutControls(withoutPasswords(message), "");
  }

  /** A message with its line breaks kept, and without passwords. */
  public static String lines(String message) {
    return withoutControls(withoutPasswords(message), "\n");
  }

  /** Hides what has the form of a password. It is for messages: data must stay as it is. */
  public static String withoutPasswords(String text) {
    String hidden = NAMED_PASSWORD.matcher(text).replaceAll("$1" + HIDDEN);
    if (hidden.indexOf('@') < 0) {
      return hidden;
    }
    hidden = LOGIN_IN_URL.matcher(hidden).replaceAll("$1" + HIDDEN + "@");
    return BARE_LOGIN.matcher(hidden).replaceAll(SafeText::hideUnlessPolledColumn);
  }

  /** A table to poll is written {@code table:column@zone}. */
  private static String hideUnlessPolledColumn(MatchResult login) {
    return ZoneId.getAvailableZoneIds().contains(login.group(2))
        ? Matcher.quoteReplacement(login.group())
        : "$1" + HIDDEN + "@$2";
  }

  /**
   * Spells out the characters that could move the cursor or reorder a line, except those to keep.
   * The spelling is JSON's, so JSON stays valid and means the same.
   */
  public static String withoutControls(String text, String kept) {
    StringBuilder safe = null;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (isControl(next) && kept.indexOf(next) < 0) {
        safe = safe == null ? new StringBuilder().append(text, 0, i) : safe;
        safe.append(spelled(next));
      } else if (safe != null) {
        safe.append(next);
      }
    }
    return safe == null ? text : safe.toString();
  }

  private static boolean isControl(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }

  private static String spelled(char control) {
    return switch (control) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) control);
    };
  }
}
