package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.Content;
import io.tailrace.decode.debezium.Source.Connector;
import io.tailrace.decode.read.Documents;
import io.tailrace.decode.read.Memo;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.Tables;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads Debezium envelopes, tombstones, and flat rows from Debezium or any other producer. */
public final class DebeziumFormat {
  private record Deleted(int stream, @Nullable Object key) {}

  private final Tables tables;
  private final RecordKeys keys;
  private final DocumentChanges documents;
  private final Memo<SourceTable, Boolean> documentTopics = new Memo<>();
  private @Nullable Deleted justDeleted;

  public DebeziumFormat(Tables tables) {
    this.tables = tables;
    keys = new RecordKeys(tables);
    documents = new DocumentChanges(tables);
  }

  public static boolean isEnvelope(Fields value) {
    boolean hasImage = value.has("after") || value.has("before");
    Fields source = value.object("source");
    if (source != null) {
      return value.has("op") ? hasImage || source.has("ts_ms") : hasImage && source.has("ts_ms");
    }
    return value.has("op") && (value.object("after") != null || value.object("before") != null);
  }

  /** Heartbeats, transaction markers and the schema topic change no row. */
  public static boolean isNotice(Fields value, ConnectSchema schema) {
    String status = value.text("status");
    return (value.size() == 1 && value.has("ts_ms"))
        || schema.name().equals("io.debezium.connector.common.Heartbeat")
        || ((status.equals("BEGIN") || status.equals("END")) && value.has("data_collections"))
        || (value.object("source") != null && (value.has("ddl") || value.has("tableChanges")));
  }

  /** Forgets the last delivery, which may have been cut short. */
  public void begin() {
    justDeleted = null;
    documents.forgetDoubts();
  }

  /** Sets aside what was waiting for a later record of the delivery to explain it. */
  public void finish(DecodeContext sink) {
    documents.settleDoubts(sink);
  }

  public void readEnvelope(ConnectRecord record, Fields envelope, DecodeContext sink) {
    if (envelope.text("op").equals("m")) {
      return;
    }
    Fields source = envelope.section("source");
    SourceTable table = table(source, tableName(source).isEmpty() ? record.place().table() : null);
    emit(record, table, sink, () -> envelopeChange(record, envelope, named(table), sink));
  }

  public void readFlat(ConnectRecord record, Fields flat, DecodeContext sink) {
    Fields envelope = Metadata.envelope(flat, record.headers());
    SourceTable table = table(envelope.section("source"), record.place().table());
    emit(record, table, sink, () -> flatChange(record, envelope, named(table), sink));
  }

  public void readTombstone(ConnectRecord record, DecodeContext sink) {
    SourceTable table = record.place().table();
    if (table != null) {
      emit(record, table, sink, () -> tombstone(record, table, sink));
    }
  }

  private void emit(
      ConnectRecord record,
      @Nullable SourceTable table,
      DecodeContext sink,
      Supplier<@Nullable Change> reader) {
    Change change = Unreadable.attempt(record.place().origin(), table, sink, reader);
    justDeleted = change instanceof Change.Delete ? deleted(record) : null;
    if (change != null) {
      sink.accept(change);
    }
  }

  private static Deleted deleted(ConnectRecord record) {
    return new Deleted(record.place().stream(), record.key().payload());
  }

  private @Nullable Change envelopeChange(
      ConnectRecord record, Fields envelope, SourceTable table, DecodeContext sink) {
    Source source = new Source(envelope, record.headers());
    Operation operation = operation(envelope.text("op"), source);
    if (source.connector() == Connector.MONGODB && operation != Operation.TRUNCATE) {
      SourceTable topic = record.place().table();
      if (topic != null && !Objects.equals(documentTopics.find(topic), true)) {
        documentTopics.keep(topic, true, Tables.weight(topic));
      }
      return documents.read(record, envelope, table, operation, source.position(record.place()));
    }
    RowChanges changes =
        new RowChanges(tables, keys, record, table, source, record.value().schema().image());
    return switch (operation) {
      case TRUNCATE -> changes.truncate();
      case DELETE -> changes.delete(envelope.object("before"), sink);
      case SNAPSHOT, INSERT, UPDATE ->
          changes.upsert(operation, envelope.object("before"), envelope.object("after"));
    };
  }

