package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Json;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Flat records that leave out different fields share statements, and must not share values. */
class SparseRowsTest {
  private static final List<String> FIELDS = List.of("a", "b", "c", "d", "e");

  private final Random random = new Random(1);
  private final Map<Integer, String[]> model = new TreeMap<>();
  private long offset;

  @OnEachServer
  void aFieldThatIsLeftOutKeepsItsValueAndOneThatIsNullLosesIt(Server server) {
    try (Copy copy = new Copy(server)) {
      for (int batch = 0; batch < 4; batch++) {
        copy.withRules().apply(randomBatch());

        assertThat(copy.database.rows("SELECT a, b, c, d, e FROM t ORDER BY id"))
            .isEqualTo(model.values().stream().map(Arrays::asList).toList());
      }
    }
  }

  @OnEachServer
  void aNewRowGetsTheDefaultOfAFieldThatItLeavesOut(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(record(1, "{\"id\":1,\"a\":1,\"b\":1}"));
      copy.database.execute("ALTER TABLE t ALTER COLUMN a SET DEFAULT 7");

      copy.withRules().apply(record(2, "{\"id\":2,\"a\":2}"), record(3, "{\"id\":3,\"b\":3}"));

      assertThat(copy.database.rows("SELECT a, b FROM t ORDER BY id"))
          .containsExactly(List.of("1", "1"), Arrays.asList("2", null), List.of("7", "3"));
    }
  }

  private List<KafkaRecord> randomBatch() {
    List<KafkaRecord> records = new ArrayList<>();
    while (records.size() < 60) {
      int id = random.nextInt(100);
      String[] stored = model.computeIfAbsent(id, first -> new String[FIELDS.size()]);
      Map<String, Object> fields = new LinkedHashMap<>(Map.of("id", id));
      for (int i = 0; i < stored.length; i++) {
        if (random.nextBoolean()) {
          stored[i] = random.nextInt(4) == 0 ? null : "value " + offset;
          fields.put(FIELDS.get(i), stored[i]);
        }
      }
      records.add(record(id, Json.MAPPER.writeValueAsString(fields)));
    }
    return records;
  }

  private KafkaRecord record(int id, String value) {
    return new KafkaRecord("t", 0, offset++, "{\"id\":" + id + "}", value, Map.of());
  }
}
