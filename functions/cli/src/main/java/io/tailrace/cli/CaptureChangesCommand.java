package io.tailrace.cli;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.tailrace.config.InvalidSetting;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.Rules;
import io.tailrace.source.capture.Installer;
import io.tailrace.source.capture.RecordedChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "changes", description = "List the changes that the triggers hold, oldest first.")
final class CaptureChangesCommand implements Callable<Integer> {
  private static final Pattern AGO = Pattern.compile("(\\d{1,5})([smhd])");

  /** A change, in the shape that {@code --format json} prints. */
  record Entry(
      long id,
      Instant time,
      String table,
      String operation,
      @JsonRawValue @Nullable String before,
      @JsonRawValue @Nullable String after) {
    static Entry of(RecordedChange change) {
      return new Entry(
          change.id(),
          change.time(),
          change.table().toString(),
          change.operation(),
          change.oldRow(),
          change.newRow());
    }
  }

  @Parameters(paramLabel = "TABLE", description = "Default: all that have triggers.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Such as 15m, 2h, 1d or '2026-03-01 08:00' (UTC unless it has an offset).")
  private String since = "1970-01-01";

  @Mixin private SourceOptions source;
  @Mixin private RulesOption rules;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    Instant start = start();
    Rules hiding = rules.load();
    try (Installer installer = new Installer(source.source())) {
      if (format.value() == Format.JSON) {
        try (JsonList list = new JsonList(terminal.out())) {
          installer.changes(
              tables, start, hiding, change -> list.generator().writePOJO(Entry.of(change)));
        }
      } else {
        TextTable out = terminal.table("Id", "Time", "Table", "Operation", "Before", "After");
        installer.changes(
            tables,
            start,
            hiding,
            c -> out.row(c.id(), c.time(), c.table(), c.operation(), c.oldRow(), c.newRow()));
        out.close();
      }
    }
    return ExitStatus.OK;
  }

  private Instant start() {
    Matcher ago = AGO.matcher(since);
    if (ago.matches()) {
      return Instant.now().minus(Duration.parse((since.endsWith("d") ? "P" : "PT") + since));
    }
    try {
      return (Instant) ValueParser.parse(since, ColumnType.INSTANT);
    } catch (InvalidValue e) {
      throw new InvalidSetting("--since takes a time such as 15m, 2h, 1d or '2026-03-01 08:00'.");
    }
  }
}
