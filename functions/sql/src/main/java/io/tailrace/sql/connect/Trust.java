package io.tailrace.sql.connect;

import io.tailrace.config.InvalidSetting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.commons.io.input.BOMInputStream;

/**
 * The authorities that may vouch for a database server: the JVM's, which RDS Proxy needs, and those
 * of a bundle, which RDS needs. Each driver reads them from a file in a format of its own.
 */
public final class Trust {
  private static final Trust PUBLIC_ROOTS = new Trust(List.of());

  private final List<Certificate> bundle;
  private final Map<JdbcUrl.Driver, Map<String, String>> written = new ConcurrentHashMap<>();

  private Trust(List<Certificate> bundle) {
    this.bundle = bundle;
  }

  public static Trust publicRoots() {
    return PUBLIC_ROOTS;
  }

  public static Trust publicRootsAnd(byte[] pem) {
    try {
      List<Certificate> bundle =
          List.copyOf(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(
                      BOMInputStream.builder()
                          .setInputStream(new ByteArrayInputStream(pem))
                          .get()));
      if (bundle.isEmpty()) {
        throw new CertificateException("it is empty");
      }
      return new Trust(bundle);
    } catch (CertificateException | IOException e) {
      throw new InvalidSetting(
          "TAILRACE_CA_BUNDLE must name a file of PEM certificates: " + e.getMessage());
    }
  }

  /** The properties that point a driver at these authorities. */
  Map<String, String> propertiesFor(JdbcUrl.Driver driver) {
    return written.computeIfAbsent(driver, this::write);
  }

  private Map<String, String> write(JdbcUrl.Driver driver) {
    try {
      Path file = Files.createTempFile("tailrace-trust", null);
      file.toFile().deleteOnExit();
      return driver.jdbc().trust(authorities(), file);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write the trusted certificates to a file", e);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot read the JVM's trusted certificates", e);
    }
  }

  public List<Certificate> authorities() throws GeneralSecurityException {
    TrustManagerFactory jvm =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    jvm.init((KeyStore) null);
    List<Certificate> authorities = new ArrayList<>(bundle);
    authorities.addAll(
        List.of(((X509TrustManager) jvm.getTrustManagers()[0]).getAcceptedIssuers()));
    return authorities;
  }
}
