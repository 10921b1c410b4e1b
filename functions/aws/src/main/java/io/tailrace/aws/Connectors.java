package io.tailrace.aws;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.connect.JdbcUrl;
import io.tailrace.sql.connect.SecretConnector;
import io.tailrace.sql.connect.Trust;
import io.tailrace.sql.connect.UrlConnector;
import org.jspecify.annotations.Nullable;

/** Makes connectors that take logins from Secrets Manager and trust the CA bundle. */
public final class Connectors {
  public static final String DESTINATION_URL = "TAILRACE_DESTINATION_URL";
  public static final String DESTINATION_SECRET = "TAILRACE_DESTINATION_SECRET";

  private final Settings settings;

  public Connectors(Settings settings) {
    this.settings = settings;
  }

  public boolean hasDestination() {
    return settings
        .optional(DESTINATION_URL)
        .or(() -> settings.optional(DESTINATION_SECRET))
        .isPresent();
  }

  public Connector destination() {
    if (!hasDestination()) {
      throw new InvalidSetting(
          "There is no destination. Set %s to a JDBC URL, %s to a secret, or both."
              .formatted(DESTINATION_URL, DESTINATION_SECRET));
    }
    Connector destination =
        of(
            settings.optional(DESTINATION_URL).orElse(null),
            settings.optional(DESTINATION_SECRET).orElse(null));
    JdbcUrl url = JdbcUrl.parse(destination.url());
    if (url.driver() == JdbcUrl.Driver.MYSQL && url.database().isEmpty()) {
      throw new InvalidSetting(
          "The destination names no database. Add one to its URL, as in %swarehouse."
              .formatted(url));
    }
    return destination;
  }

  /** At least one of the two must be given. */
  public Connector of(@Nullable String url, @Nullable String secretId) {
    Trust trust =
        new SettingFiles(settings)
            .caBundle()
            .map(Trust::publicRootsAnd)
            .orElse(Trust.publicRoots());
    JdbcUrl parsed = url == null ? null : JdbcUrl.parse(url);
    if (secretId != null) {
      return new SecretConnector(parsed, () -> new Secrets(settings).read(secretId), trust);
    }
    if (parsed == null) {
      throw new InvalidSetting("A database needs a JDBC URL, a secret, or both.");
    }
    return new UrlConnector(parsed, trust);
  }
}
