package io.tailrace.sql.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tailrace.config.InvalidSetting;
import io.tailrace.sql.dialect.JdbcDriver;
import io.tailrace.sql.mysql.MySqlDriver;
import io.tailrace.sql.postgres.PostgresDriver;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A database URL in parts. Both drivers log or quote a URL that they cannot read, password and all,
 * so they are handed only its {@link #address()}.
 *
 * @param hosts {@code host[:port]}, several of them with commas, or empty for this machine
 * @param parameters the driver's properties, the login among them
 */
public record JdbcUrl(
    Driver driver, String hosts, String database, Map<String, String> parameters) {
  /** The drivers, named as in a URL. */
  public enum Driver {
    MYSQL,
    POSTGRESQL;

    JdbcDriver jdbc() {
      return switch (this) {
        case MYSQL -> new MySqlDriver();
        case POSTGRESQL -> new PostgresDriver();
      };
    }
  }

  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:jdbc:)?(?<scheme>mysql|mariadb|postgres|postgresql)://"
              + "(?:(?<user>[^:@/?]*)(?::(?<password>[^@/?]*))?@)?"
              + "(?<hosts>(?:%s(?:,%s){0,20})?)".formatted(HOST, HOST)
              + "(?:/(?<database>[^?/@;&=]*))?(?:\\?(?<query>.*))?");
  private static final Pattern MISPLACED_PASSWORD = Pattern.compile("(?i)[;,?\\s](password|pwd)=");
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(|localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");

  /** Also reads {@code jdbc:mariadb:} URLs and the {@code postgres://user:password@host} form. */
  public static JdbcUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw malformed();
    }
    Map<String, String> parameters = new TreeMap<>();
    for (String part : new String[] {"user", "password"}) {
      if (url.group(part) != null) {
        parameters.put(part, decode(url.group(part).replace("+", "%2B")));
      }
    }
    if (url.group("query") != null) {
      Arrays.stream(url.group("query").split("&"))
          .filter(pair -> !pair.isEmpty())
          .map(pair -> pair.split("=", 2))
          .forEach(pair -> parameters.put(pair[0], pair.length == 2 ? decode(pair[1]) : ""));
    }
    // The server would take the password for part of a name, and write it in its own log.
    if (parameters.entrySet().stream()
        .filter(parameter -> !parameter.getKey().matches("(?i)\\w*password\\d?"))
        .anyMatch(parameter -> MISPLACED_PASSWORD.matcher(parameter.toString()).find())) {
      throw new InvalidSetting(
          "The database URL has its password inside another parameter. Put & between parameters,"
              + " as in ?user=name&password=...");
    }
    return new JdbcUrl(
        url.group("scheme").toLowerCase(Locale.ROOT).startsWith("postgres")
            ? Driver.POSTGRESQL
            : Driver.MYSQL,
        url.group("hosts"),
        url.group("database") == null ? "" : decode(url.group("database")),
        parameters);
  }

  /** The URL without its parameters, which is safe to show. */
  public String address() {
    return "jdbc:%s://%s/%s"
        .formatted(
            driver.name().toLowerCase(Locale.ROOT),
            hosts.isEmpty() ? "localhost" : hosts,
            URLEncoder.encode(database, UTF_8));
  }

  /** The whole URL, with its password. */
  String withParameters() {
    return parameters.isEmpty()
        ? address()
        : parameters.entrySet().stream()
            .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
            .collect(joining("&", address() + "?", ""));
  }

  /** The driver properties that protect the connection, to add to the URL's own. */
  Map<String, String> tls(Trust trust) {
    return driver.jdbc().tls(parameters, isLoopback(), () -> trust.propertiesFor(driver));
  }

  /** Judged by spelling alone: a name that resolves to this machine today may not tomorrow. */
  boolean isLoopback() {
    // The drivers let a parameter replace the host.
    return parameters.keySet().stream().noneMatch(name -> name.matches("(?i)(pg)?host"))
        && Arrays.stream(hosts.split(",")).allMatch(LOOPBACK.asMatchPredicate());
  }

  @Override
  public String toString() {
    return address();
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static InvalidSetting malformed() {
    return new InvalidSetting(
        "The database URL is not of the form jdbc:postgresql://host:5432/database?user=name"
            + "&password=..., or the same with jdbc:mysql: or jdbc:mariadb:. Percent-encode any"
            + " of % & + @ / ? in a login.");
  }
}
