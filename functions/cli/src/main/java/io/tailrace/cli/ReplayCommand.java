package io.tailrace.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.aws.s3.FileQueue;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.Report;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = {
      "Apply set-aside records again, after a fix.",
      "Without a filter it also redrives TAILRACE_DEAD_LETTER_QUEUE_URL, if that is set."
    })
final class ReplayCommand implements Callable<Integer> {
  /** The shape that {@code --format json} prints. */
  record Replayed(@JsonUnwrapped ReportView report, long redriven) {}

  @Parameters(arity = "0..1", paramLabel = "ID", description = "Only the record with this id.")
  private @Nullable String id;

  @Mixin private RejectedOptions chosen;
  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    RejectedFilter filter = chosen.filter(id);
    Report report = replay();
    ReportView view = ReportView.of(report);
    boolean redrives =
        filter.equals(RejectedFilter.ALL)
            && terminal.settings().optional(FileQueue.DEAD_LETTER_QUEUE_URL).isPresent();
    if (format.value() == Format.JSON) {
      terminal.printJson(new Replayed(view, redrives ? redrive() : 0));
    } else {
      view.print(terminal, Format.TABLE);
      if (redrives) {
        terminal.out().printf("Moved %d message(s) from the dead-letter queue.%n", redrive());
      }
    }
    return ExitStatus.of(report);
  }

  private Report replay() {
    try (CommandDestination destination = options.open()) {
      Engine engine = destination.engine();
      return engine.replay(chosen.resolve(engine, id), engine.replayer()::replay);
    }
  }

  private long redrive() {
    try (FileQueue queue = new FileQueue(terminal.settings())) {
      return queue.redrive();
    }
  }
}
