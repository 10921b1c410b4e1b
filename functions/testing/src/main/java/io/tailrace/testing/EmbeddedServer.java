package io.tailrace.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** A throwaway MariaDB or PostgreSQL on loopback, which stops with the JVM at the latest. */
public final class EmbeddedServer implements AutoCloseable {
  private final String url;
  private final Closeable process;

  private EmbeddedServer(String url, Closeable process) {
    this.url = url;
    this.process = process;
  }

  /** Starts a server with these extra settings, each written {@code name=value}. */
  public static EmbeddedServer start(Server kind, List<String> settings) {
    try {
      return switch (kind) {
        case MARIADB -> mariaDb(settings);
        case POSTGRES -> postgres(settings);
        case MYSQL -> throw new IllegalArgumentException("Set TAILRACE_TEST_MYSQL_URL for MySQL.");
      };
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot start an embedded %s: %s".formatted(kind, e.getCause()), e);
    }
  }

  /** The URL, with an administrator's login. */
  public String url() {
    return url;
  }

  @Override
  public void close() throws IOException {
    process.close();
  }

  private static EmbeddedServer mariaDb(List<String> settings) throws IOException {
    EmbeddedMariaDb server = EmbeddedMariaDb.launch(settings);
    return new EmbeddedServer(
        "jdbc:mysql://127.0.0.1:%d/?user=root".formatted(server.getConfiguration().getPort()),
        server::remove);
  }

  private static EmbeddedServer postgres(List<String> settings) throws IOException {
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setPGStartupWait(Duration.ofMinutes(1))
            // The default folder belongs to whichever user ran tests on this machine first.
            .setOverrideWorkingDirectory(
                Repository.file("functions/testing/target/postgres").toFile())
            .setLocaleConfig("locale", "C")
            .setServerConfig("listen_addresses", "127.0.0.1");
    for (String setting : settings) {
      String[] nameAndValue = setting.split("=", 2);
      builder.setServerConfig(nameAndValue[0], nameAndValue[1]);
    }
    EmbeddedPostgres server = builder.start();
    return new EmbeddedServer(
        "jdbc:postgresql://127.0.0.1:%d/postgres?user=postgres".formatted(server.getPort()),
        server);
  }
}
