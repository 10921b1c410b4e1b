package io.tailrace.lambda;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.Settings;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What Debezium really emitted, through the handler, against what the source really held. */
class RecordedStreamsTest {
  private static final int SMALL_BATCH = 5;
  private static final long SEED = Long.getLong("tailrace.seed", 1);

  static Stream<Arguments> cases() {
    return Recording.matching("(mysql|postgres)-.*").stream()
        .flatMap(
            recording ->
                Server.available().stream().map(server -> Arguments.of(recording, server)));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void inOneBatch(Recording recording, Server server) throws Exception {
    check(recording, server, recording.events(Integer.MAX_VALUE));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void inSmallBatches(Recording recording, Server server) throws Exception {
    check(recording, server, recording.events(SMALL_BATCH));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void shuffledWithRepeats(Recording recording, Server server) throws Exception {
    Random random = new Random(SEED);
    List<byte[]> events = new ArrayList<>(recording.events(2 + random.nextInt(SMALL_BATCH)));
    events.addAll(
        recording.events(2 * SMALL_BATCH).stream().filter(unused -> random.nextBoolean()).toList());
    Collections.shuffle(events, random);
    check(recording, server, events);
  }

  @Test
  void theComparisonNoticesAChangedAMissingAndAnExtraRow() throws Exception {
    Recording recording = new Recording("mysql-schemaless");
    try (TestDatabase database = Server.POSTGRES.newDatabase()) {
      apply(recording.events(Integer.MAX_VALUE), database);
      database.execute("UPDATE tags SET tag = tag || ' '", "UPDATE sensors SET name = 'other'");

      assertThatThrownBy(() -> recording.assertAppliedTo(database))
          .hasMessageContainingAll("is missing", "is extra", "has name = 'other'");
    }
  }

  private static void check(Recording recording, Server server, List<byte[]> events)
      throws Exception {
    try (TestDatabase database = server.newDatabase()) {
      apply(events, database);
      recording.assertAppliedTo(database);
    }
  }

  private static void apply(List<byte[]> events, TestDatabase database) throws Exception {
    Settings settings = new Settings(Map.of("TAILRACE_DESTINATION_URL", database.url()));
    try (KafkaHandler handler = new KafkaHandler(new FunctionRuntime(settings, line -> {}))) {
      for (byte[] event : events) {
        handler.handleRequest(
            new ByteArrayInputStream(event), OutputStream.nullOutputStream(), null);
      }
    }
  }
}
