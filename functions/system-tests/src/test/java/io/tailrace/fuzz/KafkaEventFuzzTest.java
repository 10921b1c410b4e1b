package io.tailrace.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.kafka.NotAKafkaEvent;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Recording;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class KafkaEventFuzzTest {
  static Stream<byte[]> seeds() {
    return Recording.matching("mysql-(flattened|schemaless)").stream()
        .flatMap(recording -> recording.events(2).stream());
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "30s")
  void anyEventIsDecodedOrRefused(byte[] event) {
    if (event == null) {
      return;
    }
    try {
      new KafkaEvents(Rules.NONE).decode(event, new KeepingSink());
    } catch (NotAKafkaEvent refused) {
      assertThat(refused).hasMessageContaining("Expected");
    }
  }
}
