package io.tailrace.source.capture;

import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TypeNames;
import io.tailrace.source.Selection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * A change that was read from a source's tables. It is kept with its types and position, since the
 * source forgets it once it is set aside.
 *
 * @param place where it was read, for people
 * @param schema the table's columns, which those of the rows may differ from
 */
public record CapturedRow(
    String place,
    SourceTable table,
    Schema schema,
    Position position,
    Operation operation,
    @Nullable Row before,
    @Nullable Row after)
    implements Origin {
  private static final String FORMAT = "captured-row";

  /** What is kept. Each row is an object with the text of its values. */
  private record Kept(
      String place,
      SourceTable table,
      Map<String, String> columns,
      @Nullable List<String> key,
      Position position,
      Operation operation,
      @Nullable JsonNode before,
      @Nullable JsonNode after) {}

  void emit(ChangeSink sink) {
    if (operation == Operation.TRUNCATE) {
      sink.accept(new Change.Truncate(this, table, position));
    } else if (after != null) {
      sink.accept(new Change.Upsert(this, table, position, operation, after, before));
    } else if (before != null) {
      sink.accept(new Change.Delete(this, table, position, before, null));
    } else {
      throw new InvalidValue("it has no row");
    }
  }

  /** Emits the table's columns, so that even an empty one is made, and with its true types. */
  static void define(Selection table, ChangeSink sink) {
    Origin origin =
        new CapturedRow(
            "the columns of " + table.table(),
            table.table(),
            table.schema(),
            Position.NONE,
            Operation.SNAPSHOT,
            null,
            null);
    sink.accept(new Change.Definition(origin, table.table(), Position.NONE, table.schema()));
  }

  static void reject(String place, byte[] content, @Nullable SourceTable table, ChangeSink sink) {
    sink.reject(
        new KeptOrigin(place, new RawRecord(FORMAT, content)),
        table,
        new Rejection(
            Reason.UNREADABLE,
            ("Cannot read %s: it is not as a capture trigger writes it, or holds a value of over"
                    + " %,d characters. `tailrace verify --repair` copies the row as it is now.")
                .formatted(place, Json.MAX_TEXT_LENGTH)));
  }

  /** Returns false, having done nothing, for a record that capture did not keep. */
  public static boolean replay(RawRecord record, ChangeSink sink) {
    if (!record.format().equals(FORMAT)) {
      return false;
    }
    try {
      Kept kept = Json.MAPPER.readValue(record.content(), Kept.class);
      List<Column> columns = new ArrayList<>();
      kept.columns()
          .forEach(
              (name, type) ->
                  columns.add(new Column(name, TypeNames.parse(type).orElse(ColumnType.TEXT))));
      Schema schema = new Schema(columns, kept.key());
      RowImages images = new RowImages(schema, CaptureDialects.SET_ASIDE_SPELLING);
      if (kept.position().equals(Position.NONE)) {
        define(new Selection(kept.table(), schema, List.of()), sink);
      } else {
        new CapturedRow(
                kept.place(),
                kept.table(),
                schema,
                kept.position(),
                kept.operation(),
                images.read(kept.before()),
                images.read(kept.after()))
            .emit(sink);
      }
    } catch (JacksonException | InvalidValue e) {
      reject("a kept change", record.content(), null, sink);
    }
    return true;
  }

  @Override
  public String describe() {
    return place;
  }

  @Override
  public RawRecord keep() {
    Map<String, String> columns = new LinkedHashMap<>();
    schema.columns().forEach(column -> columns.put(column.name(), column.type().toString()));
    Kept kept =
        new Kept(
            place,
            table,
            columns,
            schema.key(),
            position,
            operation,
            RowImages.write(before),
            RowImages.write(after));
    return new RawRecord(FORMAT, Json.MAPPER.writeValueAsBytes(kept));
  }
}
