package io.tailrace.sql.connect;

import io.tailrace.config.InvalidSetting;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Verifies every server but this machine, unless the URL asks for less. */
final class TlsSettings {
  private TlsSettings() {}

  /** The driver properties to add to the URL's own. */
  static Map<String, String> of(JdbcUrl url, Trust trust) {
    return switch (url.driver()) {
      case POSTGRESQL -> settings(url, trust, "sslmode", postgresMode(url), "sslrootcert");
      case MYSQL -> settings(url, trust, "sslMode", mySqlMode(url), "trustCertificateKeyStoreUrl");
    };
  }

  private static Map<String, String> settings(
      JdbcUrl url, Trust trust, String modeProperty, String mode, String rootsProperty) {
    Map<String, String> settings = new HashMap<>(Map.of(modeProperty, mode));
    if (mode.startsWith("verify") && !url.parameters().containsKey(rootsProperty)) {
      settings.putAll(trust.propertiesFor(url.driver()));
    }
    return settings;
  }

  private static String postgresMode(JdbcUrl url) {
    String mode = parameter(url, "sslmode");
    if (!mode.isEmpty()) {
      return mode;
    }
    return switch (parameter(url, "ssl")) {
      case "false" -> "prefer";
      case "true" -> "verify-full";
      default -> url.isLoopback() ? "prefer" : "verify-full";
    };
  }

  /** MariaDB's spellings count too, since its URLs go through the same driver. */
  private static String mySqlMode(JdbcUrl url) {
    String mode = parameter(url, "sslMode").replace('-', '_');
    return switch (mode) {
      case "" -> olderMySqlMode(url);
      case "disable" -> "disabled";
      case "trust" -> "required";
      case "verify_full" -> "verify_identity";
      case "disabled", "preferred", "required", "verify_ca", "verify_identity" -> mode;
      default ->
          throw new InvalidSetting(
              "The URL's sslMode must be VERIFY_IDENTITY, VERIFY_CA, REQUIRED, PREFERRED or"
                  + " DISABLED.");
    };
  }

  private static String olderMySqlMode(JdbcUrl url) {
    if (parameter(url, "useSSL").equals("false")) {
      return "disabled";
    }
    return switch (parameter(url, "verifyServerCertificate")) {
      case "false" -> "required";
      case "true" -> "verify_identity";
      default -> {
        if (!url.isLoopback()) {
          yield "verify_identity";
        }
        yield parameter(url, "requireSSL").equals("true") ? "required" : "preferred";
      }
    };
  }

  private static String parameter(JdbcUrl url, String name) {
    return url.parameters().entrySet().stream()
        .filter(parameter -> parameter.getKey().equalsIgnoreCase(name))
        .map(parameter -> parameter.getValue().toLowerCase(Locale.ROOT))
        .findFirst()
        .orElse("");
  }
}
