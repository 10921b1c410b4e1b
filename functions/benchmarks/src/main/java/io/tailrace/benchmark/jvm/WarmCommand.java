package io.tailrace.benchmark.jvm;

import io.tailrace.cli.Tailrace;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs the command line on a list of arguments, in a JVM that has already started. */
public record WarmCommand(Map<String, String> settings, String stateFolder)
    implements Program.Starter<List<String>> {

  @Override
  public Program<List<String>> start() {
    return arguments -> {
      StringWriter output = new StringWriter();
      PrintWriter printer = new PrintWriter(output);
      Tailrace tailrace =
          new Tailrace(settings, InputStream.nullInputStream(), Path.of(stateFolder));
      if (tailrace.run(printer, printer, arguments.toArray(String[]::new)) != 0) {
        throw new IllegalStateException(output.toString());
      }
    };
  }
}
