package io.tailrace.cli;

import io.tailrace.reports.html.Publication;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A mixin for commands whose result is a report: in which form it goes where. */
public final class ReportOutput {
  enum Format {
    TABLE,
    CSV,
    JSON,
    HTML
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table, csv, json or html. Default: by the name of --output, else table.")
  private @Nullable Format format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write the report to this file instead of standard output.")
  private @Nullable Path file;

  @Mixin private Terminal terminal;

  public void write(Publication report) throws IOException {
    String text =
        switch (format != null ? format : formatOfFile()) {
          case TABLE -> table(report);
          case CSV -> report.csv();
          case JSON -> report.json();
          case HTML -> report.html();
        };
    if (file == null) {
      terminal.out().print(text);
    } else {
      Files.writeString(file, text);
      terminal.err().println("Wrote " + file);
    }
  }

  private Format formatOfFile() {
    String name = file == null ? "" : file.toString().toLowerCase(Locale.ROOT);
    return switch (FilenameUtils.getExtension(name)) {
      case "csv" -> Format.CSV;
      case "json" -> Format.JSON;
      case "html", "htm" -> Format.HTML;
      default -> Format.TABLE;
    };
  }

  private static String table(Publication report) {
    StringWriter text = new StringWriter();
    new PagePrinter(new PrintWriter(text)).print(report.page());
    return text.toString();
  }
}
