package io.tailrace.cli;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows in aligned columns: numbers to the right, null as {@code NULL}, control characters
 * spelled out. The first rows set the widths, so that memory stays flat. Closing prints the rest.
 */
public final class TextTable implements AutoCloseable {
  private static final int ROWS_HELD = 1000;
  private static final int WIDEST_PADDING = 80;

  private final PrintWriter out;
  private final List<String> headings;
  private final int[] widths;
  private final boolean[] rightAligned;
  private final List<List<String>> held = new ArrayList<>();
  private boolean headingsPrinted;

  public TextTable(PrintWriter out, String... headings) {
    this.out = out;
    this.headings = Arrays.stream(headings).map(TerminalText::line).toList();
    widths = this.headings.stream().mapToInt(TextTable::width).toArray();
    rightAligned = new boolean[headings.length];
  }

  /** Aligns a column of formatted figures, counted from 0, as if it held numbers. */
  void alignRight(int column) {
    rightAligned[column] = true;
  }

  public void row(@Nullable Object... cells) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < cells.length; i++) {
      String text = text(cells[i]);
      texts.add(text);
      if (!headingsPrinted) {
        widths[i] = Math.max(widths[i], Math.min(width(text), WIDEST_PADDING));
        rightAligned[i] |= cells[i] instanceof Number;
      }
    }
    held.add(texts);
    if (held.size() == ROWS_HELD) {
      printHeld();
    }
  }

  @Override
  public void close() {
    printHeld();
  }

  private void printHeld() {
    if (!headingsPrinted) {
      print(headings);
      print(Arrays.stream(widths).mapToObj("-"::repeat).toList());
      headingsPrinted = true;
    }
    held.forEach(this::print);
    held.clear();
    out.flush();
  }

  private void print(List<String> cells) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
      line.append(rightAligned[i] ? padding + cell : cell + padding).append("  ");
    }
    out.append(line.toString().stripTrailing()).append('\n');
  }

  private static String text(@Nullable Object cell) {
    if (cell instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return cell == null ? "NULL" : TerminalText.line(cell.toString());
  }

  private static int width(String text) {
    return text.codePoints().map(WCWidth::wcwidth).sum();
  }
}
