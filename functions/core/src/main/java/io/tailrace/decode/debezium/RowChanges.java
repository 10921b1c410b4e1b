package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.debezium.SourceBlock.Connector;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Builds the change that one record of a relational table describes. */
final class RowChanges {
  /** What the changes of one stream share. */
  record Context(SchemaInterner tables, RecordKeys keys, MadeUpKeys madeUpKeys) {}

  private final Context context;
  private final ConnectRecord record;
  private final SourceTable table;
  private final SourceBlock source;
  private final ConnectSchema schema;
  private final boolean merged;
  private final DecodeContext sink;

  /** A merged table stands for all the tables that a router sent to its topic. */
  RowChanges(
      Context context,
      ConnectRecord record,
      SourceTable table,
      SourceBlock source,
      ConnectSchema schema,
      boolean merged,
      DecodeContext sink) {
    this.context = context;
    this.record = record;
    this.table = table;
    this.source = source;
    this.schema = schema;
    this.merged = merged;
    this.sink = sink;
  }

  Change upsert(Operation operation, @Nullable Fields before, @Nullable Fields after) {
    if (after == null || after.size() == 0) {
      throw new InvalidValue("it holds no row");
    }
    RecordKey key = context.keys().ofRow(table, record.key(), merged, after, schema, sink);
    Row old =
        operation == Operation.UPDATE && before != null && !reportsMadeUpKey(before, key)
            ? oldRow(before, key)
            : null;
    Fields fallback = old == null ? null : before;
    Row row =
        row(
            after,
            key,
            isComplete(operation) ? after::value : i -> sentValue(after, i, fallback, old));
    return new Change.Upsert(
        record.place().origin(),
        table,
        position(),
        operation,
        row,
        operation == Operation.INSERT ? oldKey(row) : old);
  }

  /** MySQL leaves values out only of updates, which a key change or flattening can disguise. */
  private boolean isComplete(Operation operation) {
    return operation == Operation.SNAPSHOT
        || (source.connector() == Connector.MYSQL
            && operation == Operation.INSERT
            && record.headers().oldKey() == null
            && record.value().payload() instanceof Fields value
            && (value.has("op") || value.has("__op")));
  }

  private @Nullable Row oldKey(Row row) {
    Fields header = record.headers().oldKey();
    String topic = record.place().origin().topic();
    return header == null || context.madeUpKeys().isSuspect(header, schema, topic, sink)
        ? null
        : context.keys().linked(header, table, row, schema);
  }

  Change delete(@Nullable Fields before) {
    RecordKeys keys = context.keys();
    Row row;
    ConnectSchema types = schema;
    if (before != null && before.size() > 0) {
      RecordKey key = keys.ofRow(table, record.key(), merged, before, schema, sink);
      if (reportsMadeUpKey(before, key)) {
        throw new Unreadable(
            Reason.BAD_KEY,
            "it is a delete whose key looks made up, as it is when the replica identity is an index"
                + " without the key",
            "Give the source table REPLICA IDENTITY DEFAULT, then run `tailrace verify --repair`");
      }
      row = oldRow(before, key);
    } else {
      row = keys.row(table, record.key(), merged, sink);
      types = record.key().schema();
    }
    if (row == null) {
      throw new Unreadable(
          Reason.BAD_KEY,
          "it is a delete with neither a key nor a before image",
          "Give the source table a primary key, or REPLICA IDENTITY FULL");
    }
    Row newKey = keys.linked(record.headers().newKey(), table, row, types);
    return new Change.Delete(record.place().origin(), table, position(), row, newKey);
  }

  private boolean reportsMadeUpKey(Fields before, RecordKey key) {
    boolean madeUp =
        source.connector() == Connector.POSTGRES
            && MadeUpKeys.isMadeUp(before, identity(key), schema, record.value());
    if (madeUp) {
      context.madeUpKeys().report(table, record.place().origin().topic(), sink);
    }
    return madeUp;
  }

  /** The columns that find the row: the record's, or else the rule's. */
  private List<String> identity(RecordKey key) {
    List<String> named = key.columns();
    return named != null && !named.isEmpty()
        ? named
        : Objects.requireNonNullElse(context.tables().rule(table).key(), List.of());
  }

  Change truncate() {
    return new Change.Truncate(record.place().origin(), table, position());
  }

  private Position position() {
    return source.position(record.place());
  }

  /** An unchanged large value, which only a full before image has, or else the value as it is. */
  private static @Nullable Object sentValue(
      Fields image, int index, @Nullable Fields before, @Nullable Row old) {
    Object json = image.value(index);
    if (!Placeholders.isPlaceholder(json)) {
      return json;
    }
    String name = image.name(index);
    boolean known = old != null && old.value(name) != null && Row.isSent(old.value(name));
    return known && before != null ? before.value(name) : Row.UNSENT;
  }

  private Row oldRow(Fields before, RecordKey key) {
    List<String> declared = context.tables().rule(table).key();
    List<String> identity = identity(key);
    if (identity.isEmpty() || isFullImage(before, identity)) {
      return row(before, key, i -> sentValue(before, i, null, null));
    }
    // Without a schema nothing shows that the image is full, yet a rule's key must be read from it.
    List<String> trusted = declared != null && schema.names().isEmpty() ? declared : identity;
    return row(
        before,
        key,
        i ->
            identity.contains(before.name(i)) || trusted.contains(before.name(i))
                ? before.value(i)
                : Row.UNSENT);
  }

  /** By default PostgreSQL logs only the old key, and Debezium makes up the other values. */
  private boolean isFullImage(Fields before, List<String> key) {
    if (source.connector() == Connector.MYSQL
        || source.connector() == Connector.SQL_SERVER
        || source.connector() == Connector.ORACLE) {
      return true;
    }
    for (int i = 0; i < before.size(); i++) {
      String name = before.name(i);
      if (!key.contains(name) && !schema.mayBeMadeUp(name, before.value(i))) {
        return true;
      }
    }
    return false;
  }

  private Row row(Fields image, RecordKey key, IntFunction<@Nullable Object> values) {
    RowDraft draft = new RowDraft(image.size());
    for (int i = 0; i < image.size(); i++) {
      schema.read(
          image.name(i), values.apply(i), draft, source.connector() == Connector.SQL_SERVER);
    }
    key.addMissing(image, draft);
    return context.tables().row(table, draft, key.columns(), Absent.NOT_IN_SOURCE);
  }
}
