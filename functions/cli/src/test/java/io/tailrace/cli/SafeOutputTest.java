package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SafeOutputTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://127.0.0.1:1/shop?user=u&password=hunter2",
        "jdbc:mysql://127.0.0.1:1/shop?user=u;password=hunter2",
        "jdbc:mysql://127.0.0.1:1/shop?password=it's a hunter2&user=u",
        "postgres://u:p@ss/hunter2@127.0.0.1:1/shop",
        "u:hunter2@127.0.0.1",
        "Server=127.0.0.1;Uid=u;Pwd=hunter2;",
        "{\"username\": \"u\", \"password\": \"hunter2\"}"
      })
  void aLoginInTheWrongPlaceIsNotRepeated(String login) {
    for (List<String> arguments :
        List.of(
            List.of(login),
            List.of("apply", login),
            List.of("status", "--rules", login),
            List.of("status", "--to", login),
            List.of("status", "--format", login),
            List.of("spectrum", "--from", login))) {
      Cli.Result result = new Cli(folder).with("TAILRACE_DEBUG", "1").run(arguments.toArray());

      assertThat(result.status()).as("%s", arguments).isNotZero();
      assertThat(result.out() + result.err()).isNotBlank().doesNotContain("hunter2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"app", "shop", "admin", "secret"})
  void aPasswordThatStartsWithAnotherIsHiddenWhole(String shorter) {
    String url = "jdbc:postgresql://127.0.0.1:1/shop?user=u&password=" + shorter;

    Cli.Result result = new Cli(folder).with("TAILRACE_SOURCE_URL", url).run(url + "hunter2");

    assertThat(result.err()).contains("password=***").doesNotContain("hunter2");
  }

  @Test
  void valuesStayAsTheyAreAndJsonMeansTheSame() {
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      String query = "SELECT 'password=x a:b@c' || chr(155) || chr(8238) AS v";
      Cli.Result result =
          new Cli(folder).run("sql", "--to", database.url(), "--format=json", query);

      assertThat(result.out()).doesNotContain("\u009b", "\u202e");
      assertThat(result.json().at("/0/v").asString()).isEqualTo("password=x a:b@c\u009b\u202e");
    }
  }

  @Test
  void captureChangesShowsNoHiddenValue() {
    String table = "CREATE TABLE people (id int PRIMARY KEY, email text, profile json, city text)";
    try (Copying pair = new Copying(folder, Server.POSTGRES, table)) {
      pair.succeed("capture", "install", "people");
      pair.source.execute(
          "INSERT INTO people VALUES (1, 'secret', '{\"ssn\": \"secret\"}', 'Oslo')");

      for (String rule :
          List.of(
              "{source: people, mask: {EMAIL: hash, profile.ssn: redact}}",
              "{source: people, exclude_columns: [email, profile]}",
              "{source: people, include_columns: [city]}",
              "{source: peeple, mask: {email: redact, profile: redact}}")) {
        assertThat(pair.rule(rule).succeed("capture", "changes", "--format=json").out())
            .contains("Oslo")
            .doesNotContain("secret");
      }
      for (String rule :
          List.of("{source: people, exclude: true}", "{source: people, mask: {mail: redact}}")) {
        assertThat(pair.rule(rule).succeed("capture", "changes").out())
            .contains("insert")
            .doesNotContain("secret");
      }
    }
  }
}
