package io.tailrace.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Report;
import io.tailrace.lambda.CaptureHandler;
import io.tailrace.source.Source;
import io.tailrace.source.capture.Capture;
import io.tailrace.source.capture.Installer;
import io.tailrace.source.capture.Installer.Script;
import io.tailrace.source.capture.Polled;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "capture",
    description = "Follow a source whose log cannot be read, by triggers or by timestamps.",
    subcommands = {
      CaptureCommand.Install.class,
      CaptureCommand.Run.class,
      CaptureChangesCommand.class,
      CaptureCommand.Remove.class
    })
final class CaptureCommand {
  /** A mixin that runs a script in the source, or only prints it. */
  static final class ScriptOptions {
    @Option(names = "--print", description = "Print the SQL, and change nothing.")
    private boolean print;

    @Mixin private Terminal terminal;

    int carryOut(Installer installer, Script script, String done) {
      if (print) {
        terminal.out().println(TerminalText.lines(script.text()));
      } else {
        installer.run(script);
        script
            .tables()
            .forEach(table -> terminal.out().println(TerminalText.line(table + ": " + done)));
      }
      return ExitStatus.OK;
    }
  }

  @Command(
      name = "install",
      description = "Add triggers and a change table, or a timestamp column.")
  static final class Install implements Callable<Integer> {
    @Parameters(arity = "1..*", paramLabel = "TABLE", description = "Such as orders or 'shop.*'.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--timestamp", description = "Add a column to poll, in place of the triggers.")
    private boolean timestamp;

    @Option(
        names = "--column",
        paramLabel = "NAME",
        description = "The name of that column. Default: " + Polled.DEFAULT_COLUMN + ".")
    private @Nullable String column;

    @Mixin private SourceOptions source;
    @Mixin private ScriptOptions script;

    @Override
    public Integer call() {
      if (column != null && !timestamp) {
        throw new InvalidSetting("--column names the column that --timestamp adds.");
      }
      String name = Objects.requireNonNullElse(column, Polled.DEFAULT_COLUMN);
      try (Installer installer = new Installer(source.source())) {
        return timestamp
            ? script.carryOut(installer, installer.timestamps(tables, name), "added " + name)
            : script.carryOut(installer, installer.triggers(tables), "triggers installed");
      }
    }
  }

  @Command(
      name = "remove",
      description = "Remove the triggers, and with the last the change table.")
  static final class Remove implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", description = "Default: all that have triggers.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--discard", description = "Also when recorded changes are not applied yet.")
    private boolean discard;

    @Mixin private SourceOptions source;
    @Mixin private ScriptOptions script;

    @Override
    public Integer call() {
      try (Installer installer = new Installer(source.source())) {
        Script removal = installer.removal(tables);
        if (!discard && !script.print && installer.hasChanges(removal.tables())) {
          throw new CommandFailed(
              "Some recorded changes are not applied yet. Run `tailrace capture run`, or add --discard.");
        }
        return script.carryOut(installer, removal, "triggers removed");
      }
    }
  }

  @Command(name = "run", description = "Copy new tables, then apply the changes made so far.")
  static final class Run implements Callable<Integer> {
    /** The shape that {@code --format json} prints. */
    record Ran(@JsonUnwrapped ReportView report, @JsonUnwrapped Capture.Outcome outcome) {}

    @Option(
        names = "--poll",
        paramLabel = "TABLE[:COLUMN][@ZONE]",
        description = "Tables to poll by timestamp. Default: TAILRACE_CAPTURE_POLL.")
    private List<String> poll = new ArrayList<>();

    @Mixin private SourceOptions source;
    @Mixin private DestinationOptions options;
    @Mixin private FormatOption format;
    @Mixin private Terminal terminal;

    @Override
    public Integer call() {
      List<Polled> polled =
          Polled.parse(
              poll.isEmpty()
                  ? terminal.settings().optional(CaptureHandler.POLL).orElse("")
                  : String.join(",", poll));
      Source from = source.source();
      Capture.Outcome[] outcome = new Capture.Outcome[1];
      Report report;
      try (CommandDestination destination = options.open()) {
        Capture capture = new Capture(from, polled, destination.rules());
        report =
            destination
                .engine()
                .deliver(Deadline.NONE, sink -> outcome[0] = capture.run(Deadline.NONE, sink));
      }
      if (format.value() == Format.JSON) {
        terminal.printJson(new Ran(ReportView.of(report), outcome[0]));
      } else {
        ReportView.of(report).print(terminal, Format.TABLE);
        Stream.concat(outcome[0].notes().stream(), outcome[0].problems().stream())
            .forEach(line -> terminal.err().println(TerminalText.line(line)));
      }
      return outcome[0].problems().isEmpty() ? ExitStatus.of(report) : ExitStatus.FAILED;
    }
  }
}
