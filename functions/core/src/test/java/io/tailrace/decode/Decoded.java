package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** What a decoder emitted, and short ways to make it emit. */
final class Decoded implements DecodeContext {
  record Rejected(RawRecord kept, SourceTable table, Rejection why) {}

  final List<Change> changes = new ArrayList<>();
  final List<Rejected> rejected = new ArrayList<>();
  Schema destination;

  static Decoded of(KafkaRecord... records) {
    return ofEvents(List.of(KafkaRecord.event(List.of(records))));
  }

  static Decoded ofEvents(List<byte[]> events) {
    Decoded decoded = new Decoded();
    KafkaEvents decoder = new KafkaEvents(Rules.NONE);
    events.forEach(event -> decoder.decode(event, decoded));
    return decoded;
  }

  static Decoded ofFile(String content) {
    return ofFile(json(content).getBytes(UTF_8));
  }

  static Decoded ofFile(byte[] content) {
    Decoded decoded = new Decoded();
    new JsonLines(Rules.NONE)
        .decode(new ByteArrayInputStream(content), "f.jsonl", SourceTable.of("", "f"), decoded);
    return decoded;
  }

  @Override
  public void accept(Change change) {
    changes.add(change);
  }

  @Override
  public void reject(Origin origin, SourceTable table, Rejection rejection) {
    rejected.add(new Rejected(origin.keep(), table, rejection));
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return table -> Optional.ofNullable(destination);
  }

  Change only() {
    assertThat(messages()).isEmpty();
    assertThat(changes).hasSize(1);
    return changes.get(0);
  }

  Row row() {
    return ((Change.Upsert) only()).row();
  }

  List<String> messages() {
    return rejected.stream().map(each -> each.why().message()).toList();
  }

  List<Position> positions() {
    return changes.stream().map(Change::position).toList();
  }

  /** Each change on one line, with {@code ?} for an unsent value. */
  List<String> lines() {
    return changes.stream().map(Decoded::line).toList();
  }

  private static String line(Change change) {
    if (change instanceof Change.Upsert upsert) {
      return upsert.operation() + " " + text(upsert.row()) + also(" from ", upsert.before());
    } else if (change instanceof Change.Delete delete) {
      return "DELETE " + text(delete.before()) + also(" to ", delete.newKey());
    } else if (change instanceof Change.Tombstone tombstone) {
      return "TOMBSTONE " + text(tombstone.key()) + also(" to ", tombstone.newKey());
    }
    return change instanceof Change.Truncate ? "TRUNCATE" : "DEFINITION";
  }

  private static String also(String word, Row row) {
    return row == null ? "" : word + text(row);
  }

  private static String text(Row row) {
    StringJoiner text = new StringJoiner(" ");
    for (int i = 0; i < row.schema().columns().size(); i++) {
      Object value = row.value(i);
      String shown = value == null ? "null" : Row.isSent(value) ? ValueText.of(value) : "?";
      text.add(row.schema().columns().get(i).name() + "=" + shown);
    }
    return text.toString();
  }
}
