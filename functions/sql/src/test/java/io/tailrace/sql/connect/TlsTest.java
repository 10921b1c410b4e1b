package io.tailrace.sql.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.testing.EmbeddedServer;
import io.tailrace.testing.SelfSigned;
import io.tailrace.testing.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TlsTest {
  // Short spellings of 127.0.0.1. They stay on this machine, yet count as other hosts.
  private static final String CERTIFIED_NAME = "127.1";
  private static final String OTHER_NAME = "127.0.1";

  @TempDir static Path folder;
  private static Path certificate;
  private static Path key;

  @BeforeAll
  static void makeCertificate() throws Exception {
    char[] password = SelfSigned.PASSWORD.toCharArray();
    KeyStore store = SelfSigned.create(CERTIFIED_NAME, folder);
    certificate = writePem("CERTIFICATE", store.getCertificate(SelfSigned.ALIAS).getEncoded());
    key = writePem("PRIVATE KEY", store.getKey(SelfSigned.ALIAS, password).getEncoded());
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "POSTGRES"})
  void connectsOnlyToTheServerThatTheBundleVouchesFor(Server kind) throws Exception {
    List<String> settings =
        kind == Server.POSTGRES
            ? List.of("ssl=on", "ssl_cert_file=" + certificate, "ssl_key_file=" + key)
            : List.of("ssl-cert=" + certificate, "ssl-key=" + key);
    String savedOnWindows = "\uFEFF" + Files.readString(certificate).replace("\n", "\r\n");
    Trust bundle = Trust.publicRootsAnd(savedOnWindows.getBytes(UTF_8));
    try (EmbeddedServer server = EmbeddedServer.start(kind, settings)) {
      String certified = server.url().replace("127.0.0.1", CERTIFIED_NAME);
      String unverified = kind == Server.POSTGRES ? "&sslmode=require" : "&sslMode=REQUIRED";

      assertThat(tlsVersion(certified, bundle)).startsWith("TLS");
      assertRefused(certified, Trust.publicRoots());
      assertRefused(server.url().replace("127.0.0.1", OTHER_NAME), bundle);
      assertThat(tlsVersion(certified + unverified, Trust.publicRoots())).startsWith("TLS");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "POSTGRES"})
  void refusesAServerThatWasGivenNoCertificate(Server server) {
    assertRefused(
        server.url().replaceFirst("127.0.0.1|localhost", CERTIFIED_NAME), Trust.publicRoots());
  }

  @Test
  void refusesABundleThatHoldsNoCertificate() {
    assertThatThrownBy(() -> Trust.publicRootsAnd("<html>".getBytes(UTF_8)))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("PEM");
  }

  private static void assertRefused(String url, Trust trust) {
    assertThatThrownBy(() -> tlsVersion(url, trust))
        .isInstanceOf(SQLNonTransientConnectionException.class)
        .hasMessageContaining("TAILRACE_CA_BUNDLE");
  }

  private static String tlsVersion(String url, Trust trust) throws SQLException {
    String query =
        url.startsWith("jdbc:mysql")
            ? "SHOW STATUS LIKE 'Ssl_version'"
            : "SELECT ssl, version FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    try (Connection connection =
            new UrlConnector(JdbcUrl.parse(url), trust).open(new Properties());
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getString(2);
    }
  }

  private static Path writePem(String label, byte[] content) throws Exception {
    Path file = folder.resolve(label.replace(' ', '-'));
    String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, base64, label));
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }
}
