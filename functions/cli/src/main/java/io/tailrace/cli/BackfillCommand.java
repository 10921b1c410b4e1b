package io.tailrace.cli;

import io.tailrace.aws.S3Location;
import io.tailrace.aws.s3.FileQueue;
import io.tailrace.aws.s3.FileSource;
import io.tailrace.config.InvalidSetting;
import io.tailrace.decode.file.DataFile;
import io.tailrace.reports.html.Numbers;
import io.tailrace.rules.Rules;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backfill",
    description = {
      "Queue the objects that are already in a bucket, for the S3 function to apply.",
      "Running it twice does no harm."
    })
final class BackfillCommand implements Callable<Integer> {
  @Parameters(paramLabel = "s3://BUCKET/PREFIX", description = "A bucket, a folder or one object.")
  private String prefix;

  @Option(
      names = "--queue",
      paramLabel = "URL",
      description = "The function's queue. Default: " + FileQueue.QUEUE_URL + ".")
  private @Nullable String queueUrl;

  @Option(names = "--dry-run", description = "List the objects and queue nothing.")
  private boolean dryRun;

  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    S3Location location = S3Location.parse(prefix);
    try (FileSource files = new FileSource(terminal.settings(), Rules.NONE);
        FileQueue queue = new FileQueue(terminal.settings())) {
      long count = dryRun ? print(files.listObjects(location)) : send(files, location, queue);
      if (count == 0) {
        throw new InvalidSetting("There is no data file at %s.".formatted(prefix));
      }
      terminal
          .out()
          .printf(
              "%s %s.%n",
              dryRun ? "Would queue" : "Queued", Numbers.count(count, "object", "objects"));
    }
    return ExitStatus.OK;
  }

  private long print(Stream<DataFile> objects) {
    long count = 0;
    for (var each = objects.iterator(); each.hasNext(); count++) {
      terminal.out().println(TerminalText.line(each.next().location()));
    }
    return count;
  }

  private long send(FileSource files, S3Location location, FileQueue queue) {
    String url = queueUrl == null ? queue.url() : queueUrl;
    try (ProgressBar progress = terminal.progress("Queueing", -1).build()) {
      queue.backfill(files.listObjects(location), url, progress::stepBy);
      return progress.getCurrent();
    }
  }
}
