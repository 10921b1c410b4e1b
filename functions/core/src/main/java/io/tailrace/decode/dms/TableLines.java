package io.tailrace.decode.dms;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.Column;
import io.tailrace.model.Rejection.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the lines that one file has for one table, and sets aside those that do not fit. */
final class TableLines {
  private final KnownTable table;
  private final List<Column> header;
  private final @Nullable CsvLayout frame;
  private final RowDecoder usual;
  private final Map<Integer, Optional<RowDecoder>> otherWidths = new HashMap<>();

  private TableLines(
      KnownTable table, List<Column> header, @Nullable CsvLayout frame, Layout layout) {
    this.table = table;
    this.header = header;
    this.frame = frame;
    usual = new RowDecoder(table, layout, header.stream().map(Column::type).toList());
  }

  static TableLines named(KnownTable table, Kind kind, List<Column> header, List<Line> sample) {
    List<String> names = header.stream().map(Column::name).toList();
    return new TableLines(table, header, null, new Header(table, kind, names, sample).layout());
  }

  static TableLines framed(KnownTable table, CsvLayout frame, int width) {
    Layout layout = frame.layout(width, table).orElseThrow(() -> wrongWidth(table, frame, width));
    return new TableLines(table, List.of(), frame, layout);
  }

  Layout layout() {
    return usual.layout();
  }

  /** What a line that is set aside must carry with it. */
  LineOrigin.Source source(String location, Kind kind, FileOrder order) {
    return new LineOrigin.Source(location, kind, table.name(), order, header, frame);
  }

  boolean fits(Line line) {
    return decoder(line).fits(line);
  }

  void read(LineOrigin origin, ChangeSink sink) {
    Line line = origin.line();
    try {
      RowDecoder decoder = decoder(line);
      if (!decoder.fits(line)) {
        throw misfit(line);
      }
      sink.accept(decoder.decode(line, origin, origin.source().order()));
    } catch (UnreadableFile e) {
      e.setAside(origin, table.name(), sink);
    }
  }

  UnreadableFile misfit(Line line) {
    boolean sameWidth = line.width() == decoder(line).layout().width();
    if (frame == null) {
      return new UnreadableFile(
          Reason.UNREADABLE,
          sameWidth
              ? "it has a value in a field that has no name, or that was taken for DMS's change"
                  + " sequence. Name the column in the header and under `columns` in the rules."
              : ("it has %d fields where its header has %d. Look for a stray quote or delimiter, or"
                      + " a title above the header, and deliver a corrected file.")
                  .formatted(line.width(), header.size()));
    }
    if (!sameWidth) {
      return wrongWidth(table, frame, line.width());
    }
    return table.needsRule(
        "it has a value after the %d known columns of %s, either of a new column or of an old key"
            .formatted(decoder(line).layout().columns().size(), table.name()),
        "columns: {KEY_COLUMN: bigint, NEW_COLUMN: text}  # all of them, if one is new",
        "dms: {before_image_prefix: BI_}  # or this, if the task adds before-image columns");
  }

  private RowDecoder decoder(Line line) {
    CsvLayout known = frame;
    if (line.width() == usual.layout().width() || known == null) {
      return usual;
    }
    return otherWidths
        .computeIfAbsent(
            line.width(),
            width -> known.layout(width, table).map(it -> new RowDecoder(table, it, List.of())))
        .orElse(usual);
  }

  private static UnreadableFile wrongWidth(KnownTable table, CsvLayout frame, int width) {
    return table.needsRule(
        ("it has %d fields where most lines of its file have %d. Write the row again at the source, unless"
                + " the table's columns changed")
            .formatted(width, frame.width()),
        "dms: {other_columns: [[FIRST_COLUMN, NEXT_COLUMN]]}  # the columns that this line has");
  }
}
