package io.tailrace.cli;

import io.tailrace.reports.html.HtmlTable;
import io.tailrace.reports.html.Page;
import java.io.PrintWriter;

/** Prints a report's page for a terminal, with tables in place of charts. */
final class PagePrinter {
  private final PrintWriter out;

  PagePrinter(PrintWriter out) {
    this.out = out;
  }

  void print(Page page) {
    paragraph(page.title() + ": " + page.subtitle());
    out.print('\n');
    int width = page.figures().stream().mapToInt(figure -> figure.label().length()).max().orElse(0);
    for (Page.Figure figure : page.figures()) {
      String padding = " ".repeat(width - figure.label().length());
      paragraph(
          "%s%s  %s (%s)".formatted(figure.label(), padding, figure.value(), figure.detail()));
    }
    for (String note : page.notes()) {
      out.print('\n');
      ("Note: " + note).lines().forEach(this::paragraph);
    }
    page.sections().forEach(this::print);
  }

  private void print(Page.Section section) {
    out.print('\n');
    paragraph(section.heading() + (section.caption().isEmpty() ? "" : ". " + section.caption()));
    if (section instanceof Page.Tabular tabular) {
      print(tabular.table());
    } else if (section instanceof Page.Snippet snippet) {
      snippet.code().lines().forEach(this::paragraph);
    }
  }

  private void print(HtmlTable table) {
    try (TextTable text = new TextTable(out, table.titles().toArray(String[]::new))) {
      for (int i = 0; i < table.headings().size(); i++) {
        if (table.headings().get(i).numeric()) {
          text.alignRight(i);
        }
      }
      table.rows().forEach(row -> text.row(row.toArray()));
    }
  }

  private void paragraph(String text) {
    out.append(TerminalText.line(text)).append('\n');
  }
}
