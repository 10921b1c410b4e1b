package io.tailrace.cli;

import io.tailrace.aws.SettingFiles;
import io.tailrace.config.Settings;
import io.tailrace.rules.Rules;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A mixin for {@code --rules}. */
public final class RulesOption {
  @Option(
      names = "--rules",
      paramLabel = "FILE",
      description = "A rules file, s3:// URI or inline YAML. Default: TAILRACE_RULES.")
  private @Nullable String source;

  @Mixin private Terminal terminal;

  public Rules load() {
    return new SettingFiles(new Settings(environment())).rules();
  }

  /** A copy of the environment, with the option in place of its variable. */
  Map<String, String> environment() {
    Map<String, String> environment = terminal.environment();
    if (source != null) {
      environment.put("TAILRACE_RULES", source);
    }
    return environment;
  }
}
