package io.tailrace.sql.postgres;

import static io.tailrace.sql.dialect.JdbcDriver.parameter;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tailrace.sql.dialect.JdbcDriver;
import io.tailrace.sql.dialect.SocketWatch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import javax.net.SocketFactory;

/** The PostgreSQL JDBC driver. */
public final class PostgresDriver implements JdbcDriver {
  /** The driver makes this by its name, and connects the sockets itself. */
  public static class Sockets extends SocketFactory {
    @Override
    public Socket createSocket() {
      return SocketWatch.newSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
      return new Socket(host, port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort)
        throws IOException {
      return new Socket(host, port, local, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
      return new Socket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
        throws IOException {
      return new Socket(host, port, local, localPort);
    }
  }

  @Override
  public boolean serves(String engine) {
    return engine.contains("postgres");
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("socketFactory", Sockets.class.getName());
  }

  @Override
  public Map<String, String> tls(
      Map<String, String> parameters, boolean loopback, Supplier<Map<String, String>> authorities) {
    String mode = mode(parameters, loopback);
    Map<String, String> settings = new HashMap<>(Map.of("sslmode", mode));
    if (mode.startsWith("verify") && !parameters.containsKey("sslrootcert")) {
      settings.putAll(authorities.get());
    }
    return settings;
  }

  private static String mode(Map<String, String> url, boolean loopback) {
    String mode = parameter(url, "sslmode");
    if (!mode.isEmpty()) {
      return mode;
    }
    return switch (parameter(url, "ssl")) {
      case "false" -> "prefer";
      case "true" -> "verify-full";
      default -> loopback ? "prefer" : "verify-full";
    };
  }

  @Override
  public Map<String, String> trust(List<Certificate> authorities, Path file)
      throws IOException, GeneralSecurityException {
    StringBuilder pem = new StringBuilder();
    for (Certificate authority : authorities) {
      pem.append("-----BEGIN CERTIFICATE-----\n")
          .append(Base64.getMimeEncoder().encodeToString(authority.getEncoded()))
          .append("\n-----END CERTIFICATE-----\n");
    }
    Files.writeString(file, pem, US_ASCII);
    return Map.of("sslrootcert", file.toString());
  }

  @Override
  public String unverifiedTls() {
    return "sslmode=prefer";
  }

  @Override
  public Connection connect(String address, Properties properties) throws SQLException {
    // With this the driver would log in on another thread, whose socket nothing watches.
    properties.setProperty("loginTimeout", "0");
    return new org.postgresql.Driver().connect(address, properties);
  }
}
