package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.model.Json;
import io.tailrace.model.Position;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Recording;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Swaps parts of real records for odd values, which mutating bytes seldom achieves. */
class DamagedRecordsTest {
  private static final int ROUNDS = Integer.getInteger("tailrace.damage.rounds", 200);
  private static final Rules TABLE_MODE =
      Rules.parse("tables: [{source: people, documents: table}]".getBytes(UTF_8), "rules");
  private static final List<JsonNode> ODD =
      Stream.of(
              ("null true 0 -1 9223372036854775807 -9223372036854775808 1e999999999 1e-999 0.5 '' 'x'"
                      + " '-2147483648' '[\\',' 'AA==' '{}' [] [null] [[]] {} {'type':'array'}"
                      + " '{\\'_id\\':1e99999,\\'a\\':{\\'$date\\':1e18}}' 'struct' 'map' 'bytes'")
                  .split(" "))
          .map(text -> Json.MAPPER.readTree(json(text)))
          .toList();

  @ParameterizedTest
  @MethodSource("io.tailrace.decode.RecordedStreamsTest#all")
  void noDamageCrashesADecoderOrMakesAPositionNegative(Recording recording) throws IOException {
    List<String> lines = new String(recording.lines(), UTF_8).lines().toList();
    Random random = new Random(recording.name().hashCode());
    JsonLines decoder = new JsonLines(TABLE_MODE);
    Decoded decoded = new Decoded();

    for (int round = 0; round < ROUNDS; round++) {
      JsonNode line = Json.MAPPER.readTree(lines.get(random.nextInt(lines.size())));
      for (String part : List.of("key", "value")) {
        if (line.path(part).isString()) {
          ((ObjectNode) line).set(part, Json.MAPPER.readTree(line.get(part).stringValue()));
        }
      }
      List<Consumer<JsonNode>> places = new ArrayList<>();
      collectPlaces(line, places);
      for (int i = random.nextInt(4); i >= 0; i--) {
        places.get(random.nextInt(places.size())).accept(ODD.get(random.nextInt(ODD.size())));
      }
      decoder.decode(new ByteArrayInputStream(line.toString().getBytes(UTF_8)), "f", null, decoded);
    }

    assertThat(decoded.rejected).isNotEmpty();
    assertThat(decoded.positions()).isNotEmpty().allMatch(DamagedRecordsTest::isSound);
  }

  private static boolean isSound(Position at) {
    Position.Log log = at.log();
    return (at.time() | at.offset() | at.emitted()) >= 0
        && (log == null || (log.major() | log.minor() | log.row()) >= 0);
  }

  private static void collectPlaces(JsonNode node, List<Consumer<JsonNode>> places) {
    if (node instanceof ObjectNode object) {
      object.propertyNames().forEach(name -> places.add(odd -> object.set(name, odd)));
    } else if (node instanceof ArrayNode array && !array.isEmpty()) {
      places.add(odd -> array.set(array.size() - 1, odd));
    }
    node.forEach(child -> collectPlaces(child, places));
  }
}
