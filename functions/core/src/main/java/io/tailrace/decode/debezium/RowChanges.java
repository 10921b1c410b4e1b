package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.debezium.Source.Connector;
import io.tailrace.decode.read.RowDraft;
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
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Builds the change that one record of a relational table describes. */
final class RowChanges {
  private final Tables tables;
  private final RecordKeys keys;
  private final ConnectRecord record;
  private final SourceTable table;
  private final Source source;
  private final ConnectSchema schema;

  RowChanges(
      Tables tables,
      RecordKeys keys,
      ConnectRecord record,
      SourceTable table,
      Source source,
      ConnectSchema schema) {
    this.tables = tables;
    this.keys = keys;
    this.record = record;
    this.table = table;
    this.source = source;
    this.schema = schema;
  }

  Change upsert(Operation operation, @Nullable Fields before, @Nullable Fields after) {
    if (after == null || after.size() == 0) {
      throw new InvalidValue("it holds no row");
    }
    List<String> key = keys.columns(table, record.key(), after);
    Row old = operation == Operation.UPDATE && before != null ? oldRow(before, key) : null;
    boolean complete = operation == Operation.SNAPSHOT || source.connector() == Connector.MYSQL;
    Fields fallback = old == null ? null : before;
    Row row = row(after, key, complete ? after::value : i -> sentValue(after, i, fallback, old));
    if (operation == Operation.INSERT) {
      return upsert(operation, row, keys.linked(record.headers().oldKey(), table, row, schema));
    }
    return upsert(operation, row, old);
  }

  private Change upsert(Operation operation, Row row, @Nullable Row before) {
    return new Change.Upsert(record.place().origin(), table, position(), operation, row, before);
  }

  Change delete(@Nullable Fields before, DecodeContext sink) {
    boolean imaged = before != null && before.size() > 0;
    Row row =
        before != null && imaged
            ? oldRow(before, keys.columns(table, record.key(), before))
            : keys.row(table, record.key(), sink);
    if (row == null) {
      throw new Unreadable(
          Reason.BAD_KEY,
          "it is a delete with neither a key nor a before image",
          "Give the source table a primary key, or REPLICA IDENTITY FULL");
    }
    ConnectSchema types = imaged ? schema : record.key().schema();
    Row newKey = keys.linked(record.headers().newKey(), table, row, types);
    return new Change.Delete(record.place().origin(), table, position(), row, newKey);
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

  private Row oldRow(Fields before, @Nullable List<String> key) {
    if (source.connector() == Connector.MYSQL) {
      return row(before, key, before::value);
    }
    List<String> declared = tables.rule(table).key();
    List<String> identity = (key == null || key.isEmpty()) && declared != null ? declared : key;
    if (identity == null || identity.isEmpty() || isFullImage(before, identity)) {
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
    if (source.connector() == Connector.SQL_SERVER || source.connector() == Connector.ORACLE) {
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

  private Row row(Fields image, @Nullable List<String> key, IntFunction<@Nullable Object> values) {
    RowDraft draft = new RowDraft(image.size());
    for (int i = 0; i < image.size(); i++) {
      schema.read(image.name(i), values.apply(i), draft);
    }
    for (String name : key == null ? List.<String>of() : key) {
      // A transform or a column filter can leave a key column out of the value.
      if (!image.has(name) && record.key().payload() instanceof Fields keyValues) {
        record.key().schema().read(name, keyValues.value(name), draft);
      }
    }
    return tables.row(table, draft, key, Absent.NOT_IN_SOURCE);
  }
}
