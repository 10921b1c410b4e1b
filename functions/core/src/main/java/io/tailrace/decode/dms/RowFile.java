package io.tailrace.decode.dms;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.decode.read.Place;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.KeptRecord;
import io.tailrace.model.Origin;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.rules.TableRule.Mode;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives meaning to the lines of one CSV or Parquet file, whether or not DMS wrote it. */
public final class RowFile {
  /** The format of a line that was set aside. */
  public static final String KEPT_LINE = "dms-row";

  /** How many lines {@link #start} wants to see. */
  public static final int SAMPLE_SIZE = 20;

  private final Rules rules;
  private final DmsOptions endpoint;
  private final FileStamp file;
  private final FileName name;
  private final Function<String, Optional<FileStamp>> store;

  /** The store finds the other files of a load by their locations. */
  public RowFile(
      Rules rules,
      DmsOptions endpoint,
      FileStamp file,
      Function<String, Optional<FileStamp>> store) {
    this.rules = rules;
    this.endpoint = endpoint;
    this.file = file;
    this.store = store;
    name = FileName.parse(file.location(), rules, endpoint);
  }

  public boolean isFromDms() {
    return name.kind() != Kind.PLAIN;
  }

  /** Explains why the whole file is set aside. */
  public Rejection rejection(UnreadableFile fault) {
    return fault.rejection(file.location(), name.kind());
  }

  /** Null for a file that holds several tables. */
  public @Nullable SourceTable table() {
    return name.kind() == Kind.TRANSACTIONS ? null : name.table();
  }

  /** A file of several tables takes each option from the first rule that states it. */
  public DmsOptions options() {
    return name.kind() == Kind.TRANSACTIONS
        ? rules.tables().stream()
            .map(TableRule::dms)
            .reduce(DmsOptions.NONE, DmsOptions::or)
            .or(endpoint)
        : rules.forTable(name.table()).dms().or(endpoint);
  }

  /** Whether a rule leaves its table out, or the table is one of DMS's own. */
  public boolean isExcluded() {
    return name.kind() != Kind.TRANSACTIONS && isExcluded(name.table());
  }

  /**
   * Settles the layout and the order of the file.
   *
   * @param columns those of a file that describes itself, else empty
   * @param sample its first lines
   * @return the reader of all its lines, from the first
   * @throws UnreadableFile before anything is emitted
   */
  public Consumer<Line> start(
      List<Column> columns, List<Line> sample, Origin whole, DecodeContext sink) {
    if (sample.isEmpty() && columns.isEmpty()) {
      return RowFile::ignore;
    }
    if (name.kind() == Kind.TRANSACTIONS) {
      return startTransactions(whole, sink);
    }
    if (name.table().name().isEmpty()) {
      throw new UnreadableFile(
          Reason.UNREADABLE, "it lies in no folder. Move it to <schema>/<table>/.");
    }
    KnownTable table = KnownTable.lookUp(name.table(), rules, endpoint, sink);
    Line title = columns.isEmpty() && isHeader(table, sample.get(0)) ? sample.get(0) : null;
    List<Column> header =
        title == null
            ? columns
            : texts(title).stream().map(text -> new Column(text, ColumnType.UNTYPED)).toList();
    List<Line> rows = sample.stream().filter(line -> isRow(line, title, table)).toList();
    if (header.isEmpty() && rows.isEmpty()) {
      return RowFile::ignore;
    }
    TableLines lines = lines(table, name.kind(), header, rows);
    if (sample.size() == SAMPLE_SIZE && !rows.isEmpty() && rows.stream().noneMatch(lines::fits)) {
      throw lines.misfit(rows.get(0));
    }
    String firstTimestamp = rows.isEmpty() ? "" : rows.get(0).text(lines.layout().timestamp());
    FileOrder order = order(table, firstTimestamp, whole, sink).orElse(null);
    if (order == null) {
      return RowFile::ignore;
    }
    LineOrigin.Source source = lines.source(file.location(), name.kind(), order);
    return line -> {
      if (isRow(line, title, table)) {
        lines.read(new LineOrigin(source, line), sink);
      }
    };
  }

  /** Reads a line that was set aside, under today's rules and at its old position. */
  public static void replay(KeptRecord kept, Rules rules, DmsOptions endpoint, DecodeContext sink) {
    LineOrigin origin = LineOrigin.restore(kept);
    LineOrigin.Source source = origin.source();
    KnownTable table = KnownTable.lookUp(source.table(), rules, endpoint, sink);
    List<Line> sample = List.of(origin.line());
    int width = origin.line().width();
    Frame frame = source.frame();
    try {
      if (frame != null && frame.width() == width) {
        frame =
            new FrameFinder(table, source.kind(), sample)
                .findTail(frame.operation(), frame.timestamp(), frame.first());
      }
      TableLines lines =
          frame == null
              ? lines(table, source.kind(), source.header(), sample)
              : TableLines.framed(table, frame, width);
      lines.read(origin, sink);
    } catch (UnreadableFile e) {
      sink.reject(origin, source.table(), e.rejection(origin.describe(), source.kind()));
    }
  }

