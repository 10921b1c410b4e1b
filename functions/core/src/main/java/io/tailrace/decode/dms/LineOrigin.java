package io.tailrace.decode.dms;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Json;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line of a file. It is kept with all that is needed to read it once the file is gone. */
record LineOrigin(Source source, Line line) implements Origin {
  /** What the lines of a table in one file share. The header is empty when there is none. */
  record Source(
      String location,
      Kind kind,
      SourceTable table,
      FileOrder order,
      List<Column> header,
      @Nullable CsvLayout frame) {}

  /** The stored form, which later versions must still read. */
  record Kept(
      String file,
      long line,
      List<@Nullable String> fields,
      List<Integer> unsent,
      List<String> names,
      List<String> types,
      Kind kind,
      SourceTable table,
      FileOrder order,
      @Nullable CsvLayout frame) {}

  @Override
  public String describe() {
    return source.location() + " line " + line.number();
  }

  @Override
  public RawRecord keep() {
    List<@Nullable String> fields = new ArrayList<>();
    List<Integer> unsent = new ArrayList<>();
    for (Object field : line.fields()) {
      if (!Row.isSent(field)) {
        unsent.add(fields.size());
      }
      fields.add(field == null || !Row.isSent(field) ? null : ValueText.of(field));
    }
    Kept kept =
        new Kept(
            source.location(),
            line.number(),
            fields,
            unsent,
            source.header().stream().map(Column::name).toList(),
            source.header().stream().map(column -> column.type().toString()).toList(),
            source.kind(),
            source.table(),
            source.order(),
            source.frame());
    return new RawRecord(RowFile.KEPT_LINE, Json.MAPPER.writeValueAsBytes(kept));
  }

  static LineOrigin restore(RawRecord record) {
    Kept kept = Json.MAPPER.readValue(record.content(), Kept.class);
    @Nullable Object[] fields = kept.fields().toArray();
    kept.unsent().forEach(index -> fields[index] = Row.UNSENT);
    List<Column> header = new ArrayList<>();
    for (String name : kept.names()) {
      String stated = kept.types().get(header.size());
      // Every field of a CSV file is kept as text.
      ColumnType type =
          stated.equals("text")
              ? ColumnType.UNTYPED
              : TypeNames.parse(stated).orElse(ColumnType.UNTYPED);
      header.add(new Column(name, type));
    }
    return new LineOrigin(
        new Source(kept.file(), kept.kind(), kept.table(), kept.order(), header, kept.frame()),
        new Line(kept.line(), fields));
  }
}
