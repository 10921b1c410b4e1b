package io.tailrace.benchmark.report;

import static io.tailrace.benchmark.Figures.BASELINE;
import static io.tailrace.benchmark.Figures.TAILRACE;
import static io.tailrace.benchmark.report.Markdown.number;
import static io.tailrace.benchmark.report.Markdown.spread;

import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.FileLoads;
import io.tailrace.benchmark.Scenario;
import io.tailrace.benchmark.process.Commands;
import io.tailrace.benchmark.process.NewFunctions;
import io.tailrace.benchmark.stream.Streams;
import java.util.List;
import java.util.stream.Stream;

/** The tables of the report. */
public enum Section {
  SINK(
      "Beside the Debezium JDBC sink",
      "Changes a second.",
      "Work | Database | Tailrace | Sink | Ratio | Target | Last release"),
  OWN(
      "Beside Tailrace's plain path",
      "Changes a second.",
      "Work | Database | This path | Plain path | Ratio | Target | Last release"),
  LARGE(
      "A large table",
      "Changes a second, and the share of its speed that each writer keeps in the larger table.",
      "Writer | Database | Rows | At a tenth | At full size | Kept | Target | Last release"),
  LOADS(
      "File loads",
      "Rows a second.",
      "Work | Database | Tailrace | `LOAD DATA`, `COPY` | Ratio | Target | Last release"),
  REPAIR(
      "Repair",
      "Rows a second.",
      "Work | Database | Scheduled repair | First load | Ratio | Target | Last release"),
  START(
      "Start",
      "Seconds from starting the JVM, without SnapStart. The ratio says how much sooner.",
      "Work | Database | Tailrace | Sink | Ratio | Target | Last release"),
  MEMORY(
      "Memory",
      "The most resident memory of the function's process, in MB.",
      "Work | Database | Peak | Target | Last release"),
  COMMANDS(
      "Commands",
      "Seconds, with the JVM's start.",
      "Command | Small input | Last release | Large input | Last release");

  final String heading;
  final String unit;
  final String header;

  Section(String heading, String unit, String header) {
    this.heading = heading;
    this.unit = unit;
    this.header = header;
  }

  List<List<String>> rows(Scenario scenario, Result result) {
    Figures figures = result.figures();
    String title = scenario.title();
    double target = scenario.targets().getOrDefault(result.server(), 0.0);
    return switch (this) {
      case SINK, OWN, REPAIR, START -> List.of(comparison(title, result, TAILRACE, target));
      case LOADS ->
          Stream.of("CSV", "Parquet", FileLoads.BY_INSERTS)
              .filter(figures::has)
              .map(
                  load ->
                      comparison(
                          title + " " + load,
                          result,
                          load,
                          load.equals(FileLoads.BY_INSERTS) ? 0 : target))
              .toList();
      case LARGE -> largeTable(result);
      case MEMORY ->
          List.of(
              List.of(
                  title,
                  result.database(),
                  spread(figures, TAILRACE),
                  verdict(
                      "under " + NewFunctions.MEMORY_MB,
                      NewFunctions.MEMORY_MB - figures.median(TAILRACE)),
                  released(figures, TAILRACE)));
      case COMMANDS -> commands(figures);
    };
  }

  private List<String> comparison(String title, Result result, String ours, double target) {
    Figures figures = result.figures();
    if (!figures.has(BASELINE)) {
      return List.of(
          title, result.database(), spread(figures, ours), "", "", "", released(figures, ours));
    }
    double ratio = this == START ? figures.ratio(BASELINE, ours) : figures.ratio(ours, BASELINE);
    return List.of(
        title,
        result.database(),
        spread(figures, ours),
        spread(figures, BASELINE),
        Markdown.ratio(ratio),
        target == 0 ? "" : verdict(number(target) + "x", ratio - target),
        released(figures, ours));
  }

  /** The last release's median, and how many times better this build's is. */
  private String released(Figures figures, String name) {
    String released = Figures.released(name);
    if (!figures.has(released)) {
      return "";
    }
    boolean lessIsBetter = this == START || this == MEMORY || this == COMMANDS;
    double gain = lessIsBetter ? figures.ratio(released, name) : figures.ratio(name, released);
    return "%s (%s)".formatted(number(figures.median(released)), Markdown.ratio(gain));
  }

  private List<List<String>> largeTable(Result result) {
    Figures figures = result.figures();
    double ours = figures.ratio(Streams.LARGE, Streams.SMALL);
    double theirs = figures.ratio(Streams.SQL_LARGE, Streams.SQL_SMALL);
    String rows = spread(figures, Streams.ROWS);
    return List.of(
        List.of(
            "Tailrace",
            result.database(),
            rows,
            spread(figures, Streams.SMALL),
            spread(figures, Streams.LARGE),
            Markdown.ratio(ours),
            verdict("no more slowdown than bare SQL", ours - Math.min(1, theirs)),
            released(figures, Streams.LARGE)),
        List.of(
            "Bare SQL",
            result.database(),
            rows,
            spread(figures, Streams.SQL_SMALL),
            spread(figures, Streams.SQL_LARGE),
            Markdown.ratio(theirs),
            "",
            ""));
  }

  private List<List<String>> commands(Figures figures) {
    return figures.samples().keySet().stream()
        .filter(name -> name.endsWith(Commands.SMALL))
        .map(name -> name.replace(Commands.SMALL, ""))
        .map(
            command ->
                List.of(
                    command,
                    spread(figures, command + Commands.SMALL),
                    released(figures, command + Commands.SMALL),
                    spread(figures, command + Commands.LARGE),
                    released(figures, command + Commands.LARGE)))
        .toList();
  }

  private static String verdict(String target, double margin) {
    return target + (margin >= 0 ? ", met" : ", **missed**");
  }
}
