package io.tailrace.cli;

import io.tailrace.config.SafeText;
import java.util.stream.Collectors;

/** Spells out the characters with which data could move the cursor or reorder a line. */
public final class TerminalText {
  private TerminalText() {}

  /** The text on one line. */
  public static String line(String text) {
    return SafeText.withoutControls(text, "");
  }

  /** The text with its line breaks kept. */
  public static String lines(String text) {
    return text.lines().map(TerminalText::line).collect(Collectors.joining("\n"));
  }
}
