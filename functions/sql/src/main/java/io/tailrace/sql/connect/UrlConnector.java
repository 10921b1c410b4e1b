package io.tailrace.sql.connect;

import io.tailrace.sql.dialect.JdbcDriver;
import io.tailrace.sql.dialect.SocketWatch;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.Properties;

/** Connects with the login that the URL carries. */
public final class UrlConnector implements Connector {

  private static final String LOGIN_REFUSED = "28000";

  private final JdbcUrl url;
  private final Trust trust;

  public UrlConnector(JdbcUrl url, Trust trust) {
    this.url = url;
    this.trust = trust;
  }

  @Override
  public String url() {
    return url.withParameters();
  }

  @Override
  public Connection open(Properties tuning) throws SQLException {
    Properties properties = new Properties();
    JdbcDriver driver = url.driver().jdbc();
    properties.putAll(driver.defaults());
    properties.putAll(url.parameters());
    properties.putAll(url.tls(trust));
    // Exact values depend on the tuning, so a URL copied from elsewhere cannot undo it.
    properties.putAll(tuning);
    try {
      // Asking DriverManager would load both drivers on every cold start.
      return SocketWatch.loggingIn(() -> driver.connect(url.address(), properties));
    } catch (SQLException e) {
      throw explained(e);
    }
  }

  /** No row has been sent and the driver never saw a password in a URL, so its words are safe. */
  private SQLException explained(SQLException failure) {
    Throwable root = failure;
    boolean distrusted = isAboutTls(failure);
    while (root.getCause() != null) {
      root = root.getCause();
      distrusted |= root instanceof CertificateException || isAboutTls(root);
    }
    String reason =
        root instanceof UnknownHostException
            ? "the host name is unknown"
            : String.valueOf(root.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceAll("\\.$", "");
    String message = "Cannot connect to %s: %s.".formatted(url, reason);
    if (url.driver().jdbc().hidesUnknownUser(failure)) {
      String advice = " The user %s may not exist.".formatted(url.parameters().get("user"));
      return new SQLException(message + advice, LOGIN_REFUSED, failure.getErrorCode());
    }
    if (distrusted) {
      return new SQLNonTransientConnectionException(message + tlsAdvice(), failure.getSQLState());
    }
    return new SQLException(message, failure.getSQLState(), failure.getErrorCode());
  }

  private static boolean isAboutTls(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    return List.of("does not support SSL", "not provided by server", "could not be verified")
        .stream()
        .anyMatch(message::contains);
  }

  private String tlsAdvice() {
    return " The server must prove its name by TLS. Set TAILRACE_CA_BUNDLE to its authority's PEM"
        + " file (for RDS, global-bundle.pem). On a network you trust, add "
        + url.driver().jdbc().unverifiedTls()
        + " to the URL instead.";
  }
}
