package io.tailrace.benchmark.report;

import io.tailrace.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The generated parts of the performance page: the tables, the chart and the sizing. */
public record PerformancePage(Path docs) {

  /** Every round's figure is kept beside the page, so that a narrowed run replaces only its own. */
  public void update(List<Result> measured) throws IOException {
    Path rounds = docs.resolve("performance.json");
    Results earlier =
        Files.exists(rounds)
            ? Json.MAPPER.readValue(rounds, Results.class)
            : new Results(List.of());
    Results results = earlier.with(measured);
    Files.writeString(
        rounds, Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(results) + "\n");
    Files.writeString(docs.resolve("performance.svg"), Chart.svg(results));
    String chart = "![Changes a second, beside the Debezium JDBC sink](performance.svg)\n\n";
    fill("figures", chart + results.tables());
    fill("sizing", Sizing.table(results));
  }

  private void fill(String part, String content) throws IOException {
    Path page = docs.resolve("performance.md");
    String text = Files.readString(page);
    String opening = "<!-- " + part + ": written by the benchmark -->\n";
    int start = text.indexOf(opening);
    int end = text.indexOf("<!-- end -->", start);
    if (start < 0 || end < 0) {
      throw new IllegalStateException(page + " has lost the marks around its " + part + ".");
    }
    Files.writeString(
        page, text.substring(0, start) + opening + "\n" + content + "\n" + text.substring(end));
  }
}
