package io.tailrace.reports.html;

import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text under headings. A cell may hold anything that a user typed. */
public record HtmlTable(List<Heading> headings, List<List<String>> rows) {
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@]|[\\t\\r]");

  /** The title of a column. Numbers are aligned to the right. */
  public record Heading(String title, boolean numeric) {}

  public static Heading text(String title) {
    return new Heading(title, false);
  }

  public static Heading number(String title) {
    return new Heading(title, true);
  }

  /** CSV in which a leading apostrophe keeps a spreadsheet from running a cell as a formula. */
  String toCsv() {
    StringWriter text = new StringWriter();
    CsvWriter csv = CsvWriter.builder().autoFlush(true).build(text).writeRecord(titles());
    for (List<String> row : rows) {
      csv.writeRecord(
          row.stream().map(cell -> FORMULA.matcher(cell).lookingAt() ? "'" + cell : cell).toList());
    }
    return text.toString();
  }

  public List<String> titles() {
    return headings.stream().map(Heading::title).toList();
  }
}
