package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.BufferedReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
  @TempDir Path temporary;
  private Shell shell;

  @BeforeEach
  void linkToTheLauncher() throws Exception {
    Path folder = Files.createDirectory(temporary.resolve("my work"));
    Files.createSymbolicLink(folder.resolve("tailrace"), Repository.file("tailrace"));
    shell = new Shell(folder);
  }

  @AfterEach
  void unlink() throws Exception {
    Files.delete(shell.folder().resolve("tailrace"));
  }

  @Test
  void theReleaseArchiveRunsTheDemoWhereverItIsUnpacked() throws Exception {
    Cli.Result demo =
        shell.run(
            "tar -xzf '%s'/tailrace-*.tar.gz && tailrace-*/tailrace demo"
                .formatted(Repository.file("functions/cli/target")));

    assertThat(demo.err()).isEmpty();
    assertThat(demo.out())
        .contains("CREATE TABLE", "Sencha")
        .containsPattern("Try: tailrace-.*/tailrace sql");
    assertThat(demo.status()).isZero();
  }

  @Test
  void commitsWhatAPipeHasSentWhileItsWriterIsQuiet() throws Exception {
    String insert =
        """
        {"action":"I","schema":"public","table":"t","pk":[{"name":"id","type":"integer"}],\
        "columns":[{"name":"id","type":"integer","value":7}]}
        """;
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      Process apply =
          shell
              .prepare("exec ./tailrace apply - --to '%s'".formatted(database.url()))
              .redirectInput(ProcessBuilder.Redirect.PIPE)
              .start();
      try (Writer pipe = apply.outputWriter()) {
        pipe.append(insert).flush();
        Instant end = Instant.now().plusSeconds(60);
        while (database.tables().isEmpty() || database.values("SELECT id FROM t").isEmpty()) {
          assertThat(Instant.now()).isBefore(end);
          Thread.sleep(50);
        }
      }
      assertThat(apply.waitFor()).isZero();
      assertThat(database.values("SELECT id FROM t")).containsExactly("7");
    }
  }

  @Test
  void passesJavaOptionsOn() throws Exception {
    Cli.Result result =
        shell.run("JAVA_OPTS='-XX:+UseG1GC -XshowSettings:vm -Xmx96m' ./tailrace -V");

    assertThat(result.out()).startsWith("tailrace ");
    assertThat(result.err()).contains("96.00M");
  }

  @Test
  void commandsShareTheEmbeddedDatabaseWhichStopsWhenTheLastIsKilled() throws Exception {
    Process first =
        shell
            .prepare(
                "exec ./tailrace sql 'CREATE TABLE t AS SELECT 7 AS n' 'SELECT pg_sleep(100)' 2>&1")
            .start();
    try (BufferedReader output = first.inputReader()) {
      assertThat(output.readLine()).startsWith("OK");
      Path pidFile = shell.folder().resolve(".tailrace/postgres/data/postmaster.pid");
      ProcessHandle server =
          ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).get(0))).orElseThrow();

      assertThat(shell.run("./tailrace sql 'TABLE t'").out()).contains("7");
      assertThat(server.isAlive()).isTrue();

      first.destroyForcibly();
      server.onExit().get(30, TimeUnit.SECONDS);
      assertThat(shell.run("./tailrace sql 'TABLE t'").out()).contains("7");
      assertThat(pidFile).doesNotExist();
    } finally {
      first.destroyForcibly();
    }
  }
}
