package io.tailrace.decode.dmsjson;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.read.Documents;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.TableRule;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the data and control records that DMS writes to Kafka and Kinesis. */
public final class DmsJsonFormat {
  private static final Set<String> NO_BEFORE_IMAGE = Set.of("data", "metadata", "control");

  private static final Set<String> RENAMES = Set.of("rename-column", "rename-table");

  /** The id column of a MongoDB collection in table mode, when the id is an ObjectId. */
  private static final String OBJECT_ID = "oid__id";

  private final SchemaInterner tables;
  private final Documents documents;

  // Another invocation may change a table at any time, so this lasts for one delivery.
  private final BoundedCache<SourceTable, Optional<Schema>> schemas = new BoundedCache<>();

  public DmsJsonFormat(SchemaInterner tables) {
    this.tables = tables;
    documents = new Documents(tables);
  }

  public static boolean isRecord(Fields value) {
    return value.section("metadata").has("record-type");
  }

  public void begin() {
    schemas.clear();
  }

  public void read(Place place, Fields record, DecodeContext sink) {
    Fields metadata = record.section("metadata");
    String name = metadata.text("table-name");
    boolean control = metadata.text("record-type").equals("control");
    if (name.startsWith("awsdms_") || (control && name.isEmpty())) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    SourceTable table = tables.named("", "", metadata.text("schema-name"), name);
    // A load has no commit time, so only the time of writing orders it against changes.
    long time = Place.micros(metadata.text("timestamp"));
    Position position = place.position(null, time, Place.scaled(time, 1000));
    Optional<Change> change =
        Unreadable.attempt(
            place.origin(),
            name.isEmpty() ? null : table,
            sink,
            () ->
                control
                    ? Optional.ofNullable(definition(place, table, position, record))
                    : Optional.of(data(place, table, position, record, sink)));
    if (change != null) {
      change.ifPresentOrElse(sink::accept, () -> sink.skip(Outcome.HOUSEKEEPING));
    }
    String operation = metadata.text("operation");
    if (control && RENAMES.contains(operation)) {
      sink.openGap(
          table,
          new Gap(Gap.Kind.SCHEMA_CHANGE, operation + " " + time, "DMS reported a " + operation));
    }
  }

  /** DMS announces a drop whenever a task starts, so only definitions count. */
  private @Nullable Change definition(
      Place place, SourceTable table, Position position, Fields record) {
    Fields definition = record.section("control").section("table-def");
    List<String> key =
        JsonValues.items(definition.value("primary-key")).stream().map(String::valueOf).toList();
    Fields columns =
        ImageColumns.split(definition.section("columns"), tables.rule(table), key).row();
    String operation = record.section("metadata").text("operation");
    if (operation.contains("truncate")) {
      return new Change.Truncate(place.origin(), table, position);
    } else if (columns.size() == 0 || operation.equals("drop-table") || isDocument(columns)) {
      return null;
    }
    RowDraft draft = new RowDraft(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Fields column = columns.value(i) instanceof Fields described ? described : new Fields();
      draft.add(columns.name(i), DmsTypes.of(column), null);
    }
    if (key.isEmpty() && !operation.equals("create-table")) {
      // AWS does not say that a column operation repeats the key, and rows bring its column anyway.
      return null;
    } else if (!key.stream().allMatch(columns::has)) {
      throw new InvalidValue("its primary key names a column that it does not define");
    }
    Schema schema = tables.row(table, draft, key, Absent.NULL).schema();
    remember(table, Optional.of(schema));
    return new Change.Definition(place.origin(), table, position, schema);
  }

  private Change data(
      Place place, SourceTable table, Position position, Fields record, DecodeContext sink) {
    Fields sent = record.section("data");
    if (sent.size() == 0 || table.name().isEmpty()) {
      throw new InvalidValue("it looks like a DMS record, but has no data or no table-name");
    }
    Operation operation = operation(record.section("metadata").text("operation"));
    Optional<Schema> found = schemas.find(table);
    Schema known =
        (found != null ? found : remember(table, sink.sourceSchemas().find(table))).orElse(null);
    TableRule rule = tables.rule(table);
    List<String> key = rule.key() != null ? rule.key() : key(sent, known);
    ImageColumns fields = ImageColumns.split(sent, rule, key == null ? List.of() : key);
    Fields data = fields.row();
    markRounded(table, data, known, sink);
    if (operation == Operation.DELETE) {
      return new Change.Delete(place.origin(), table, position, oldRow(table, data, known), null);
    }
    Fields image = fields.before().size() > 0 ? fields.before() : beforeImage(record);
    Row before =
        operation == Operation.UPDATE && image != null ? oldRow(table, image, known) : null;
    Row row =
        isDocument(data)
            ? documents.row(table, documentId(data), document(data))
            : row(table, data, known, Absent.NULL);
    return new Change.Upsert(place.origin(), table, position, operation, row, before);
  }

