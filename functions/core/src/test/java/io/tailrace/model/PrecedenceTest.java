package io.tailrace.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Position.Step;
import io.tailrace.model.Precedence.Line;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class PrecedenceTest {
  /** The line that decides, its verdict, the arriving change and the stored one. */
  static final List<String> ROWS =
      """
      LOG_IS_NEVER_RESET      |  1 | log=2 grade=ABSOLUTE time=1          | log=1 grade=ABSOLUTE time=900
      LOG_IS_UNOPPOSED        |  1 | log=2 time=5                         | log=1 time=5
      LOG_IS_UNOPPOSED        | -1 | log=1 time=4 offset=9                | log=2 time=5 offset=1
      LOG_IS_UNOPPOSED        | -1 | log=1 step=2 offset=9                | log=1 step=3 offset=1
      LOG_IS_UNOPPOSED        |  1 | log=2 time=9 emitted=9               | log=1 time=900 emitted=5 phase=SNAPSHOT
      FROM_FORMER_TOPIC       | -1 | time=1 emitted=1 offset=9            | time=900 emitted=900 offset=1
      LATER_OFFSET            |  1 | log=1 time=9 offset=2                | log=2 time=5 offset=1
      LATER_OFFSET            |  1 | log=1 grade=RECOUNTED row=0 offset=2 | log=1 row=1 offset=1
      LATER_OFFSET            |  1 | time=1 offset=2                      | time=900 offset=1 phase=SNAPSHOT
      FROM_RECREATED_TOPIC    |  1 | time=900 emitted=900 offset=1        | time=1 emitted=1 offset=9
      FROM_RECREATED_TOPIC    |  1 | carried=900 offset=1                 | time=1 emitted=1 carried=1 offset=9
      SAME_RECORD             |  0 | log=1 time=5 offset=3                | log=1 time=5 offset=3
      EARLIER_OFFSET          | -1 | carried=900 offset=1                 | time=1 emitted=1 carried=900 offset=2
      SNAPSHOT_BY_CONNECTOR   |  1 | time=1 emitted=9                     | time=900 emitted=5 phase=SNAPSHOT
      SNAPSHOT_BY_CONNECTOR   |  1 | time=4 emitted=9                     | time=5 emitted=5 phase=INCREMENTAL
      SNAPSHOT_BY_CONNECTOR   | -1 | time=900 emitted=5 phase=SNAPSHOT    | time=1 emitted=9
      SNAPSHOT_BY_CONNECTOR   |  1 | time=1 emitted=9 carried=10          | time=900 emitted=5 carried=5
      SNAPSHOT_BY_CONNECTOR   |  1 | log=1 time=1 emitted=9               | log=9 time=900 emitted=5 phase=SNAPSHOT
      SNAPSHOT_BY_CARRIER     | -1 | time=1 carried=1                     | time=9 carried=9 phase=SNAPSHOT
      SNAPSHOT_BY_LOG         |  1 | log=2 time=1                         | log=1 time=900 phase=SNAPSHOT
      STREAM_FOLLOWS_SNAPSHOT |  1 | time=1 carried=9                     | time=900 carried=9 phase=SNAPSHOT
      STREAM_FOLLOWS_SNAPSHOT | -1 | time=900 carried=5 phase=SNAPSHOT    | time=1 carried=9
      SENT_BEFORE_RESET       | -1 | log=9 time=1 emitted=2               | log=1 time=5 emitted=9
      SENT_AFTER_RESET        |  1 | log=1 time=5 emitted=9               | log=9 time=1 emitted=2
      BY_SOURCE_CLOCK         | -1 | time=1 emitted=9                     | time=2 emitted=5
      BY_CONNECTOR            | -1 | time=1 emitted=5 carried=9           | time=1 emitted=9 carried=5
      BY_ROW                  | -1 | log=1 grade=RECOUNTED row=0          | log=1 grade=RECOUNTED row=1
      BY_CARRIER              | -1 | carried=5                            | carried=9
      NO_PROOF                |  1 | carried=5                            | emitted=9
      """
          .lines()
          .toList();

  @ParameterizedTest
  @FieldSource("ROWS")
  void theFirstLineThatAppliesDecides(String row) {
    String[] cells = row.split(" *\\| *", -1);
    Position arriving = position(cells[2]);
    Position stored = position(cells[3]);

    assertThat(Precedence.lineFor(new Witnesses(arriving, stored))).hasToString(cells[0]);
    assertThat(Precedence.compare(arriving, stored)).isEqualTo(Integer.parseInt(cells[1]));
  }

  @Test
  void everyLineHasARow() {
    assertThat(
            ROWS.stream().map(row -> Line.valueOf(row.substring(0, row.indexOf(' ')))).distinct())
        .containsExactly(Line.values());
  }

  /** Times are in seconds. Positions with offsets are in one partition, and others in none. */
  private static Position position(String text) {
    Map<String, String> fields = new HashMap<>();
    for (String field : text.split(" ", -1)) {
      String[] parts = field.split("=", 2);
      fields.put(parts[0], parts[1]);
    }
    Step step = fields.containsKey("step") ? new Step(0, number(fields, "step"), 0) : null;
    Grade grade = Grade.valueOf(fields.getOrDefault("grade", "UNIQUE"));
    Log log = new Log(1, 0, number(fields, "log"), 0, step, number(fields, "row"), grade);
    return new Position(
        fields.containsKey("log") ? log : null,
        number(fields, "time") * 1_000_000,
        fields.containsKey("offset") ? 1 : 0,
        number(fields, "offset"),
        number(fields, "emitted") * 1_000_000_000,
        number(fields, "carried") * 1_000_000_000,
        Phase.valueOf(fields.getOrDefault("phase", "STREAMED")),
        0,
        null);
  }

  private static long number(Map<String, String> fields, String name) {
    return Long.parseLong(fields.getOrDefault(name, "0"));
  }
}
