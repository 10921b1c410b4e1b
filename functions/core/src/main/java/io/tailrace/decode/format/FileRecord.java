package io.tailrace.decode.format;

import io.tailrace.decode.read.KeptBytes;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.SourceTable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A JSON value of a file, or one change of a transaction, with all that gives it its position. */
public record FileRecord(
    Supplier<String> where,
    int stream,
    long offset,
    long sent,
    @Nullable SourceTable table,
    LogCursor progress,
    Supplier<byte[]> json)
    implements Origin {

  public static final String FORMAT = "json-record";

  static Place partOf(Place whole, LogCursor progress, Supplier<byte[]> json) {
    Origin parent = whole.origin();
    if (parent instanceof KeptOrigin) {
      // The record is too long to keep, as its changes may be too.
      return whole;
    }
    boolean replayed = parent instanceof FileRecord kept && kept.where() instanceof KeptName;
    Supplier<String> where =
        replayed ? parent::describe : () -> parent.describe() + " change " + (progress.index() + 1);
    return new FileRecord(
            where, whole.stream(), whole.offset(), whole.sent(), whole.table(), progress, json)
        .place();
  }

  /** The description that a record had when it was set aside, which is complete. */
  private record KeptName(String get) implements Supplier<String> {}

  public Place place() {
    return new Place(this, stream, offset, sent, 0, table);
  }

  public Place keptAs(RawRecord reference) {
    return new Place(new KeptOrigin(describe(), reference), stream, offset, sent, 0, table);
  }

  @Override
  public String describe() {
    return where.get();
  }

  @Override
  public RawRecord keep() {
    Fields kept =
        new Fields()
            .add("origin", describe())
            .add("stream", (long) stream)
            .add("offset", offset)
            .add("sent", sent)
            .add("commit", progress.commit())
            .add("index", progress.index());
    if (table != null) {
      kept.add("server", table.server()).add("database", table.database());
      kept.add("schema", table.schema()).add("table", table.name());
    }
    kept.add("record", KeptBytes.toJson(json.get()));
    return new RawRecord(FORMAT, JsonValues.writeBytes(kept));
  }

  public static FileRecord fromKept(Fields kept) {
    byte[] json = KeptBytes.fromJson(kept.value("record"));
    if (json == null || !(kept.value("stream") instanceof Long stream)) {
      throw new InvalidValue("it is not a record of a file");
    }
    SourceTable table =
        new SourceTable(
            kept.text("server"), kept.text("database"), kept.text("schema"), kept.text("table"));
    return new FileRecord(
        new KeptName(kept.text("origin")),
        stream.intValue(),
        kept.count("offset"),
        kept.count("sent"),
        kept.has("table") ? table : null,
        new LogCursor(kept.count("commit"), kept.count("index")),
        () -> json);
  }
}