  private void markRounded(
      SourceTable table, Fields data, @Nullable Schema known, DecodeContext sink) {
    for (int i = 0; i < data.size(); i++) {
      String name = data.name(i);
      if (data.value(i) instanceof Numeral
          && DmsTypes.mayBeRounded(
              data.value(i), tables.rule(table).columns().getOrDefault(name, type(name, known)))) {
        sink.openGap(
            table,
            new Gap(
                Gap.Kind.INEXACT_VALUE,
                name,
                "DMS rounded long integers in %s. Turn on the endpoint's UseLargeIntegerValue"
                    .formatted(name)));
      }
    }
  }

  private static @Nullable ColumnType type(String column, @Nullable Schema known) {
    return known == null ? null : known.typeOf(column);
  }

  private Optional<Schema> remember(SourceTable table, Optional<Schema> schema) {
    return schemas.keep(
        table, schema, SchemaInterner.weight(table) + schema.map(Schema::weight).orElse(0L));
  }

  private static Operation operation(String name) {
    return switch (name) {
      case "load" -> Operation.SNAPSHOT;
      case "insert" -> Operation.INSERT;
      case "update" -> Operation.UPDATE;
      case "delete" -> Operation.DELETE;
      default -> throw new InvalidValue("its operation is not load, insert, update or delete");
    };
  }

  /** The task's settings choose its name, so it is whichever other object the record has. */
  private static @Nullable Fields beforeImage(Fields record) {
    for (int i = 0; i < record.size(); i++) {
      if (!NO_BEFORE_IMAGE.contains(record.name(i))
          && record.value(i) instanceof Fields image
          && image.size() > 0) {
        return image;
      }
    }
    return null;
  }

  /** A null in an old row may only mean that the source logged the key alone. */
  private Row oldRow(SourceTable table, Fields image, @Nullable Schema known) {
    if (isDocument(image) || (image.size() == 1 && image.value(Documents.ID) instanceof String)) {
      return documents.key(table, documentId(image));
    }
    List<String> declared = tables.rule(table).key();
    if (List.of().equals(declared != null ? declared : key(image, known))) {
      return row(table, image, known, Absent.NULL);
    }
    Fields sent = new Fields();
    for (int i = 0; i < image.size(); i++) {
      sent.add(image.name(i), image.value(i) == null ? Row.UNSENT : image.value(i));
    }
    return row(table, sent, known, Absent.UNSENT);
  }

  private Row row(SourceTable table, Fields data, @Nullable Schema known, Absent absent) {
    RowDraft draft = new RowDraft(data.size());
    for (int i = 0; i < data.size(); i++) {
      ColumnType type = Row.isSent(data.value(i)) ? type(data.name(i), known) : null;
      DmsTypes.read(data.name(i), data.value(i), type, draft);
    }
    return tables.row(table, draft, key(data, known), absent);
  }

  private static @Nullable List<String> key(Fields data, @Nullable Schema known) {
    if (known != null) {
      return known.key();
    }
    return data.has(OBJECT_ID) ? List.of(OBJECT_ID) : data.has(Documents.ID) ? Documents.KEY : null;
  }

  private static boolean isDocument(Fields data) {
    return data.has(Documents.DOCUMENT) && data.size() == (data.has(Documents.ID) ? 2 : 1);
  }

  private static String document(Fields data) {
    Object document = data.value(Documents.DOCUMENT);
    String json = document == null ? "null" : JsonValues.text(document);
    Documents.parse(json);
    return json;
  }

  private static String documentId(Fields data) {
    Object id = data.value(Documents.ID);
    if (id != null) {
      return JsonValues.text(id);
    }
    Fields document = Documents.parse(document(data));
    if (!document.has(Documents.ID)) {
      throw new InvalidValue("its document has no _id, for which the endpoint needs ExtractDocId");
    }
    return Documents.id(document.value(Documents.ID));
  }
}