  private static TableLines lines(
      KnownTable table, Kind kind, List<Column> header, List<Line> rows) {
    if (!header.isEmpty()) {
      return TableLines.named(table, kind, header, rows);
    }
    Frame frame = new FrameFinder(table, kind, rows).find();
    return TableLines.framed(table, frame, frame.width());
  }

  private boolean isHeader(KnownTable table, Line first) {
    return new Header(table, name.kind(), texts(first), List.of()).isHeader();
  }

  /** Files that were joined repeat their header, and spreadsheets add rows of empty cells. */
  private static boolean isRow(Line line, @Nullable Line title, KnownTable table) {
    if (title != null && Arrays.equals(line.fields(), title.fields())) {
      return false;
    }
    for (Object field : line.fields()) {
      if (field != null && !(field instanceof String text && text.isBlank())) {
        return true;
      }
    }
    // Null in every column is a possible row of a table without a key.
    return table.key().filter(List::isEmpty).isPresent();
  }

  private static void ignore(Line unused) {}

  private static List<String> texts(Line line) {
    return IntStream.range(0, line.width()).mapToObj(line::text).toList();
  }

  private Optional<FileOrder> order(
      KnownTable table, String firstTimestamp, Origin whole, DecodeContext sink) {
    LoadHistory history = new LoadHistory(table, sink, store);
    return switch (name.kind()) {
      case PLAIN -> Optional.of(FileOrder.ofPlain(file));
      case LOAD -> history.place(name, file, Place.micros(firstTimestamp) / 1000, whole);
      case CHANGES, TRANSACTIONS -> {
        long written = written();
        history.sawChanges(name, file, written);
        long edition = mayApplyTwice(table) ? Math.max(0, file.modified()) : 0;
        yield Optional.of(FileOrder.ofChanges(name, file, written, edition));
      }
    };
  }

  private long written() {
    return name.time(Objects.requireNonNullElse(options().timeZone(), ZoneOffset.UTC))
        .orElseThrow(
            () ->
                new UnreadableFile(
                    Reason.UNREADABLE,
                    "the digits in its name are not a time. Name it yyyyMMdd-HHmmssSSS."))
        .toEpochMilli();
  }

  /**
   * A change file that was corrected and stored again must win over its old self. A mere copy then
   * applies again too, which does no harm where a table holds only the last state of each key.
   */
  private static boolean mayApplyTwice(KnownTable table) {
    TableRule rule = table.rule();
    return table.key().filter(List::isEmpty).isEmpty()
        && rule.changeLog() == null
        && (rule.mode() == Mode.MIRROR || rule.mode() == Mode.SOFT_DELETE);
  }

  private boolean isExcluded(SourceTable table) {
    return rules.forTable(table).excluded() || table.name().startsWith("awsdms_");
  }

  /** A table that lacks a rule must not hold up the others, so its lines are kept one by one. */
  private Consumer<Line> startTransactions(Origin whole, DecodeContext sink) {
    FileOrder order = FileOrder.ofChanges(name, file, written(), 0);
    Map<SourceTable, Consumer<Line>> readers = new HashMap<>();
    return line -> {
      if (line.width() <= FrameFinder.TRANSACTION_FIELDS || line.text(1).isEmpty()) {
        UnreadableFile fault =
            new UnreadableFile(
                Reason.UNREADABLE,
                "it does not start with an Op, a table and a schema. Check `dms: {delimiter: ...}`"
                    + " in the rules, and deliver the file again.");
        setAside(SourceTable.of("", ""), order, fault, sink).accept(line);
        return;
      }
      readers
          .computeIfAbsent(
              SourceTable.of(line.text(2), line.text(1)),
              table -> isExcluded(table) ? RowFile::ignore : startTable(table, line, whole, sink))
          .accept(line);
    };
  }

  private Consumer<Line> startTable(
      SourceTable source, Line first, Origin whole, DecodeContext sink) {
    KnownTable table = KnownTable.lookUp(source, rules, endpoint, sink);
    FileOrder order = order(table, "", whole, sink).orElseThrow();
    try {
      TableLines lines = lines(table, Kind.TRANSACTIONS, List.of(), List.of(first));
      LineOrigin.Source shared = lines.source(file.location(), Kind.TRANSACTIONS, order);
      return line -> lines.read(new LineOrigin(shared, line), sink);
    } catch (UnreadableFile e) {
      return setAside(source, order, e, sink);
    }
  }

  private Consumer<Line> setAside(
      SourceTable table, FileOrder order, UnreadableFile fault, DecodeContext sink) {
    LineOrigin.Source source =
        new LineOrigin.Source(file.location(), name.kind(), table, order, List.of(), null);
    return line -> {
      LineOrigin origin = new LineOrigin(source, line);
      sink.reject(
          origin,
          table.name().isEmpty() ? null : table,
          fault.rejection(origin.describe(), name.kind()));
    };
  }
}
