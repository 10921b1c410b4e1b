package io.tailrace.sql.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Json;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretConnectorTest {
  private static final String FULL_SECRET =
      """
      {"engine": "aurora-postgresql", "host": "db.example", "port": 5433, "dbname": "shop",
       "username": "app", "password": "a&b"}""";

  @OnEachServer
  void readsTheSecretAgainOnlyAfterARefusedLogin(Server server) throws SQLException {
    JdbcUrl url = JdbcUrl.parse(server.url());
    Queue<String> versions =
        new ArrayDeque<>(
            List.of(
                login("retired_user", "old"),
                login(url.parameters().get("user"), url.parameters().getOrDefault("password", "")),
                "not read"));
    Connector connector = new SecretConnector(url, versions::remove, Trust.publicRoots());

    for (int i = 0; i < 2; i++) {
      try (Connection connection = connector.open(new Properties())) {
        assertThat(connection.isValid(5)).isTrue();
      }
    }
    assertThat(versions).containsExactly("not read");
  }

  @OnEachServer
  void namesTheServerAndNotThePasswordWhenTheLoginStaysWrong(Server server) {
    Connector connector =
        new SecretConnector(
            JdbcUrl.parse(server.url()), () -> login("nobody", "hunter2"), Trust.publicRoots());

    assertThatThrownBy(() -> connector.open(new Properties()))
        .hasMessageContainingAll("Cannot connect to jdbc:", "nobody")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void takesFromTheSecretWhatTheUrlLeavesOut() {
    assertThat(new SecretConnector(null, () -> FULL_SECRET, Trust.publicRoots()).url())
        .isEqualTo("jdbc:postgresql://db.example:5433/shop?password=a%26b&user=app");
    JdbcUrl proxy = JdbcUrl.parse("jdbc:postgresql://proxy.example");
    assertThat(new SecretConnector(proxy, () -> FULL_SECRET, Trust.publicRoots()).url())
        .startsWith("jdbc:postgresql://proxy.example/shop?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hunter2", "{\"username\": \"app\", \"password\": \"hunter2\"}", "[]"})
  void refusesASecretThatFallsShortWithoutQuotingIt(String secret) {
    assertThatThrownBy(() -> new SecretConnector(null, () -> secret, Trust.publicRoots()).url())
        .isInstanceOf(InvalidSetting.class)
        .hasMessageNotContaining("hunter2");
  }

  private static String login(String user, String password) {
    return Json.MAPPER.writeValueAsString(Map.of("username", user, "password", password));
  }
}
