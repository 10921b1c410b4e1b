package io.tailrace.aws;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.source.Source;

/** The settings that name a source to be read directly. */
public final class SourceSettings {
  public static final String URL = "TAILRACE_SOURCE_URL";
  public static final String SECRET = "TAILRACE_SOURCE_SECRET";
  public static final String NAME = "TAILRACE_SOURCE_NAME";

  private SourceSettings() {}

  public static Source read(Settings settings) {
    String url = settings.optional(URL).orElse(null);
    String secret = settings.optional(SECRET).orElse(null);
    if (url == null && secret == null) {
      throw new InvalidSetting(
          "There is no source. Set %s (or --source) to a JDBC URL, %s to a secret, or both."
              .formatted(URL, SECRET));
    }
    return new Source(new Connectors(settings).of(url, secret), settings.optional(NAME).orElse(""));
  }
}
