package io.tailrace.decode.debezium;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.ddl.DdlRecord;
import io.tailrace.decode.debezium.SourceBlock.Connector;
import io.tailrace.decode.read.Documents;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.TopicNames;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads Debezium envelopes, tombstones, and flat rows from Debezium or any other producer. */
public final class DebeziumFormat {
  private static final Set<String> TRANSACTION_FIELDS =
      Set.of("status id event_count data_collections ts_ms ts_us ts_ns".split(" "));
  private static final Set<String> SCHEMA_CHANGE_FIELDS =
      Set.of(
          "source position ts_ms ts_us ts_ns databaseName schemaName ddl tableChanges".split(" "));

  private final SchemaInterner tables;
  private final StreamNotes notes = new StreamNotes();
  private final Tombstones tombstones = new Tombstones(notes);
  private final KeylessTombstones keylessTombstones = new KeylessTombstones(notes);
  private final MadeUpKeys madeUpKeys = new MadeUpKeys(notes);
  private final RecordKeys keys;
  private final RowChanges.Context context;
  private final Topics topics;
  private final DroppedKeys droppedKeys;
  private final DocumentChanges documents;
  private final BoundedCache<SourceTable, Boolean> documentTables = new BoundedCache<>();

  public DebeziumFormat(SchemaInterner tables) {
    this.tables = tables;
    keys = new RecordKeys(tables, notes);
    context = new RowChanges.Context(tables, keys, madeUpKeys);
    topics = new Topics(tables, notes);
    droppedKeys = new DroppedKeys(tables, notes);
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
  public static boolean isNotice(ConnectRecord record, Fields value) {
    if (value.size() == 1 && value.has("ts_ms")) {
      return record.key().payload() == null || RecordKeys.fields(record.key()).has("serverName");
    }
    String status = value.text("status");
    if ((status.equals("BEGIN") || status.equals("END")) && value.has("data_collections")) {
      Object collections = value.value("data_collections");
      return (collections == null || collections instanceof List<?>)
          && (value.hasOnly(TRANSACTION_FIELDS) || value.has("event_count"));
    }
    Fields source = value.object("source");
    if (source != null && (value.has("ddl") || value.has("tableChanges"))) {
      return (source.has("connector") && source.has("ts_ms"))
          || (value.hasOnly(SCHEMA_CHANGE_FIELDS)
              && (value.has("databaseName") || value.has("tableChanges")));
    }
    return record.value().schema().name().equals("io.debezium.connector.common.Heartbeat");
  }

  /** Reads a record that {@link #isNotice} has recognised. Only the source's DDL has any effect. */
  public void readNotice(ConnectRecord record, Fields value, DecodeContext sink) {
    if (!value.has("tableChanges")) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    SourceBlock source = new SourceBlock(value, record.headers());
    boolean typed = !record.value().schema().names().isEmpty();
    SchemaChange change =
        Unreadable.attempt(
            record.place().origin(),
            null,
            sink,
            () ->
                new DdlRecord(value, source.position(record.place()), typed)
                    .read(source.connector() == Connector.MYSQL));
    if (change != null) {
      sink.alter(change);
    }
  }

  /** Forgets the last delivery, which may have been cut short. */
  public void begin() {
    notes.begin();
    topics.begin();
    tombstones.begin();
    keylessTombstones.begin();
    documents.forgetDoubts();
  }

  public boolean holdsRecords() {
    return documents.hasDoubts();
  }

  /** Settles what was waiting for a later record of the delivery to explain it. */
  public void finish(DecodeContext sink) {
    documents.settleDoubts(sink);
    tombstones.finish(sink);
    keylessTombstones.finish(sink);
  }

  public void readEnvelope(ConnectRecord record, Fields envelope, DecodeContext sink) {
    keylessTombstones.sawEnvelope();
    if (envelope.text("op").equals("m")) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    Fields source = envelope.section("source");
    SourceTable table = table(source, tableName(source).isEmpty() ? record.place().table() : null);
    emit(record, envelope, table, sink, () -> envelopeChange(record, envelope, named(table), sink));
  }

  public void readFlat(ConnectRecord record, Fields flat, DecodeContext sink) {
    Fields envelope = Metadata.envelope(flat, record.headers());
    SourceTable table = table(envelope.section("source"), record.place().table());
    keylessTombstones.sawFlat(
        isDelete(envelope) || !topic(record).isEmpty() ? null : table,
        envelope.has("deleted"),
        sink);
    emit(record, envelope, table, sink, () -> flatChange(record, envelope, named(table), sink));
  }

  public void readTombstone(ConnectRecord record, DecodeContext sink) {
    if (record.key().payload() == null) {
      keylessTombstones.sawTombstone(record.place(), sink);
    }
    // On a topic that may carry several tables, it could otherwise be taken for another's.
    if (record.key().payload() == null
        || tombstones.followsDelete(record)
        || (!topic(record).isEmpty()
            && !topics.isOneTable(topic(record))
            && tombstones.followsNotedDelete(record, sink))) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    SourceTable table = null;
    try {
      Fields source = Metadata.envelope(new Fields(), record.headers()).section("source");
      table =
          named(
              tableName(source).isEmpty()
                  ? topics.tableOf(record, sink)
                  : table(source, record.place().table()));
      tombstone(record, table, sink);
    } catch (InvalidValue e) {
      refuseTombstone(record, table, new Unreadable(e), sink);
    } catch (Unreadable e) {
      refuseTombstone(record, table, e, sink);
    }
  }

  private void refuseTombstone(
      ConnectRecord record, @Nullable SourceTable table, Unreadable why, DecodeContext sink) {
    if (tombstones.followsNotedDelete(record, sink)) {
      sink.skip(Outcome.HOUSEKEEPING);
    } else {
      why.setAside(record.place().origin(), table, sink);
    }
  }

  private void emit(
      ConnectRecord record,
      Fields envelope,
      @Nullable SourceTable table,
      DecodeContext sink,
      Supplier<@Nullable Change> reader) {
    keylessTombstones.sawChange();
    if (table != null) {
      topics.saw(topic(record), table, !tableName(envelope.section("source")).isEmpty(), sink);
    }
    Change change = Unreadable.attempt(record.place().origin(), table, sink, reader);
    if (isDelete(envelope)) {
      SourceTable suggested = record.place().table();
      boolean ownTopic = table != null && suggested != null && table.mayBe(suggested);
      tombstones.sawDelete(record, !ownTopic || !(record.key().payload() instanceof Fields));
      if (ownTopic && suggested != null && topic(record).isEmpty()) {
        keylessTombstones.sawDeleteInFile(suggested, sink);
      }
    }
    if (change != null) {
      sink.accept(change);
    }
  }

  private static boolean isDelete(Fields envelope) {
    Object deleted = envelope.value("deleted");
    return envelope.text("op").equals("d")
        || (deleted != null && deleted.toString().equals("true"));
  }

  private static String topic(ConnectRecord record) {
    return record.place().origin().topic();
  }

  private @Nullable Change envelopeChange(
      ConnectRecord record, Fields envelope, SourceTable table, DecodeContext sink) {
    SourceBlock source = new SourceBlock(envelope, record.headers());
    Operation operation = operation(envelope.text("op"), source);
    if (source.connector() == Connector.MONGODB && operation != Operation.TRUNCATE) {
      if (!Objects.equals(documentTables.find(table), true)) {
        documentTables.keep(table, true, SchemaInterner.weight(table));
      }
      Position position = source.position(record.place());
      return documents.read(record, envelope, table, operation, position, sink);
    }
    boolean merged = tableName(envelope.section("source")).isEmpty();
    ConnectSchema schema = record.value().schema().image();
    RowChanges changes = new RowChanges(context, record, table, source, schema, merged, sink);
    Change change =
        switch (operation) {
          case TRUNCATE -> changes.truncate();
          case DELETE -> changes.delete(envelope.object("before"));
          case SNAPSHOT, INSERT, UPDATE ->
              changes.upsert(operation, envelope.object("before"), envelope.object("after"));
        };
    if (operation != Operation.TRUNCATE && !topic(record).isEmpty()) {
      droppedKeys.check(table, record.key().payload() != null, change.position(), sink);
    }
    return change;
  }

  private Change flatChange(
      ConnectRecord record, Fields envelope, SourceTable table, DecodeContext sink) {
    SourceBlock source = new SourceBlock(envelope, record.headers());
    String op = envelope.text("op");
    Operation operation = op.isEmpty() ? Operation.INSERT : operation(op, source);
    boolean merged = isMerged(record, envelope.section("source"), table);
    RowChanges changes =
        new RowChanges(context, record, table, source, record.value().schema(), merged, sink);
    if (isDelete(envelope)) {
      return changes.delete(envelope.object("after"));
    }
    return operation == Operation.TRUNCATE
        ? changes.truncate()
        : changes.upsert(operation, null, envelope.object("after"));
  }

  /** Whether a flat row says too little of its table to tell it from a router's other tables. */
  private static boolean isMerged(ConnectRecord record, Fields source, SourceTable table) {
    if (tableName(source).isEmpty()) {
      return true;
    }
    String routed = RecordKeys.fields(record.key()).text(RecordKeys.ROUTER_FIELD);
    return !routed.isEmpty() && !TopicNames.names(routed, table);
  }

  private static Operation operation(String op, SourceBlock source) {
    return switch (op) {
      case "r", "c" -> source.isSnapshot() ? Operation.SNAPSHOT : Operation.INSERT;
      case "u" -> Operation.UPDATE;
      case "d" -> Operation.DELETE;
      case "t" -> Operation.TRUNCATE;
      default -> throw new InvalidValue("its op is none of Debezium's r, c, u, d, t and m");
    };
  }

  private void tombstone(ConnectRecord record, SourceTable table, DecodeContext sink) {
    ConnectValue content = record.key();
    Fields fields = RecordKeys.fields(content);
    if (madeUpKeys.isSuspect(content, topic(record), sink)) {
      // Its delete has marked the table.
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    boolean merged =
        fields.has(RecordKeys.ROUTER_FIELD)
            && (topics.isOneTable(topic(record)) || Topics.isMerged(table, sink));
    Row key =
        holdsDocuments(record, fields, table, sink)
            ? documents.key(table, content)
            : keys.row(table, content, merged, sink);
    if (key == null) {
      boolean excluded = tables.rule(table).excluded();
      if (!excluded && !(content.payload() instanceof Fields)) {
        // Its row may have been set aside, and a replay would bring that back.
        throw new Unreadable(
            Reason.NEEDS_RULE,
            "it is a tombstone, and no row of %s has shown which column its key stands for"
                .formatted(table),
            "Wait for a row, or name the column as `key` in the rules. Then run `tailrace replay`");
      }
      sink.skip(excluded ? Outcome.LEFT_OUT : Outcome.STALE);
      return;
    }
    Place place = record.place();
    Position position = place.position(null, Position.UNKNOWN, Position.UNKNOWN);
    Row newKey = keys.linked(record.headers().newKey(), table, key, content.schema());
    sink.accept(new Change.Tombstone(place.origin(), table, position, key, newKey));
  }

  /** MongoDB's keys look like those of a table whose key is a string named id. */
  private boolean holdsDocuments(
      ConnectRecord record, Fields key, SourceTable table, DecodeContext sink) {
    int routed = key.has(RecordKeys.ROUTER_FIELD) ? 1 : 0;
    if (key.size() - routed != 1 || !(key.value("id") instanceof String)) {
      return false;
    } else if (!record.headers().connector().isEmpty()) {
      return record.headers().connector().equals("mongodb");
    }
    Boolean known = documentTables.find(table);
    if (known != null) {
      return known;
    }
    return sink.sourceSchemas()
        .find(table)
        .map(Schema::key)
        .map(
            names ->
                documentTables.keep(
                    table, names.equals(Documents.KEY), SchemaInterner.weight(table)))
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
