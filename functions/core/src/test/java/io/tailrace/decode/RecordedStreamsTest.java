package io.tailrace.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.model.Change;
import io.tailrace.model.Precedence;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Recording;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordedStreamsTest {
  static List<Recording> all() {
    return Recording.matching(".*-.*");
  }

  static List<Recording> fromKafka() {
    return Recording.matching("(mysql|postgres|mongodb)-.*");
  }

  @ParameterizedTest
  @MethodSource("fromKafka")
  void anEventAndADumpOfTheTopicGiveTheSameChanges(Recording recording) throws IOException {
    Decoded event = Decoded.ofEvents(recording.events(1000));

    assertThat(event.messages()).isEmpty();
    assertThat(event.lines())
        .isNotEmpty()
        .noneMatch(line -> line.contains("unavailable") || line.startsWith("TOMBSTONE"))
        .containsExactlyInAnyOrderElementsOf(Decoded.ofFile(recording.lines()).lines());
  }

  @ParameterizedTest
  @MethodSource("all")
  void eachChangeSupersedesTheOneBeforeItInItsTable(Recording recording) throws IOException {
    Decoded decoded = Decoded.ofFile(recording.lines());

    assertThat(decoded.messages()).isEmpty();
    Map<Object, Change> last = new HashMap<>();
    for (Change change : decoded.changes) {
      Change before = last.put(change.table(), change);
      if (before != null) {
        String where = change.origin().describe();
        assertThat(Precedence.supersedes(change.position(), before.position())).as(where).isTrue();
        assertThat(Precedence.supersedes(before.position(), change.position())).as(where).isFalse();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("all")
  void aKeptRecordReplaysAsItself(Recording recording) throws IOException {
    Decoded first =
        recording.name().startsWith("wal2json")
            ? Decoded.ofFile(recording.lines())
            : Decoded.ofEvents(recording.events(1000));

    Decoded again = new Decoded();
    JsonLines replay = new JsonLines(Rules.NONE);
    first.changes.forEach(change -> replay.replay(change.origin().keep(), again));

    assertThat(again.lines()).isEqualTo(first.lines());
    assertThat(again.positions()).isEqualTo(first.positions());
    assertThat(again.changes.stream().map(change -> change.origin().describe()))
        .isEqualTo(first.changes.stream().map(change -> change.origin().describe()).toList());
  }
}
