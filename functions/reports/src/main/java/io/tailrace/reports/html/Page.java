package io.tailrace.reports.html;

import java.util.List;
import java.util.function.DoubleFunction;

/** A report for people, which reads the same in a terminal and in a browser. */
public record Page(
    String title,
    String subtitle,
    List<Figure> figures,
    List<String> notes,
    List<Section> sections) {

  /** A headline number. */
  public record Figure(String label, String value, String detail) {}

  /** A part of the page. Charts take one value for each row, and label it by its first cell. */
  public sealed interface Section {
    String heading();

    String caption();
  }

  /** A section built on a table. */
  public sealed interface Tabular extends Section {
    HtmlTable table();
  }

  /** A table alone. */
  public record Listing(String heading, String caption, HtmlTable table) implements Tabular {}

  /** A table with a bar in each row. */
  public record Bars(String heading, String caption, HtmlTable table, List<Double> values)
      implements Tabular {}

  /** A column chart over time, with its table folded away below it. */
  public record Timeline(
      String heading,
      String caption,
      HtmlTable table,
      List<Double> values,
      DoubleFunction<String> axis)
      implements Tabular {}

  /** Lines to copy into a file. */
  public record Snippet(String heading, String caption, String code) implements Section {}
}
