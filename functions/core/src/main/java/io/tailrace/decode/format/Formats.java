package io.tailrace.decode.format;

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
public final class Formats {
  private final SchemaInterner tables;
  private final DebeziumFormat debezium;
  private final Wal2JsonFormat wal2json;
  private final DmsJsonFormat dms;
  private final List<ChangeFormat> known;

  public Formats(Rules rules) {
    tables = new SchemaInterner(rules);
    debezium = new DebeziumFormat(tables);
    wal2json = new Wal2JsonFormat(tables);
    dms = new DmsJsonFormat(tables);
    known = List.of(new Envelopes(), new Wal2Json(), new DmsJson(), new Notices());
  }

  /** Starts an event or a file. */
  public void begin() {
    debezium.begin();
    dms.begin();
  }

  /** Whether some records have yet to go to the sink, which they do at {@link #finish}. */
  public boolean holdsRecords() {
    return debezium.holdsRecords();
  }

  public void finish(DecodeContext sink) {
    debezium.finish(sink);
  }

  /** Decodes a record whose value is already parsed. */
  public void read(ConnectRecord record, LogCursor progress, DecodeContext sink) {
    Place place = record.place();
    Object payload = record.value().payload();
    if (payload == null) {
      debezium.readTombstone(record, sink);
    } else if (!(payload instanceof Fields value)) {
      new Unreadable(new InvalidValue("it is JSON, but no object and so no change record"))
          .setAside(place.origin(), null, sink);
    } else {
      for (ChangeFormat format : known) {
        if (format.recognizes(record, value)) {
          format.read(record, value, progress, sink);
          return;
        }
      }
      readFlat(record, value, sink);
    }
  }

  /** Any other object is a row, unless it is in a format that Tailrace does not read. */
  private void readFlat(ConnectRecord record, Fields value, DecodeContext sink) {
    Unreadable refusal = refusal(record, value);
    if (refusal == null) {
      debezium.readFlat(record, value, sink);
    } else {
      refusal.setAside(record.place().origin(), null, sink);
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

  private final class Envelopes implements ChangeFormat {
    @Override
    public boolean recognizes(ConnectRecord record, Fields value) {
      return DebeziumFormat.isEnvelope(value);
    }

    @Override
    public void read(ConnectRecord record, Fields value, LogCursor cursor, DecodeContext sink) {
      if (ForeignFormats.isAvroEnvelope(value)) {
        ForeignFormats.avroJson().setAside(record.place().origin(), null, sink);
      } else {
        debezium.readEnvelope(record, value, sink);
      }
    }
  }

  private final class Wal2Json implements ChangeFormat {
    @Override
    public boolean recognizes(ConnectRecord record, Fields value) {
      return Wal2JsonFormat.isMessage(value) || Wal2JsonFormat.isTransaction(value);
    }

    @Override
    public void read(ConnectRecord record, Fields value, LogCursor cursor, DecodeContext sink) {
      if (Wal2JsonFormat.isMessage(value)) {
        wal2json.readMessage(record.place(), value, cursor, sink);
      } else {
        readTransaction(record.place(), value, cursor, sink);
      }
    }
  }

  private final class DmsJson implements ChangeFormat {
    @Override
    public boolean recognizes(ConnectRecord record, Fields value) {
      return DmsJsonFormat.isRecord(value);
    }

    @Override
    public void read(ConnectRecord record, Fields value, LogCursor cursor, DecodeContext sink) {
      dms.read(record.place(), value, sink);
    }
  }

  private final class Notices implements ChangeFormat {
    @Override
    public boolean recognizes(ConnectRecord record, Fields value) {
      return DebeziumFormat.isNotice(record, value);
    }

    @Override
    public void read(ConnectRecord record, Fields value, LogCursor cursor, DecodeContext sink) {
      debezium.readNotice(record, value, sink);
    }
  }
}
