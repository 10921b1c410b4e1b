package io.tailrace.reports.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Fills the page template, which escapes every value. */
final class HtmlPage {
  private static final int MOST_COLUMNS_IN_HALF_WIDTH = 4;
  private static final Template TEMPLATE = template();

  private record Document(Page page, List<Card> cards) {}

  private record Card(
      Page.Section section,
      boolean half,
      @Nullable ColumnChart chart,
      @Nullable Grid grid,
      @Nullable String code) {}

  private record Grid(List<HtmlTable.Heading> headings, boolean barred, List<Line> lines) {}

  private record Line(List<Cell> cells, String bar) {}

  private record Cell(String text, boolean numeric) {}

  private HtmlPage() {}

  static String render(Page page) {
    return TEMPLATE.execute(
        new Document(page, page.sections().stream().map(HtmlPage::card).toList()));
  }

  private static Card card(Page.Section section) {
    if (section instanceof Page.Snippet snippet) {
      return new Card(section, false, null, null, snippet.code());
    }
    HtmlTable table = ((Page.Tabular) section).table();
    if (section instanceof Page.Bars bars) {
      boolean half = table.headings().size() <= MOST_COLUMNS_IN_HALF_WIDTH;
      return new Card(section, half, null, grid(table, bars.values()), null);
    }
    ColumnChart chart = section instanceof Page.Timeline timeline ? ColumnChart.of(timeline) : null;
    return new Card(section, false, chart, grid(table, List.of()), null);
  }

  private static Grid grid(HtmlTable table, List<Double> bars) {
    double longest = bars.isEmpty() ? 0 : Collections.max(bars);
    List<Line> lines =
        IntStream.range(0, table.rows().size())
            .mapToObj(
                i ->
                    new Line(
                        cells(table, table.rows().get(i)),
                        ColumnChart.percent(longest == 0 ? 0 : 100 * bars.get(i) / longest)))
            .toList();
    return new Grid(table.headings(), !bars.isEmpty(), lines);
  }

  private static List<Cell> cells(HtmlTable table, List<String> row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> new Cell(row.get(i), table.headings().get(i).numeric()))
        .toList();
  }

  private static Template template() {
    try {
      return Mustache.compiler()
          .emptyStringIsFalse(true)
          .compile(IOUtils.toString(HtmlPage.class.getResource("page.mustache"), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
