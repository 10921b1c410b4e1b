package io.tailrace.cli;

import io.tailrace.cli.input.Input;
import io.tailrace.cli.input.Inputs;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import java.util.List;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Apply Lambda events and data files to the destination.")
final class ApplyCommand implements Callable<Integer> {
  private static final long MEGABYTE = 1 << 20;

  @Parameters(
      paramLabel = "INPUT",
      arity = "1..*",
      description =
          "A Lambda event, a data file, a folder, an s3:// prefix, or - for standard input."
              + " They are applied in this order.")
  private List<String> arguments;

  @Mixin private DestinationOptions options;

  @Option(names = "--dry-run", description = "Show the DDL and the counts, and write nothing.")
  private boolean dryRun;

  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    Report total = new Report();
    try (CommandDestination destination = options.open();
        Inputs inputs = new Inputs(terminal.settings(), destination.rules(), terminal.in())) {
      List<Input> deliveries = inputs.deliveries(arguments);
      applyAll(inputs, deliveries, destination.engine(), total);
    } catch (RuntimeException e) {
      if (!total.tables().isEmpty()) {
        ReportView.of(total).print(terminal, format.value());
      }
      throw e;
    }
    ReportView.of(total).print(terminal, format.value());
    if (dryRun) {
      terminal.err().println("This was a dry run: nothing was written.");
    }
    return ExitStatus.of(total);
  }

  private void applyAll(Inputs inputs, List<Input> deliveries, Engine engine, Report total) {
    long bytes =
        deliveries.stream().anyMatch(input -> input.size() == Input.UNKNOWN_SIZE)
            ? Input.UNKNOWN_SIZE
            : deliveries.stream().mapToLong(Input::size).sum();
    try (ProgressBar bar = terminal.progress("Applying", bytes).setUnit(" MB", MEGABYTE).build()) {
      for (Input input : deliveries) {
        // Some parts of a file are read twice, and some not at all.
        long end = bar.getCurrent() + Math.max(0, input.size());
        inputs.onProgress(read -> bar.stepTo(Math.min(end, bar.getCurrent() + read)));
        total.add(dryRun ? engine.dryRun(input::read) : engine.deliver(Deadline.NONE, input::read));
        bar.stepTo(end);
      }
    }
  }
}
