package io.tailrace.reports.analyze;

import io.tailrace.model.Change;
import io.tailrace.model.Json;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * Finds the transaction id in a JSON record. Applying a change has no use for it, so the decoders
 * leave it in the record, and only the analysis pays for reading it.
 */
final class StatedTransaction {
  private static final Set<String> JSON_FORMATS = Set.of("kafka", "json-record");

  /** PostgreSQL's {@code transaction.id} differs from change to change, so it comes after txId. */
  private static final List<JsonPointer> PLACES =
      Stream.of(
              "/source/txId",
              "/source/gtid",
              "/transaction/id",
              "/metadata/transaction-id",
              "/xid",
              "/__txId",
              "/__source_txId",
              "/__gtid",
              "/__source_gtid",
              "/__transaction_id")
          .map(JsonPointer::compile)
          .toList();

  private StatedTransaction() {}

  static Optional<String> of(Change change) {
    Position.Log log = change.position().log();
    if (log != null && log.grade() == Position.Grade.ABSOLUTE) {
      // Lines of DMS files, which carry no id.
      return Optional.empty();
    }
    RawRecord kept = change.origin().keep();
    if (!JSON_FORMATS.contains(kept.format())) {
      return Optional.empty();
    }
    try {
      JsonNode wrapper = Json.MAPPER.readTree(kept.content());
      JsonNode text = wrapper.has("record") ? wrapper.path("record") : wrapper.path("value");
      JsonNode record = Json.MAPPER.readTree(text.asString(""));
      JsonNode payload =
          record.has("schema") && record.has("payload") ? record.path("payload") : record;
      return PLACES.stream()
          .map(payload::at)
          .filter(id -> id.isString() || id.isIntegralNumber())
          .map(JsonNode::asString)
          .findFirst();
    } catch (JacksonException e) {
      // The change was decoded, so it is counted. It is only grouped by its position instead.
      return Optional.empty();
    }
  }
}
