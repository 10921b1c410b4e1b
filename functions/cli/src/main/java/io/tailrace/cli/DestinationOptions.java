package io.tailrace.cli;

import io.tailrace.aws.Connectors;
import io.tailrace.sql.connect.JdbcUrl;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A mixin for {@code --to} and {@code --rules}. */
public final class DestinationOptions {
  @Option(
      names = "--to",
      paramLabel = "JDBC_URL",
      description =
          "The destination. Default: TAILRACE_DESTINATION_URL, else the embedded database.")
  private @Nullable String url;

  @Mixin private RulesOption rules;
  @Mixin private Terminal terminal;

  public CommandDestination open() {
    Map<String, String> environment = rules.environment();
    if (url != null) {
      // Refuses an empty URL, as from an unset shell variable, which would count as none.
      JdbcUrl parsed = JdbcUrl.parse(url);
      environment.put(Connectors.DESTINATION_URL, url);
      if (parsed.parameters().containsKey("user")) {
        // The secret is another database's, and its login must not be sent to this one.
        environment.remove(Connectors.DESTINATION_SECRET);
      }
    }
    return new CommandDestination(environment, terminal.stateFolder());
  }
}
