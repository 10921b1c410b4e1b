package io.tailrace.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.aws.SourceSettings;
import io.tailrace.config.Settings;
import io.tailrace.source.capture.Installer;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

class CaptureHandlerTest {
  @OnEachServer
  void catchesUpOnEachScheduledEventAndFailsWhenChangesAreBeingLost(Server server)
      throws IOException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      String orders = "CREATE TABLE orders (id int PRIMARY KEY)";
      source.execute(orders, "INSERT INTO orders VALUES (1)");
      Settings settings =
          new Settings(
              Map.of("TAILRACE_SOURCE_URL", source.url(), "TAILRACE_DESTINATION_URL", copy.url()));
      try (Installer installer = new Installer(SourceSettings.read(settings));
          CaptureHandler handler = new CaptureHandler(settings)) {
        installer.run(installer.triggers(List.of("orders")));
        assertThat(invoke(handler)).isEqualTo("{\"notes\":[]}");
        source.execute("INSERT INTO orders VALUES (2), (3)", "DELETE FROM orders WHERE id = 1");
        invoke(handler);
        assertThat(copy.values("SELECT id FROM orders ORDER BY id")).containsExactly("2", "3");

        source.execute("DROP TABLE orders", orders);
        assertThatThrownBy(() -> invoke(handler)).hasMessageContaining("capture install");
      }
    }
  }

  private static String invoke(CaptureHandler handler) throws IOException {
    ByteArrayOutputStream response = new ByteArrayOutputStream();
    try (InputStream event =
        Files.newInputStream(Repository.file("events/capture-schedule.json"))) {
      handler.handleRequest(event, response, null);
    }
    return response.toString(StandardCharsets.UTF_8);
  }
}
