package io.tailrace.sql.dialect;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;

/** What it takes to reach one kind of database through its driver. */
public interface JdbcDriver {
  /** Whether the {@code engine} of an RDS secret, in lower case, is of this kind. */
  boolean serves(String engine);

  /** The properties that hold unless the URL has its own. */
  Map<String, String> defaults();

  /**
   * The properties that verify every server but this machine, unless the URL asks for less.
   *
   * @param parameters the URL's own
   * @param authorities gives the properties from {@link #trust}, and is asked only if need be
   */
  Map<String, String> tls(
      Map<String, String> parameters, boolean loopback, Supplier<Map<String, String>> authorities);

  /** Writes the authorities to the file, and returns the properties that point at it. */
  Map<String, String> trust(List<Certificate> authorities, Path file)
      throws IOException, GeneralSecurityException;

  /** The URL parameter with which a server need not prove its name. */
  String unverifiedTls();

  Connection connect(String address, Properties properties) throws SQLException;

  /** Whether a failed login may come from an unknown user, although the error does not say so. */
  default boolean hidesUnknownUser(SQLException failure) {
    return false;
  }

  /** A parameter's value in lower case, however its name is spelled, or empty. */
  static String parameter(Map<String, String> parameters, String name) {
    return parameters.entrySet().stream()
        .filter(parameter -> parameter.getKey().equalsIgnoreCase(name))
        .map(parameter -> parameter.getValue().toLowerCase(Locale.ROOT))
        .findFirst()
        .orElse("");
  }
}
