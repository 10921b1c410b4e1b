package io.tailrace.benchmark.report;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;

import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.Scenario;
import io.tailrace.benchmark.Scenarios;
import java.util.List;
import java.util.stream.Stream;

/** Pairs of bars for the comparisons with the sink, in a panel for each database. */
final class Chart {
  private static final String OURS = "#1769aa";
  private static final String THEIRS = "#b0b7bf";
  private static final int LABELS = 220;
  private static final int PANEL = 360;
  private static final int LONGEST_BAR = 250;
  private static final int TOP = 72;
  private static final int ROW = 34;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String svg(Results results) {
    List<Scenario> scenarios =
        Scenarios.ALL.stream()
            .filter(s -> s.section() == Section.SINK && !results.of(s.name()).isEmpty())
            .toList();
    double fastest =
        scenarios.stream()
            .flatMap(scenario -> results.of(scenario.name()).stream())
            .map(Result::figures)
            .flatMap(f -> Stream.of(TAILRACE, BASELINE).filter(f::has).map(f::median))
            .reduce(1.0, Math::max);
    Chart chart = new Chart();
    chart.text(12, 24, "bold", "Changes a second");
    chart.bar(LABELS, 14, 12, OURS, "Tailrace");
    chart.bar(LABELS + 90, 14, 12, THEIRS, "Debezium JDBC sink, tuned");
    List<String> databases =
        results.all().stream().map(Result::database).distinct().sorted().toList();
    for (String database : databases) {
      chart.text(LABELS + databases.indexOf(database) * PANEL, TOP - 12, "bold", database);
    }
    int y = TOP;
    for (Scenario scenario : scenarios) {
      chart.text(12, y + 17, "normal", scenario.title());
      for (Result result : results.of(scenario.name())) {
        int x = LABELS + databases.indexOf(result.database()) * PANEL;
        chart.pair(x, y, result.figures(), LONGEST_BAR / fastest);
      }
      y += ROW;
    }
    return """
    <svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif" font-size="12">
    <title>Changes a second, beside the Debezium JDBC sink</title>
    <rect width="100%%" height="100%%" fill="white"/>
    %s</svg>
    """
        .formatted(LABELS + 2 * PANEL, y + 8, chart.svg);
  }

  private void pair(int x, int y, Figures figures, double scale) {
    double ours = figures.median(TAILRACE);
    String ratio = "";
    if (figures.has(BASELINE)) {
      double theirs = figures.median(BASELINE);
      bar(x, y + 13, theirs * scale, THEIRS, Markdown.number(theirs));
      ratio = " (" + Markdown.ratio(ours / theirs) + ")";
    }
    bar(x, y, ours * scale, OURS, Markdown.number(ours) + ratio);
  }

  private void bar(int x, int y, double length, String colour, String label) {
    int width = (int) Math.ceil(length);
    svg.append(
        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"12\" fill=\"%s\"/>\n"
            .formatted(x, y, width, colour));
    text(x + width + 5, y + 10, "normal", label);
  }

  private void text(int x, int y, String weight, String text) {
    svg.append(
        "<text x=\"%s\" y=\"%s\" font-weight=\"%s\">%s</text>\n".formatted(x, y, weight, text));
  }
}
