package io.tailrace.reports.html;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** The geometry of a timeline, in percent of the plot, so that it fits any width. */
record ColumnChart(List<GridLine> grid, List<Column> columns) {
  private static final int MOST_GRID_STEPS = 4;
  private static final int MOST_LABELS = 7;
  private static final double WIDEST_COLUMN = 7;

  record GridLine(String y, String label) {}

  record Column(
      String x, String y, String width, String height, String middle, String label, String tip) {}

  static ColumnChart of(Page.Timeline timeline) {
    List<Double> values = timeline.values();
    double highest = Collections.max(values);
    double step = highest > 0 ? roundStep(highest / MOST_GRID_STEPS) : 1;
    int steps = Math.max(1, (int) Math.ceil(highest / step));
    List<GridLine> grid = new ArrayList<>();
    for (int i = 0; i <= steps; i++) {
      grid.add(new GridLine(percent(100 - 100.0 * i / steps), timeline.axis().apply(i * step)));
    }
    double slot = 100.0 / values.size();
    double width = Math.min(slot * 0.7, WIDEST_COLUMN);
    int labelEvery = (values.size() + MOST_LABELS - 1) / MOST_LABELS;
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      List<String> row = timeline.table().rows().get(i);
      double middle = slot * (i + 0.5);
      double height = 100 * values.get(i) / (steps * step);
      columns.add(
          new Column(
              percent(middle - width / 2),
              percent(100 - height),
              percent(width),
              percent(height),
              percent(middle),
              i % labelEvery == 0 ? row.get(0) : "",
              row.get(0) + ": " + timeline.axis().apply(values.get(i))));
    }
    return new ColumnChart(grid, columns);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.2f%%", share);
  }

  /** The least of 1, 2 or 5 times a power of ten that is no less than the given step. */
  private static double roundStep(double least) {
    double power =
        BigDecimal.ONE.scaleByPowerOfTen((int) Math.floor(Math.log10(least))).doubleValue();
    return power * DoubleStream.of(1, 2, 5).filter(n -> n * power >= least).findFirst().orElse(10);
  }
}