  private Change flatChange(
      ConnectRecord record, Fields envelope, SourceTable table, DecodeContext sink) {
    Source source = new Source(envelope, record.headers());
    String op = envelope.text("op");
    Operation operation = op.isEmpty() ? Operation.INSERT : operation(op, source);
    RowChanges changes =
        new RowChanges(tables, keys, record, table, source, record.value().schema());
    if (operation == Operation.DELETE || String.valueOf(envelope.value("deleted")).equals("true")) {
      return changes.delete(envelope.object("after"), sink);
    }
    return operation == Operation.TRUNCATE
        ? changes.truncate()
        : changes.upsert(operation, null, envelope.object("after"));
  }

  private static Operation operation(String op, Source source) {
    return switch (op) {
      case "r", "c" -> source.isSnapshot() ? Operation.SNAPSHOT : Operation.INSERT;
      case "u" -> Operation.UPDATE;
      case "d" -> Operation.DELETE;
      case "t" -> Operation.TRUNCATE;
      default -> throw new InvalidValue("its op is none of Debezium's r, c, u, d, t and m");
    };
  }

  private @Nullable Change tombstone(ConnectRecord record, SourceTable table, DecodeContext sink) {
    if (record.key().payload() == null || deleted(record).equals(justDeleted)) {
      return null;
    }
    Content content = record.key();
    Row key =
        holdsDocuments(record, table, sink)
            ? documents.key(table, content)
            : keys.row(table, content, sink);
    if (key == null) {
      return null;
    }
    Place place = record.place();
    Position position = place.position(null, Position.UNKNOWN, Position.UNKNOWN);
    Row newKey = keys.linked(record.headers().newKey(), table, key, content.schema());
    return new Change.Tombstone(place.origin(), table, position, key, newKey);
  }

  /** MongoDB's keys look like those of a table whose key is a string named id. */
  private boolean holdsDocuments(ConnectRecord record, SourceTable topic, DecodeContext sink) {
    if (!(record.key().payload() instanceof Fields key)
        || key.size() != 1
        || !(key.value("id") instanceof String)) {
      return false;
    } else if (!record.headers().connector().isEmpty()) {
      return record.headers().connector().equals("mongodb");
    }
    Boolean known = documentTopics.find(topic);
    if (known != null) {
      return known;
    }
    return sink.sourceSchemas()
        .find(topic)
        .map(Schema::key)
        .map(names -> documentTopics.keep(topic, names.equals(Documents.KEY), Tables.weight(topic)))
        .orElse(false);
  }

  /** Topic names are mangled, so they only fill in what the source block leaves out. */
  private @Nullable SourceTable table(Fields source, @Nullable SourceTable suggested) {
    String name = tableName(source);
    String database = source.text("db");
    String schema = source.text("schema");
    String server = source.text("name");
    if (suggested != null) {
      name = or(name, suggested.name());
      server = or(server, suggested.server());
      // A flattened PostgreSQL record may name its database but not its schema.
      schema = or(schema, suggested.schema());
      database = database.equals(schema) ? "" : or(database, suggested.database());
    }
    if (name.isEmpty()) {
      return null;
    }
    return schema.isEmpty()
        ? tables.named(server, "", database, name)
        : tables.named(server, database, schema, name);
  }

  private static String tableName(Fields source) {
    String table = source.text("table");
    return table.isEmpty() ? source.text("collection") : table;
  }

  private static String or(String first, String second) {
    return first.isEmpty() ? second : first;
  }

  private static SourceTable named(@Nullable SourceTable table) {
    if (table == null) {
      throw new Unreadable(
          Reason.UNREADABLE,
          "neither the record nor its topic or file names a table",
          "Send it again from a topic or folder named after its table");
    }
    return table;
  }
}
