package io.tailrace.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.LambdaFunction;
import io.tailrace.testing.LambdaFunction.Outcome;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The jar that is deployed, under AWS's own runtime interface client. */
@EnabledOnOs(OS.LINUX)
class PackagedFunctionIT {
  private static final String HANDLER = KafkaHandler.class.getName();

  @OnEachServer
  void appliesARecordedStream(Server server) {
    Recording recording = new Recording("mysql-crud");
    try (TestDatabase database = server.newDatabase();
        LambdaFunction function = start(database)) {
      for (byte[] event : recording.events(100)) {
        LambdaFunction.Result result = function.invoke(event);
        assertThat(result.outcome()).as(result.body()).isEqualTo(Outcome.SUCCESS);
      }

      recording.assertAppliedTo(database);
      assertThat(function.log().lines().filter(line -> line.startsWith("{\"_aws\""))).hasSize(2);
    }
  }

  @Test
  void loadsClassesBeforeTheSnapshotAndConnectsOnlyAfterIt() throws IOException {
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      // A login of its own tells the function's sessions from those of other tests.
      String login = database.name();
      String url = database.url().replaceFirst("user=\\w+", "user=" + login);
      String sessions = "SELECT pid FROM pg_stat_activity WHERE usename = '" + login + "'";
      database.execute("CREATE USER " + login, "GRANT ALL ON SCHEMA %s TO %1$s".formatted(login));
      try (LambdaFunction function =
          LambdaFunction.start(
              HANDLER,
              Map.of(
                  "AWS_LAMBDA_INITIALIZATION_TYPE", "snap-start",
                  "TAILRACE_DESTINATION_URL", url,
                  "TAILRACE_RULES", "tables: []"))) {
        assertThat(function.log()).containsPattern("Loaded \\d{4} classes before the snapshot");
        assertThat(function.log()).containsPattern("Warmed up on \\d+ made-up records");
        assertThat(database.values(sessions)).isEmpty();
        assertThat(database.values("SELECT to_regclass('tailrace_rejected')")).containsOnlyNulls();

        assertThat(function.invoke(event("kafka-first-row.json")).outcome())
            .isEqualTo(Outcome.SUCCESS);
        assertThat(database.values("SELECT name FROM sample")).containsExactly("suresh");
        assertThat(database.values(sessions)).isNotEmpty();
      } finally {
        database.execute("DROP OWNED BY " + login, "DROP USER " + login);
      }
    }
  }

  @OnEachServer
  void failsInTimeWhileTheTableIsLockedAndSucceedsAfterwards(Server server) throws Exception {
    try (TestDatabase database = server.newDatabase();
        LambdaFunction function = start(database)) {
      function.invoke(event("story/1-insert.json"));
      try (Connection other = database.connect();
          Statement statement = other.createStatement()) {
        other.setAutoCommit(false);
        statement.execute("SELECT * FROM products FOR UPDATE");

        LambdaFunction.Result blocked =
            function.invoke(event("story/5-delete.json"), Duration.ofSeconds(3));

        assertThat(blocked.outcome()).isEqualTo(Outcome.ERROR);
        assertThat(blocked.body()).contains("DeliveryFailed");
      }
      assertThat(function.invoke(event("story/5-delete.json")).outcome())
          .isEqualTo(Outcome.SUCCESS);
      assertThat(database.values("SELECT name FROM products")).containsExactly("Kettle");
      assertThat(database.rows("SELECT * FROM tailrace_rejected")).isEmpty();
    }
  }

  private static LambdaFunction start(TestDatabase database) {
    return LambdaFunction.start(
        HANDLER, Map.of("TAILRACE_DESTINATION_URL", database.url()), "-XX:TieredStopAtLevel=1");
  }

  private static byte[] event(String file) throws IOException {
    return Files.readAllBytes(Repository.file("events/" + file));
  }
}
