package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.Connectors;
import io.tailrace.aws.SourceSettings;
import io.tailrace.cli.embedded.EmbeddedDatabase;
import io.tailrace.config.Settings;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs the common commands in the current folder, so that the launcher can record the classes that
 * they load. It takes none of the user's settings, and so reaches only an embedded database.
 */
final class CommandTour {
  private static final List<String> COMMANDS =
      List.of(
          "--help",
          "apply events/dms --rules events/dms-rules.yaml",
          "apply events/kafka-bad-value.json",
          "status",
          "rejected",
          "replay --format json",
          "inspect notes id=1",
          "sql VALUES(1)",
          "init demo_source.*",
          "verify demo_source.* --repair --wait 0",
          "analyze events/story",
          "spectrum --from events/spectrum-export.csv");

  private CommandTour() {}

  public static void main(String[] arguments) {
    Map<String, String> environment = new HashMap<>(System.getenv());
    // These say where the embedded server's programs are.
    environment.keySet().retainAll(Set.of("HOME", "XDG_CACHE_HOME"));
    Path state = Path.of(".tailrace").toAbsolutePath();
    Tailrace tailrace = new Tailrace(environment, InputStream.nullInputStream(), state);
    run(tailrace, "demo");
    try (EmbeddedDatabase database = EmbeddedDatabase.open(state, new Settings(environment))) {
      environment.put(Connectors.DESTINATION_URL, database.url());
      environment.put(SourceSettings.URL, database.url());
      COMMANDS.forEach(command -> run(tailrace, command));
    }
    System.exit(ExitStatus.OK);
  }

  private static void run(Tailrace tailrace, String command) {
    Path root = Path.of(System.getProperty("tailrace.root", "."));
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    tailrace.run(
        out,
        out,
        Stream.of(command.split(" "))
            .map(word -> word.startsWith("events/") ? root.resolve(word).toString() : word)
            .toArray(String[]::new));
  }
}
