package io.tailrace.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.broker.Broker;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.file.PathUtils;

/** MySQL 8.4 or PostgreSQL with its log on, run by {@code .ci/server} so that it can be crashed. */
public final class PrivateServer implements AutoCloseable {
  public final Server kind;
  final int port = Broker.freePort();

  private final Path folder = Files.createTempDirectory("tailrace-server");
  private final List<String> options;
  private String url = "";

  public PrivateServer(Server kind, String... options) throws IOException {
    this.kind = kind;
    this.options = List.of(options);
    start();
  }

  public String name() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  String user() {
    return kind == Server.POSTGRES ? "postgres" : "root";
  }

  public String url(String database) {
    return url.replaceFirst("/\\w*\\?", "/" + database + "?");
  }

  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(url(database));
  }

  public void create(String database) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + database);
    }
  }

  public void crashAndRestart() throws IOException {
    script("crash", List.of());
    start();
  }

  @Override
  public void close() throws IOException {
    script("crash", List.of());
    PathUtils.deleteDirectory(folder);
  }

  private void start() throws IOException {
    String option =
        kind == Server.POSTGRES ? "--wal_level=logical" : "--character-set-server=utf8mb4";
    List<String> arguments = new ArrayList<>(List.of(String.valueOf(port), option));
    arguments.addAll(options);
    url = script("start", arguments);
  }

  private String script(String action, List<String> arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Repository.file(".ci/server").toString(), action, name(), folder.toString()));
    command.addAll(arguments);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output.substring(output.lastIndexOf('\n') + 1);
  }
}
