package io.tailrace.cli;

import io.tailrace.aws.AwsClients;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import picocli.CommandLine.Command;

/** A mixin that gives a command its streams and settings, which tests replace. */
@Command
public final class Terminal {
  private static final int PROGRESS_WIDTH = 78;

  private final Tailrace tailrace;
  private final PrintWriter out;
  private final PrintWriter err;

  /** Standard error without its filter, which would spell out the carriage return. */
  private final PrintWriter progressLine;

  Terminal(Tailrace tailrace, PrintWriter out, PrintWriter err, PrintWriter progressLine) {
    this.tailrace = tailrace;
    this.out = out;
    this.err = err;
    this.progressLine = progressLine;
  }

  public PrintWriter out() {
    return out;
  }

  public PrintWriter err() {
    return err;
  }

  public InputStream in() {
    return tailrace.in;
  }

  public Settings settings() {
    return new Settings(tailrace.environment);
  }

  public AwsClients aws() {
    return new AwsClients(settings());
  }

  public TextTable table(String... headings) {
    return new TextTable(out, headings);
  }

  public void printJson(Object value) {
    out().println(Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value));
  }

  /** A progress bar on standard error that shows only on a terminal. A total of -1 is unknown. */
  public ProgressBarBuilder progress(String task, long total) {
    return new ProgressBarBuilder()
        .setTaskName(task)
        .setInitialMax(total)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200)
        .clearDisplayOnFinish()
        .setConsumer(new DelegatingProgressBarConsumer(this::redraw, PROGRESS_WIDTH));
  }

  /** A copy, in which a command's options can take the place of their variables. */
  Map<String, String> environment() {
    return new HashMap<>(tailrace.environment);
  }

  Path stateFolder() {
    return tailrace.stateFolder;
  }

  private void redraw(String line) {
    // The launcher sets this: Java cannot tell whether standard error alone is a terminal.
    if (Boolean.getBoolean("tailrace.terminal")) {
      progressLine.append('\r').append(line).flush();
    }
  }
}
