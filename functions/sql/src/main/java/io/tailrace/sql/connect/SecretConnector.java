package io.tailrace.sql.connect;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Takes the login from a secret in the JSON form that RDS uses, and reads it again when the server
 * refuses it. The secret also fills in whichever of driver, host and database the URL leaves out.
 */
public final class SecretConnector implements Connector {
  private static final String LOGIN_REFUSED_CLASS = "28";

  private final @Nullable JdbcUrl given;
  private final Supplier<String> secret;
  private final Trust trust;
  private @Nullable Connector current;

  public SecretConnector(@Nullable JdbcUrl given, Supplier<String> secret, Trust trust) {
    this.given = given;
    this.secret = secret;
    this.trust = trust;
  }

  @Override
  public String url() {
    return current().url();
  }

  @Override
  public Connection open(Properties tuning) throws SQLException {
    try {
      return current().open(tuning);
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).startsWith(LOGIN_REFUSED_CLASS)) {
        throw e;
      }
      return readSecret().open(tuning);
    }
  }

  private synchronized Connector current() {
    return current != null ? current : readSecret();
  }

  private synchronized Connector readSecret() {
    JsonNode fields = parse(secret.get());
    JdbcUrl base = given != null ? given : new JdbcUrl(driver(fields), "", "", Map.of());
    Map<String, String> parameters = new TreeMap<>(base.parameters());
    parameters.put("user", required(fields, "username"));
    parameters.put("password", required(fields, "password"));
    current =
        new UrlConnector(
            new JdbcUrl(
                base.driver(),
                base.hosts().isEmpty() ? host(fields) : base.hosts(),
                base.database().isEmpty() ? optional(fields, "dbname") : base.database(),
                parameters),
            trust);
    return current;
  }

  private static JsonNode parse(String secret) {
    try {
      return Json.MAPPER.readTree(secret);
    } catch (JacksonException e) {
      throw new InvalidSetting(
          "The database's secret must be JSON with the keys username and password.");
    }
  }

  private static JdbcUrl.Driver driver(JsonNode fields) {
    String engine = required(fields, "engine").toLowerCase(Locale.ROOT);
    return Arrays.stream(JdbcUrl.Driver.values())
        .filter(driver -> driver.jdbc().serves(engine))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidSetting(
                    "The engine in the database's secret is not mysql or postgres."));
  }

  private static String host(JsonNode fields) {
    String port = optional(fields, "port");
    return required(fields, "host") + (port.isEmpty() ? "" : ":" + port);
  }

  private static String required(JsonNode fields, String key) {
    if (!fields.hasNonNull(key)) {
      throw new InvalidSetting(
          ("The database's secret has no key \"%s\". It needs username and password, and also"
                  + " engine and host unless a URL is set.")
              .formatted(key));
    }
    return optional(fields, key);
  }

  private static String optional(JsonNode fields, String key) {
    return fields.hasNonNull(key) ? fields.get(key).asString("") : "";
  }
}
