package io.tailrace.decode.debezium;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.read.Documents;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the changes of Debezium's MongoDB connector.
 *
 * <p>An update without its document is harmless when the connector looked the document up and found
 * it deleted, and a loss when the connector never looks. It is set aside unless the stream shows
 * the former, by the delete itself or by another update that has its document.
 */
final class DocumentChanges {
  private static final int MAX_IN_DOUBT = 1000;

  private record InDoubt(Origin origin, SourceTable table, String id) {}

  private final Documents documents;
  private final BoundedCache<String, Boolean> serversThatLookUp = new BoundedCache<>();
  private final List<InDoubt> inDoubt = new ArrayList<>();

  DocumentChanges(SchemaInterner tables) {
    documents = new Documents(tables);
  }

  /** Null for an update without its document, which is counted here, at once or later. */
  @Nullable Change read(
      ConnectRecord record,
      Fields envelope,
      SourceTable table,
      Operation operation,
      Position position,
      ChangeSink sink) {
    Place place = record.place();
    String before = document(envelope, "before");
    String after = document(envelope, "after");
    String id = id(record.key(), after, before, document(envelope, "filter"));
    Row old = before == null ? null : documents.row(table, id, before);
    if (operation == Operation.DELETE) {
      for (Iterator<InDoubt> updates = inDoubt.iterator(); updates.hasNext(); ) {
        InDoubt update = updates.next();
        if (update.id().equals(id) && update.table().equals(table)) {
          updates.remove();
          sink.skip(Outcome.STALE);
        }
      }
      Row gone = old == null ? documents.key(table, id) : old;
      return new Change.Delete(place.origin(), table, position, gone, null);
    } else if (after != null) {
      if (envelope.object("updateDescription") != null && !looksUp(table)) {
        serversThatLookUp.keep(table.server(), true, table.server().length());
      }
      Row row = documents.row(table, id, after);
      return new Change.Upsert(place.origin(), table, position, operation, row, old);
    } else if (operation != Operation.UPDATE) {
      throw new InvalidValue("it holds no document");
    } else if (inDoubt.size() == MAX_IN_DOUBT || envelope.value("patch") != null) {
      throw partialUpdate();
    } else if (looksUp(table)) {
      sink.skip(Outcome.STALE);
    } else {
      inDoubt.add(new InDoubt(place.origin(), table, id));
    }
    return null;
  }

  Row key(SourceTable table, ConnectValue key) {
    return documents.key(table, id(key));
  }

  boolean hasDoubts() {
    return !inDoubt.isEmpty();
  }

  void forgetDoubts() {
    inDoubt.clear();
  }

  void settleDoubts(ChangeSink sink) {
    for (InDoubt update : inDoubt) {
      if (looksUp(update.table())) {
        sink.skip(Outcome.STALE);
      } else {
        partialUpdate().setAside(update.origin(), update.table(), sink);
      }
    }
    inDoubt.clear();
  }

  private boolean looksUp(SourceTable table) {
    return serversThatLookUp.find(table.server()) != null;
  }

  private static Unreadable partialUpdate() {
    return new Unreadable(
        Reason.UNREADABLE,
        "it is an update without the whole document",
        "Discard it if the document has been deleted since; otherwise set the connector's"
            + " capture.mode to change_streams_update_full and take a new snapshot");
  }

  /** The document's JSON, which is checked here because it is stored as it stands. */
  private static @Nullable String document(Fields envelope, String field) {
    Object value = envelope.value(field);
    if (value == null) {
      return null;
    }
    String json = JsonValues.text(value);
    Documents.parse(json);
    return json;
  }

  private static String id(ConnectValue key, @Nullable String... images) {
    if (RecordKeys.fields(key).value("id") instanceof String json) {
      return Documents.id(JsonValues.parse(json));
    }
    for (String image : images) {
      Fields document = image == null ? new Fields() : Documents.parse(image);
      if (document.has(Documents.ID)) {
        return Documents.id(document.value(Documents.ID));
      }
    }
    throw new Unreadable(
        Reason.BAD_KEY,
        "neither its key nor its document has an _id",
        "Keep the record keys, or use a capture.mode that ends in with_pre_image");
  }
}
