package io.tailrace.cli;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.decode.kafka.FramedRecords;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.RawRecord;
import org.jspecify.annotations.Nullable;

/** The key and value of a set-aside Avro record as JSON, for {@code rejected show}. */
final class DecodedContent {
  private DecodedContent() {}

  /** Null for a record that names no schema, or whose schema does not help, which it reports. */
  static @Nullable String of(RawRecord kept, Terminal terminal) {
    try {
      return FramedRecords.asJson(kept, new SchemaRegistries(terminal.settings())).orElse(null);
    } catch (InvalidValue | Unreadable | DeliveryFailed e) {
      terminal.err().println(TerminalText.lines("The record is not decoded: " + e.getMessage()));
      return null;
    }
  }
}
