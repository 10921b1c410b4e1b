package io.tailrace.sql.mysql;

import static io.tailrace.sql.dialect.JdbcDriver.parameter;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import io.tailrace.config.InvalidSetting;
import io.tailrace.sql.dialect.JdbcDriver;
import io.tailrace.sql.dialect.SocketWatch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;

/** Connector/J, which serves MariaDB too. */
public final class MySqlDriver implements JdbcDriver {
  private static final int PLUGIN_NOT_LOADED = 1524;

  /** A key store must have one, though it holds nothing secret. */
  private static final String STORE_PASSWORD = "public";

  /** The driver makes this by its name. */
  public static final class Sockets extends StandardSocketFactory {
    @Override
    protected Socket createSocket(PropertySet properties) {
      return SocketWatch.newSocket();
    }
  }

  @Override
  public boolean serves(String engine) {
    return engine.matches(".*(mysql|mariadb|aurora)");
  }

  @Override
  public Map<String, String> defaults() {
    // Without a timeout, a host that is down would keep the driver from trying the next.
    return Map.of("connectTimeout", "10000", "socketFactory", Sockets.class.getName());
  }

  @Override
  public Map<String, String> tls(
      Map<String, String> parameters, boolean loopback, Supplier<Map<String, String>> authorities) {
    String mode = mode(parameters, loopback);
    Map<String, String> settings = new HashMap<>(Map.of("sslMode", mode));
    if (mode.startsWith("verify") && !parameters.containsKey("trustCertificateKeyStoreUrl")) {
      settings.putAll(authorities.get());
    }
    return settings;
  }

  /** MariaDB's spellings count too, since its URLs go through the same driver. */
  private static String mode(Map<String, String> url, boolean loopback) {
    String mode = parameter(url, "sslMode").replace('-', '_');
    return switch (mode) {
      case "" -> olderMode(url, loopback);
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

  private static String olderMode(Map<String, String> url, boolean loopback) {
    if (parameter(url, "useSSL").equals("false")) {
      return "disabled";
    }
    return switch (parameter(url, "verifyServerCertificate")) {
      case "false" -> "required";
      case "true" -> "verify_identity";
      default -> {
        if (!loopback) {
          yield "verify_identity";
        }
        yield parameter(url, "requireSSL").equals("true") ? "required" : "preferred";
      }
    };
  }

  @Override
  public Map<String, String> trust(List<Certificate> authorities, Path file)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate authority : authorities) {
      store.setCertificateEntry("authority" + store.size(), authority);
    }
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, STORE_PASSWORD.toCharArray());
    }
    return Map.of(
        "trustCertificateKeyStoreUrl",
        file.toUri().toString(),
        "trustCertificateKeyStoreType",
        "JKS",
        "trustCertificateKeyStorePassword",
        STORE_PASSWORD);
  }

  @Override
  public String unverifiedTls() {
    return "sslMode=PREFERRED";
  }

  @Override
  public Connection connect(String address, Properties properties) throws SQLException {
    return new com.mysql.cj.jdbc.NonRegisteringDriver().connect(address, properties);
  }

  /** MySQL 8.4 hides an unknown user behind a random login plugin, which may be switched off. */
  @Override
  public boolean hidesUnknownUser(SQLException failure) {
    return failure.getErrorCode() == PLUGIN_NOT_LOADED;
  }
}
