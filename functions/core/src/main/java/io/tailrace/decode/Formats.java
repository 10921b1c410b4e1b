package io.tailrace.decode;

import io.tailrace.decode.debezium.ConnectRecord;
import io.tailrace.decode.debezium.DebeziumFormat;
import io.tailrace.decode.dmsjson.DmsJsonFormat;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.decode.wal2json.Wal2JsonFormat;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Outcome;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells a record's format by its fields, and passes it to the decoder of that format. */
final class Formats {
  private final SchemaInterner tables;
  private final DebeziumFormat debezium;
  private final Wal2JsonFormat wal2json;
  private final DmsJsonFormat dms;

  Formats(Rules rules) {
    tables = new SchemaInterner(rules);
    debezium = new DebeziumFormat(tables);
    wal2json = new Wal2JsonFormat(tables);
    dms = new DmsJsonFormat(tables);
  }

  /** Starts an event or a file. */
  void begin() {
    debezium.begin();
    dms.begin();
  }

  void finish(DecodeContext sink) {
    debezium.finish(sink);
  }

  /** Decodes a record whose value is already parsed. */
  void read(ConnectRecord record, LogCursor progress, DecodeContext sink) {
    Place place = record.place();
    Object payload = record.value().payload();
    if (payload == null) {
      debezium.readTombstone(record, sink);
    } else if (!(payload instanceof Fields value)) {
      new Unreadable(new InvalidValue("it is JSON, but no object and so no change record"))
          .setAside(place.origin(), null, sink);
    } else if (DebeziumFormat.isEnvelope(value)) {
      if (ForeignFormats.isAvroEnvelope(value)) {
        ForeignFormats.avroJson().setAside(place.origin(), null, sink);
      } else {
        debezium.readEnvelope(record, value, sink);
      }
    } else if (Wal2JsonFormat.isMessage(value)) {
      wal2json.readMessage(place, value, progress, sink);
    } else if (Wal2JsonFormat.isTransaction(value)) {
      readTransaction(place, value, progress, sink);
    } else if (DmsJsonFormat.isRecord(value)) {
      dms.read(place, value, sink);
    } else if (DebeziumFormat.isNotice(record, value)) {
      debezium.readNotice(record, value, sink);
    } else {
      Unreadable refusal = refusal(record, value);
      if (refusal == null) {
        debezium.readFlat(record, value, sink);
      } else {
        refusal.setAside(place.origin(), null, sink);
      }
    }
  }

  private @Nullable Unreadable refusal(ConnectRecord record, Fields value) {
    Place place = record.place();
    SourceTable table = place.table();
    // Only a console tool writes Avro's JSON, so it never comes straight from a topic.
    boolean avro =
        place.origin().topic().isEmpty()
            && record.value().schema().names().isEmpty()
            && ForeignFormats.isAvroRow(
                value, name -> table != null && tables.rule(table).columns().containsKey(name));
    if (avro) {
      return ForeignFormats.avroJson();
    }
    // What Debezium has flattened is a row, whatever its columns are called.
    return value.has("__op") || value.has("__deleted") ? null : ForeignFormats.refusal(value);
  }

  /** Each change is an origin of its own, so that a bad one is kept without its neighbours. */
  private void readTransaction(
      Place place, Fields transaction, LogCursor start, DecodeContext sink) {
    List<?> changes = JsonValues.items(transaction.value(Wal2JsonFormat.CHANGES));
    Fields head = Wal2JsonFormat.withChanges(transaction, List.of());
    if (changes.isEmpty()) {
      sink.skip(Outcome.HOUSEKEEPING);
    }
    for (int i = 0; i < changes.size(); i++) {
      Object change = changes.get(i);
      List<?> alone = Collections.singletonList(change);
      LogCursor progress = new LogCursor(0, start.index() + i);
      Place part =
          FileRecord.partOf(
              place,
              progress,
              () -> JsonValues.writeBytes(Wal2JsonFormat.withChanges(head, alone)));
      wal2json.readChange(part, head, change, progress.index(), sink);
    }
  }
}
