package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static io.tailrace.testing.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.read.Documents;
import io.tailrace.json.JsonValues;
import io.tailrace.testing.KafkaRecord;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentsTest {
  private static final String WHOLE = "'{\\'_id\\':1}'";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          7 | 7
          7.0 | 7
          {'$numberLong':'7'} | 7
          '7' | "7"
          'theme' | theme
          {'$oid':'65f000000000000000000001'} | 65f000000000000000000001
          '65f000000000000000000001' | "65f000000000000000000001"
          {'a': {'$numberLong':'1'}} | {"a":1}
          """)
  void idsAreEqualOnlyWhenMongoDbSaysSo(String id, String text) {
    assertThat(Documents.id(JsonValues.parse(json(id)))).isEqualTo(text);
  }

  @Test
  void anUpdateWithoutItsDocumentIsSetAside() {
    assertThat(Decoded.of(change(0, "u", null)).messages())
        .singleElement()
        .asString()
        .contains("change_streams_update_full");
  }

  @Test
  void anUpdateWithoutItsDocumentIsSkippedWhenADeleteExplainsIt() {
    Decoded deleted = Decoded.of(change(0, "u", null), change(1, "d", null));
    Decoded lookedUp = Decoded.of(change(0, "u", WHOLE), change(1, "u", null));

    assertThat(deleted.lines()).containsExactly("DELETE _id=1");
    assertThat(deleted.rejected).isEmpty();
    assertThat(lookedUp.changes).hasSize(1);
    assertThat(lookedUp.rejected).isEmpty();
  }

  @Test
  void aLoneTombstoneNamesTheDocumentsId() {
    Map<String, String> headers = Map.of("__debezium.context.connectorName", "mongodb");

    assertThat(Decoded.of(record(0, "{'id':'\\'a\\''}", null, headers)).lines())
        .containsExactly("TOMBSTONE _id=a");
  }

  private static KafkaRecord change(long offset, String op, String after) {
    String value =
        "{'op':'%s','after':%s,'updateDescription':{},"
            + "'source':{'connector':'mongodb','db':'app','collection':'c'}}";
    return record(offset, "{'id':'1'}", value.formatted(op, after));
  }
}
