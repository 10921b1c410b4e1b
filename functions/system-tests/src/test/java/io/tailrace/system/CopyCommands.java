package io.tailrace.system;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.cli.ExitStatus;
import io.tailrace.cli.Tailrace;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the command line on one destination, and keeps what it prints in tailrace.log. */
public final class CopyCommands {
  /** A command's exit status, standard output and standard error. */
  public record Printed(int status, String out, String err) {}

  private final String url;
  private final Path folder;

  public CopyCommands(String url, Path folder) {
    this.url = url;
    this.folder = folder;
  }

  public Printed run(List<String> arguments) throws IOException {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        new Tailrace(
                Map.of("TAILRACE_DESTINATION_URL", url),
                InputStream.nullInputStream(),
                folder.resolve("state"))
            .run(new PrintWriter(out), new PrintWriter(err), arguments.toArray(String[]::new));
    Files.writeString(
        folder.resolve("tailrace.log"),
        "$ tailrace %s (exit %d)%n%s%s".formatted(arguments.get(0), status, out, err),
        CREATE,
        APPEND);
    return new Printed(status, out.toString(), err.toString());
  }

  /** The tables that raise an alarm: they need repair, or have records set aside. */
  public Set<String> flaggedTables() throws IOException {
    Printed status = run(List.of("status", "--format", "json"));
    assertThat(status.status()).as(status.err()).isEqualTo(ExitStatus.OK);
    return Json.MAPPER
        .readTree(status.out())
        .valueStream()
        .filter(
            table ->
                !table.required("health").asString().equals("ok")
                    || table.required("rejected").asLong() > 0)
        .map(table -> table.required("table").asString())
        .collect(toSet());
  }
}
