package io.tailrace.lambda;

import io.tailrace.model.Json;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Rows with a column of each common type, in the JSON of Kafka Connect. */
final class MadeUpRows {
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  private static final long LATEST_MILLIS = 2_000_000_000_000L;
  private static final List<String> WORDS =
      List.of("a", "plain words ", "O'Brien, 12 ", "say \"so\"\\\n", "café ", "注文 ", "x@y.z");

  private record Sample(String type, String meaning, Function<SplittableRandom, Object> values) {}

  private static final List<Sample> COLUMNS =
      List.of(
          new Sample("string", "", random -> text(random, 2)),
          new Sample("string", "", random -> text(random, 20)),
          new Sample("string", "", random -> "word" + random.nextInt()),
          new Sample("string", "io.debezium.data.Enum", random -> "label" + random.nextInt(4)),
          new Sample("int16", "", random -> random.nextInt(100)),
          new Sample("int32", "", random -> random.nextInt() >> random.nextInt(32)),
          new Sample("int64", "", random -> random.nextLong() >> random.nextInt(64)),
          new Sample("double", "", random -> random.nextInt(100_000) / 8.0),
          new Sample("boolean", "", SplittableRandom::nextBoolean),
          new Sample("bytes", "", MadeUpRows::bytes),
          new Sample("bytes", DECIMAL, MadeUpRows::bytes),
          new Sample("int32", "io.debezium.time.Date", random -> random.nextInt(25_000)),
          new Sample("int64", "io.debezium.time.MicroTime", random -> random.nextInt(1 << 30)),
          new Sample("int64", "io.debezium.time.Timestamp", MadeUpRows::millis),
          new Sample(
              "int64",
              "io.debezium.time.MicroTimestamp",
              random -> millis(random) * 1_000 + random.nextInt(1_000)),
          new Sample(
              "string",
              "io.debezium.time.ZonedTimestamp",
              random -> Instant.ofEpochMilli(millis(random)).toString()),
          new Sample(
              "string",
              "io.debezium.data.Uuid",
              random -> new UUID(random.nextLong(), random.nextLong()).toString()),
          new Sample(
              "string", "io.debezium.data.Json", random -> "{\"n\":" + random.nextInt(9) + "}"));

  private MadeUpRows() {}

  static ObjectNode row(long id, SplittableRandom random) {
    ObjectNode row = Json.MAPPER.createObjectNode().put("id", id);
    for (int i = 0; i < COLUMNS.size(); i++) {
      // The first row has every value, so that a table without a schema gets its types at once.
      boolean isNull = id > 1 && random.nextInt(12) == 0;
      row.putPOJO("column" + i, isNull ? null : COLUMNS.get(i).values().apply(random));
    }
    return row;
  }

  static ObjectNode keySchema() {
    ObjectNode schema = Json.MAPPER.createObjectNode().put("type", "struct");
    schema
        .putArray("fields")
        .addObject()
        .put("type", "int64")
        .put("optional", false)
        .put("field", "id");
    return schema;
  }

  static ObjectNode schema() {
    ObjectNode schema = keySchema().put("optional", true);
    ArrayNode fields = schema.withArrayProperty("fields");
    for (int i = 0; i < COLUMNS.size(); i++) {
      Sample column = COLUMNS.get(i);
      ObjectNode field =
          fields
              .addObject()
              .put("type", column.type())
              .put("optional", true)
              .put("field", "column" + i);
      if (!column.meaning().isEmpty()) {
        field.put("name", column.meaning());
      }
      if (column.meaning().equals(DECIMAL)) {
        field.putObject("parameters").put("scale", "2").put("connect.decimal.precision", "12");
      }
    }
    return schema;
  }

  private static String text(SplittableRandom random, int mostRepeats) {
    return WORDS.get(random.nextInt(WORDS.size())).repeat(random.nextInt(mostRepeats + 1));
  }

  private static byte[] bytes(SplittableRandom random) {
    return BigInteger.valueOf(random.nextInt() >> random.nextInt(32)).toByteArray();
  }

  private static long millis(SplittableRandom random) {
    return random.nextLong(LATEST_MILLIS);
  }
}
