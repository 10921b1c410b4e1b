package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class KafkaHandlerTest {
  private final List<String> log = new ArrayList<>();

  @OnEachServer
  void anExistingTableNamedByARuleGainsTheColumnsAndTheRows(Server server) throws IOException {
    try (TestDatabase database = server.newDatabase();
        KafkaHandler handler = handlerFor(database)) {
      database.execute("CREATE TABLE destinationtable (remark varchar(20))");

      send(handler, "kafka-first-row.json");
      assertThat(database.columns("destinationtable")).containsExactly("remark", "id", "name");
      assertThat(database.rows("SELECT id, name FROM destinationtable"))
          .containsExactly(List.of("3", "suresh"));

      send(handler, "kafka-new-column.json");
      assertThat(database.rows("SELECT id, name, city FROM destinationtable ORDER BY id"))
          .containsExactly(Arrays.asList("3", "suresh", null), List.of("4", "maya", "Chennai"));
      assertThat(database.tables()).containsExactly("destinationtable");
    }
  }

  @Test
  void logsOneLineOfMetricsForEachBatchAndNoValue() throws IOException {
    try (TestDatabase database = Server.POSTGRES.newDatabase();
        KafkaHandler handler = handlerFor(database)) {
      send(handler, "kafka-bad-value.json");
      send(handler, "kafka-msk.json");
      send(handler, "kafka-msk.json");
    }

    assertThat(log)
        .hasSize(3)
        .noneMatch(line -> line.matches("(?s).*(\n|third|has a |Hillside).*"));
    JsonNode first = Json.MAPPER.readTree(log.get(0));
    assertThat(first.at("/_aws/CloudWatchMetrics/0/Metrics").findValuesAsString("Name"))
        .contains("Inserts", "Deletes", "Stale", "SetAside", "SchemaChanges", "LagSeconds")
        .allMatch(metric -> first.path(metric).isNumber());
    assertThat(first.get("Inserts").asInt()).isEqualTo(2);
    assertThat(first.get("SetAside").asInt()).isEqualTo(1);
    assertThat(Json.MAPPER.readTree(log.get(2)).get("Stale").asInt()).isEqualTo(1);
  }

  @Test
  void failsOnAnEventThatIsNotFromKafka() {
    try (TestDatabase database = Server.POSTGRES.newDatabase();
        KafkaHandler handler = handlerFor(database)) {
      InputStream event = new ByteArrayInputStream("{\"Records\": []}".getBytes(UTF_8));

      assertThatThrownBy(() -> handler.apply(event, null)).hasMessageContaining("Kafka");
    }
  }

  @Test
  void saysWhatToSetWhenThereIsNoDestination() {
    assertThatThrownBy(() -> send(new KafkaHandler(new Settings(Map.of())), "kafka-msk.json"))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("TAILRACE_DESTINATION_URL");
  }

  private KafkaHandler handlerFor(TestDatabase database) {
    Settings settings =
        new Settings(
            Map.of(
                "TAILRACE_DESTINATION_URL", database.url(),
                "TAILRACE_RULES", Repository.file("events/kafka-rules.yaml").toString()));
    return new KafkaHandler(new FunctionRuntime(settings, log::add));
  }

  private static void send(KafkaHandler handler, String file) throws IOException {
    try (InputStream event = Files.newInputStream(Repository.file("events/" + file))) {
      handler.handleRequest(event, OutputStream.nullOutputStream(), null);
    }
  }
}
