package io.tailrace.cli;

import io.tailrace.config.SafeText;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The way out for all that a command prints, which lets no password or control character by. */
final class SafeOutput {
  /** Unlike in a message, the end of a password is known here: it is that of the argument. */
  private static final Pattern PASSWORD =
      Pattern.compile("(?is)((?:password|pwd)=).+|(/[^\\s:/]+:).+(@)");

  /**
   * The parts of the settings that hold a password, each with what to print in its place. One that
   * starts with another comes first, or its end would be left showing.
   */
  private final Map<String, String> replacements = new TreeMap<>(Comparator.reverseOrder());

  /** Takes the arguments and settings, any of which may be quoted back. */
  SafeOutput(Collection<String> given) {
    for (String text : given) {
      Matcher password = PASSWORD.matcher(text);
      if (password.find()) {
        String hidden =
            password.group(1) == null ? password.group(2) + "***@" : password.group(1) + "***";
        // It may come back as part of a path, or with its first word already hidden.
        for (String form : List.of(password.group(), password.group().replaceAll("/+", "/"))) {
          replacements.put(form, hidden);
          replacements.put(SafeText.lines(form), hidden);
        }
      }
    }
  }

  /** For results, where a value that merely looks like a password must stay as it is. */
  PrintWriter results(PrintWriter out) {
    return new PrintWriter(new LineFilter(out, this::withoutGivenPasswords), true);
  }

  PrintWriter messages(PrintWriter err) {
    return new PrintWriter(
        new LineFilter(err, text -> SafeText.withoutPasswords(withoutGivenPasswords(text))), true);
  }

  private String withoutGivenPasswords(String text) {
    String hidden = text;
    for (Map.Entry<String, String> password : replacements.entrySet()) {
      hidden = hidden.replace(password.getKey(), password.getValue());
    }
    return hidden;
  }

  /** Holds text back until its line is whole, since a password may be written in pieces. */
  private static final class LineFilter extends Writer {
    private static final int MOST_HELD = 1 << 16;

    private final PrintWriter target;
    private final UnaryOperator<String> hide;
    private final StringBuilder held = new StringBuilder();

    LineFilter(PrintWriter target, UnaryOperator<String> hide) {
      this.target = target;
      this.hide = hide;
    }

    @Override
    public void write(char[] text, int from, int length) {
      held.append(text, from, length);
      if (held.length() > MOST_HELD) {
        int lineEnd = held.lastIndexOf("\n");
        pass(lineEnd < 0 ? held.length() : lineEnd + 1);
      }
    }

    private void pass(int length) {
      String text = hide.apply(held.substring(0, length));
      held.delete(0, length);
      String[] lines = text.split("\r\n", -1);
      for (int i = 0; i < lines.length; i++) {
        target.append(i == 0 ? "" : "\r\n").append(SafeText.withoutControls(lines[i], "\n\t"));
      }
    }

    @Override
    public void flush() throws IOException {
      pass(held.length());
      if (target.checkError()) {
        throw new IOException("The output is closed.");
      }
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }
}
