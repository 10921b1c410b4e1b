package io.tailrace.testing;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The database servers that tests run on. Each is found through its {@code TAILRACE_TEST_*_URL}
 * variable. Without one, MariaDB and PostgreSQL are started once per JVM, and MySQL is left out.
 */
public enum Server {
  MYSQL,
  MARIADB,
  POSTGRES;

  private static final Map<Server, String> EMBEDDED_URLS = new ConcurrentHashMap<>();

  /**
   * For {@code @MethodSource("io.tailrace.testing.Server#available")}; see {@link OnEachServer}.
   */
  public static List<Server> available() {
    return Arrays.stream(values())
        .filter(server -> server != MYSQL || server.configuredUrl() != null)
        .toList();
  }

  /** MySQL if there is one, else MariaDB: for tests that need only one of the two. */
  public static Server mysqlFamily() {
    return available().get(0);
  }

  /** An empty database (on PostgreSQL, an empty schema) that closing drops. */
  public TestDatabase newDatabase() {
    return new TestDatabase(this);
  }

  /** The server's URL, with an administrator's login. */
  public String url() {
    String configured = configuredUrl();
    return configured != null
        ? configured
        : EMBEDDED_URLS.computeIfAbsent(this, kind -> EmbeddedServer.start(kind, List.of()).url());
  }

  /** The same URL, leading to another of the server's databases. */
  public String url(String database) {
    return url().replaceFirst("(//[^/?]+)[^?]*", "$1/" + database);
  }

  private @Nullable String configuredUrl() {
    String value = System.getenv("TAILRACE_TEST_" + name() + "_URL");
    return value == null || value.isBlank() ? null : value;
  }
}
