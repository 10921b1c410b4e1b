package io.tailrace.cli;

import io.tailrace.aws.SourceSettings;
import io.tailrace.config.Settings;
import io.tailrace.source.Source;
import io.tailrace.sql.connect.JdbcUrl;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A mixin for the options that name a source to be read directly. */
public final class SourceOptions {
  @Option(
      names = "--source",
      paramLabel = "JDBC_URL",
      description = "The MySQL or PostgreSQL source. Default: TAILRACE_SOURCE_URL.")
  private @Nullable String url;

  @Option(
      names = "--source-secret",
      paramLabel = "SECRET",
      description = "A secret that holds the source's login. Default: TAILRACE_SOURCE_SECRET.")
  private @Nullable String secret;

  @Option(
      names = "--source-name",
      paramLabel = "NAME",
      description = "What the rules call the source's {server}. Default: TAILRACE_SOURCE_NAME.")
  private @Nullable String name;

  @Mixin private Terminal terminal;

  public Source source() {
    Map<String, String> environment = terminal.environment();
    if (url != null) {
      environment.put(SourceSettings.URL, url);
      if (JdbcUrl.parse(url).parameters().containsKey("user")) {
        // A secret from the environment holds the login of some other source.
        environment.remove(SourceSettings.SECRET);
      }
    }
    environment.compute(SourceSettings.SECRET, (key, set) -> secret == null ? set : secret);
    environment.compute(SourceSettings.NAME, (key, set) -> name == null ? set : name);
    return SourceSettings.read(new Settings(environment));
  }
}
